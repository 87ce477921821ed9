"""`evalhub import corpus`, `submit` and `export corpus`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from django.db import transaction

from evalhub.accounts.services import ensure_project
from evalhub.cli import results
from evalhub.cli.output import present, say
from evalhub.cli.work import find_corpus, running_jobs
from evalhub.corpora.models import Corpus
from evalhub.exchange import exports, imports
from evalhub.formats.files import InputFile
from evalhub.scores.results import history
from scoring import InputError


def import_corpus(options: Namespace) -> None:
    files = _opened(options, "file", "source", "docs", "background")
    references = [InputFile.open(path) for path in options.reference]
    settings = {name: getattr(options, name) for name in ("tokeniser", "lowercase", "normalise")}
    given = {name: value for name, value in settings.items() if value is not None}
    with running_jobs(), transaction.atomic():
        project = ensure_project(options.project)
        stored = imports.import_corpus(
            project,
            options.name,
            references=references,
            languages=options.languages,
            **files,
            **given,
        )
    summary = _summary(stored.corpus) | {"created": stored.created}
    summary["systems"] = [str(submission.version) for submission in stored.submissions]
    present(options, summary, _as_text(stored.corpus, summary))
    for submission in stored.submissions:
        submission.refresh_from_db()
        for warning in submission.warnings:
            say(f"{submission.version}: {warning}")


def _opened(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: InputFile.open(path) for name in names if (path := getattr(options, name))}


def _summary(corpus: Corpus) -> dict[str, Any]:
    return {
        "corpus": corpus.name,
        "source_language": corpus.source_language,
        "target_language": corpus.target_language,
        "segments": corpus.segment_count,
        "documents": corpus.document_count,
        "documents_marked": corpus.documents_marked,
        "domains": corpus.domains,
        "references": [reference.name for reference in corpus.references.all()],
    }


def _as_text(corpus: Corpus, summary: dict[str, Any]) -> str:
    unmarked = "" if corpus.documents_marked else " (none are marked, so ten segments make one)"
    lines = [
        f"{'Imported' if summary['created'] else 'Unchanged:'} {corpus} ({corpus.languages})",
        f"Segments: {corpus.segment_count:,}",
        f"Documents: {corpus.document_count:,}{unmarked}",
    ]
    for name in ("domains", "references", "systems"):
        lines.append(f"{name.capitalize()}: {', '.join(summary[name]) or 'none'}")
    return "\n".join(lines)


def submit(options: Namespace) -> None:
    corpus = find_corpus(options, options.corpus)
    if any("=" not in pair for pair in options.meta):
        raise InputError("--meta takes KEY=VALUE.")
    details = {name: getattr(options, name) for name in ("note", "date", "human")}
    details["metadata"] = dict(pair.split("=", 1) for pair in options.meta)
    with running_jobs():
        stored = imports.submit(
            corpus, options.version, **_opened(options, "file", "glossary"), **details
        )
    [submission] = stored.submissions
    say(f"{'Stored' if stored.created else 'Already stored:'} {submission}.")
    table = history(submission.version.system, corpus)
    table["systems"] = [entry for entry in table["systems"] if entry["submission"] == submission.pk]
    results.show(options, corpus, table)


def export_corpus(options: Namespace) -> None:
    chunks = exports.export_corpus(find_corpus(options, options.name))
    if options.output:
        with Path(options.output).open("wb") as file:
            file.writelines(chunks)
    else:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.flush()

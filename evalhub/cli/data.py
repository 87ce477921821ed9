"""`evalhub import` and `evalhub submit`."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from evalhub.cli import results
from evalhub.cli.inputs import opened
from evalhub.cli.output import present, say, table
from evalhub.cli.progress import clock
from evalhub.cli.questions import warn
from evalhub.cli.work import find_corpus, find_or_make_project, running_jobs
from evalhub.corpora.models import Corpus
from evalhub.exchange import imports, previews
from evalhub.scores.results import history
from scoring import InputError


def import_corpus(options: Namespace) -> None:
    arguments = opened(options, "file", "source", "references", "docs", "background")
    for name in ("languages", "tokeniser", "lowercase", "normalise"):
        if getattr(options, name) is not None:
            arguments[name] = getattr(options, name)
    if options.preview:
        _show_preview(options, previews.corpus(**arguments))
        return
    with running_jobs(), clock("Importing"), transaction.atomic():
        stored = imports.import_corpus(find_or_make_project(options), options.name, **arguments)
    summary = _summary(stored.corpus) | {
        "created": stored.created,
        "changed": stored.changed,
        "notices": stored.notices,
    }
    summary["systems"] = [str(submission.version) for submission in stored.submissions]
    present(options, summary, _as_text(stored.corpus, summary))
    say(*stored.notices)
    for submission in stored.submissions:
        submission.refresh_from_db()
        say(*(f"{submission.version}: {warning}" for warning in submission.warnings))


def _summary(corpus: Corpus) -> dict[str, Any]:
    return {
        "corpus": corpus.name,
        "source_language": corpus.source_language,
        "target_language": corpus.target_language,
        "segments": corpus.segment_count,
        "documents": corpus.document_count,
        "documents_marked": corpus.documents_marked,
        "domains": corpus.domains,
        "attributes": corpus.attributes,
        "references": [reference.name for reference in corpus.references.all()],
    }


def _as_text(corpus: Corpus, summary: dict[str, Any]) -> str:
    unmarked = "" if corpus.documents_marked else " (none are marked, so ten segments make one)"
    outcome = "Imported" if summary["created"] else "Unchanged:"
    if summary["changed"]:
        outcome = f"Changed ({', '.join(summary['changed'])}):"
    lines = [
        f"{outcome} {corpus} ({corpus.languages})",
        f"Segments: {corpus.segment_count:,}",
        f"Documents: {corpus.document_count:,}{unmarked}",
    ]
    for name in ("domains", "references", "systems"):
        lines.append(f"{name.capitalize()}: {', '.join(summary[name]) or 'none'}")
    if corpus.attributes:
        lines.append(f"Attributes: {', '.join(corpus.attributes)}")
    return "\n".join(lines)


def submit(options: Namespace) -> None:
    corpus = find_corpus(options, options.corpus)
    files = opened(options, "file", "glossary")
    if options.preview:
        _show_preview(
            options, previews.version(corpus, files["file"], options.version, options.human)
        )
        return
    details = {name: getattr(options, name) for name in ("note", "date", "human")}
    details["metadata"] = metadata_of(options.meta)
    with running_jobs(), clock("Storing"):
        stored = imports.submit(corpus, options.version, **files, **details, confirm=warn)
    [submission] = stored.submissions
    if stored.changed:
        say(f"{submission}: {stored.outcome}")
    else:
        say(f"{'Stored' if stored.created else 'Already stored:'} {submission}.")
    say(*stored.notices)
    found = history(submission.version.system, corpus)
    found["systems"] = [entry for entry in found["systems"] if entry["submission"] == submission.pk]
    results.show(options, corpus, found)


def metadata_of(pairs: Sequence[str]) -> dict[str, str]:
    if any("=" not in pair for pair in pairs):
        raise InputError("--meta takes KEY=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs)


def import_reference(options: Namespace) -> None:
    corpus, file = find_corpus(options, options.corpus), opened(options, "file")["file"]
    if options.preview:
        _show_preview(options, previews.reference(corpus, file, options.name))
        return
    with running_jobs(), clock("Importing"):
        revision = imports.import_reference(corpus, file, options.name, confirm=warn)
    present(options, revision._asdict() | {"reference": revision.reference.name}, str(revision))


def _show_preview(options: Namespace, preview: previews.Preview) -> None:
    if preview["problem"]:
        raise InputError(preview["problem"])
    rows = [
        [cell[:59] + "…" if len(cell) > 60 else cell for cell in row] for row in preview["rows"]
    ]
    present(options, preview, table(preview["headings"], rows))
    say(*preview["warnings"], *preview["notices"])

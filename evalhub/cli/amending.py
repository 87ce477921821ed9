"""`evalhub edit` and `evalhub delete`."""

from argparse import Namespace
from typing import Any

from django.db import transaction

from evalhub.cli.data import metadata_of
from evalhub.cli.output import present, say
from evalhub.cli.progress import clock
from evalhub.cli.questions import ask, has_a_person
from evalhub.cli.work import find_corpus, find_project, running_jobs
from evalhub.core.deleting import Deletion
from evalhub.core.edits import edit
from evalhub.core.validation import named
from evalhub.corpora import exclusions, references
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import configure, excluded_numbers
from evalhub.judging.imported.withdrawal import ImportRemoval
from evalhub.judging.models import JudgmentImport
from evalhub.scores.removal import MetricRemoval
from evalhub.scores.services import change_exclusions, queue_scoring
from evalhub.systems import editing, glossaries
from evalhub.systems.services import find_submission, find_version
from scoring import InputError
from scoring.text.languages import split_pair


def _given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _show(options: Namespace, row: object, changed: list[str], **more: Any) -> None:
    fields = ", ".join(changed).replace("_", " ")
    text = f"Changed {row}: {fields}." if changed else f"Nothing about {row} has changed."
    present(options, {"name": str(row), "changed": changed, **more}, text)


def edit_corpus(options: Namespace) -> None:
    corpus, wanted = find_corpus(options, options.corpus), _given(options, "name", "description")
    if options.languages:
        wanted["source_language"], wanted["target_language"] = split_pair(options.languages)
    with running_jobs(), transaction.atomic():
        changed = configure(corpus, **wanted)
        if options.glossary_of:
            glossaries.choose(find_submission(corpus, options.glossary_of))
            changed.append("glossary")
        exclude = exclusions.numbers_in(corpus, options.exclude)
        include = exclusions.numbers_in(corpus, options.include)
        if (exclude or include) and change_exclusions(corpus, exclude, include)[0].changed:
            changed.append("exclusions")
        if options.languages or options.glossary_of:
            queue_scoring(corpus)
    excluded = excluded_numbers(corpus)
    _show(options, corpus, changed, excluded=excluded.tolist())
    if exclude or include:
        say(f"Excluded from scores: {exclusions.as_ranges(excluded) or 'none'}.")


def edit_system(options: Namespace) -> None:
    system = named(find_project(options).systems.all(), options.system)
    _show(options, system, edit(system, **_given(options, "name", "description", "is_human")))


def edit_version(options: Namespace) -> None:
    project = find_project(options)
    version, wanted = (
        find_version(project, options.version),
        _given(options, "label", "date", "note"),
    )
    if options.meta:
        wanted["metadata"] = version.metadata | metadata_of(options.meta)
    if options.first:
        wanted["after"] = None
    if options.after:
        label = options.after.removeprefix(f"{version.system}@")
        wanted["after"] = find_version(project, f"{version.system}@{label}")
    changed = editing.edit_version(version, **wanted)
    labels = list(version.system.versions.values_list("label", flat=True))
    _show(options, version, changed, order=labels)
    say(f"The versions of {version.system}, oldest first: {', '.join(labels)}.")


def edit_metric(options: Namespace) -> None:
    metric = named(
        find_corpus(options, options.corpus).imported_metrics.all(), options.metric.lower()
    )
    _show(options, metric, edit(metric, higher_is_better=not options.lower_is_better))


def delete(options: Namespace) -> None:
    deletion = _deletion(options)
    found = deletion.confirmation()
    if found["refusal"]:
        raise InputError(found["refusal"])
    goes = ", ".join(f"{things}: {count:,}" for things, count in found["goes"].items())
    say(
        f"With {found['what']} go {goes}." if goes else f"Only {found['what']} goes.",
        *found["effects"],
    )
    if not options.yes:
        if not has_a_person():
            raise InputError("Nothing was deleted. To delete all that for good, add --yes.")
        ask("Delete all that for good?")
    with running_jobs(), clock("Deleting"):
        gone = deletion.carry_out(found["key"])
    present(options, {"deleted": gone["what"], "goes": gone["goes"]}, f"Deleted {gone['what']}.")


def _deletion(options: Namespace) -> Deletion:
    if options.what == "system":
        return Deletion(named(find_project(options).systems.all(), options.system))
    if options.what == "version":
        return Deletion(find_version(find_project(options), _in_full(options.version)))
    corpus = find_corpus(options, options.corpus)
    match options.what:
        case "submission":
            return Deletion(find_submission(corpus, _in_full(options.version)))
        case "reference":
            reference = references.find(corpus, options.reference)
            return references.ReferenceRemoval(
                reference or named(corpus.references.all(), options.reference)
            )
        case "metric":
            return MetricRemoval(named(corpus.imported_metrics.all(), options.metric.lower()))
        case "campaign":
            return Deletion(named(corpus.campaigns.all(), options.campaign))
        case "import":
            return ImportRemoval(_find_import(corpus, options.entry))
    return Deletion(corpus)


def _in_full(version: str) -> str:
    """A bare name means the newest version, so running the command twice would delete two."""
    if "@" not in version:
        raise InputError(f"Name the version in full, as {version}@LABEL.")
    return version


def _find_import(corpus: Corpus, name: str) -> JudgmentImport:
    imports = list(JudgmentImport.objects.filter(campaign__corpus=corpus))
    found = [one for one in imports if name in (str(one.pk), one.file)]
    if len(found) != 1:
        known = "; ".join(f"{one}, {one.created:%Y-%m-%d %H:%M}" for one in imports) or "none"
        raise InputError(f"{name!r} is not exactly one of the imports into {corpus}: {known}.")
    return found[0]

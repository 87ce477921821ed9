"""From files to a stored corpus or version, with its scoring queued. All is stored, or none."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction

from evalhub.accounts.models import Project, User
from evalhub.core.bulk import in_batches
from evalhub.core.changes import record
from evalhub.corpora import originals
from evalhub.corpora import references as stored_references
from evalhub.corpora import services as corpora
from evalhub.corpora.models import Corpus
from evalhub.corpora.writer import CorpusWriter
from evalhub.exchange import mixups
from evalhub.exchange.judgments import import_judgments
from evalhub.exchange.mixups import Confirm
from evalhub.formats import wordlists
from evalhub.formats.aligned import CorpusFiles
from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading, Row
from evalhub.formats.targets import Targets
from evalhub.jobs.models import Job
from evalhub.scores.services import queue_scoring
from evalhub.systems import glossaries
from evalhub.systems import services as systems
from evalhub.systems.editing import edit_version
from evalhub.systems.models import Submission, Version
from scoring import InputError


@dataclass(frozen=True)
class Stored:
    corpus: Corpus
    submissions: list[Submission]
    jobs: list[Job]
    created: bool
    """False if the same text had been stored before."""
    notices: list[str]
    """What was left out of the files, or assumed about them."""
    changed: list[str] = field(default_factory=list)
    """What else is different now, if the texts had been stored before."""
    warnings: list[str] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        if self.created:
            return "Stored."
        if self.changed:
            return f"The text was stored already. Changed: {', '.join(self.changed)}."
        return "That was stored already."


def reading_for(corpus: Corpus, version: str = "") -> Reading:
    return Reading(corpus.source_language, corpus.target_language, version=version)


@transaction.atomic
def import_corpus(
    project: Project,
    name: str,
    *,
    file: InputFile | None = None,
    source: InputFile | None = None,
    references: Sequence[InputFile] = (),
    docs: InputFile | None = None,
    languages: str = "",
    background: InputFile | None = None,
    **settings: Any,
) -> Stored:
    """`settings` are the corpus's description, tokeniser, lowercase and normalise."""
    reading = Reading.of_pair(languages)
    writer = CorpusWriter(project, name)
    outputs: dict[str, systems.SubmissionWriter] = {}
    files = CorpusFiles(reading, file, source, references, docs)
    for batch in in_batches(files.rows()):
        writer.write(batch)
        _write_translations(writer.corpus, outputs, batch)
    corpus = writer.finish(reading, files.left_out)
    originals.keep(corpus.file_parts, files.first)
    table = wordlists.read_background(background) if background else None
    changed = [
        name.removesuffix("_digest") for name in corpora.configure(corpus, table, **settings)
    ]
    changed += writer.changed
    submissions = [
        output.finish(reading.has_codes(files.first, name)) for name, output in outputs.items()
    ]
    changed += [f"added {x.submission.version}" for x in outputs.values() if x.is_new]
    if writer.is_new or changed:
        record("Imported", corpus)
    if file and reading.has_judgments:
        judged = import_judgments(corpus, file)
        reading.notices |= dict.fromkeys(judged.notices)
        if judged.added or judged.revised:
            changed.append("judgments")
    jobs = queue_scoring(corpus)
    notices = list(reading.notices)
    return Stored(
        corpus, submissions, jobs, writer.is_new, notices, [] if writer.is_new else changed
    )


def _write_translations(
    corpus: Corpus, outputs: dict[str, systems.SubmissionWriter], batch: list[tuple[int, Row]]
) -> None:
    humans = {name for _, row in batch for name in row.humans}
    for name in dict.fromkeys(name for _, row in batch for name in row.translations):
        if name not in outputs:
            version = systems.ensure_version(corpus.project, name, is_human=name in humans)
            if any(output.submission.version == version for output in outputs.values()):
                raise InputError(f"Two of the file's translations are both {version}.")
            outputs[name] = systems.SubmissionWriter(corpus, version)
        outputs[name].write([(number, row.translations.get(name, "")) for number, row in batch])


def submit(
    corpus: Corpus,
    name: str,
    *,
    file: InputFile | None = None,
    translations: Sequence[str] | None = None,
    glossary: InputFile | None = None,
    human: bool = False,
    date: datetime.date | None = None,
    note: str = "",
    metadata: dict[str, Any] | None = None,
    confirm: Confirm | None = None,
) -> Stored:
    """Store what `SYSTEM@VERSION` made of the corpus, from a file or a list of translations."""
    if (file is None) == (translations is None):
        raise InputError("Give the translations either as a file or as a list.")
    system, label = systems.full_name(corpus.project, name)
    name = f"{system}@{label}"
    reading = reading_for(corpus, name)
    terms = wordlists.read_glossary(glossary, reading) if glossary else None
    targets = Targets(file, reading, is_output=True) if file else None
    texts = translations_in(targets, corpus) if targets else _counted(translations or (), corpus)
    checked = mixups.check_output(corpus, system, human, texts, reading)
    texts = checked.confirmed(confirm)
    details = {"date": date, "note": note, "metadata": metadata}
    details = {key: value for key, value in details.items() if value}
    with transaction.atomic():
        version = systems.ensure_version(corpus.project, name, is_human=human, **details)
        changed, notices = _describe(version, corpus, details)
        followed = glossaries.chosen_for(corpus)
        if terms and glossaries.attach(version, terms):
            changed.append("glossary")
            for earlier in corpus.submissions.filter(version=version):
                glossaries.offer(earlier)
        carries_codes = bool(targets and targets.carries_codes(targets.translation(name)))
        stored = store_output(corpus, version, texts, carries_codes)
        if targets:
            originals.keep(stored.submissions[0].file_parts, targets.file)
    twins = corpus.project.systems.filter(name__iexact=system).exclude(name=system)
    notices += [f"{system} is another system than {twin}, since case counts." for twin in twins]
    notices += _notices_on_terms(version, followed, glossaries.chosen_for(corpus))
    return replace(
        stored,
        notices=[*reading.notices, *notices],
        warnings=checked.warnings,
        changed=[] if stored.created else changed + stored.changed,
    )


def _describe(
    version: Version, corpus: Corpus, details: dict[str, Any]
) -> tuple[list[str], list[str]]:
    """What was changed, and notices. An upload names one corpus, so it leaves alone a version that
    others have too."""
    elsewhere = version.submissions.exclude(corpus=corpus).first()
    if elsewhere is None:
        return edit_version(version, **details), []
    ignored = [name for name, value in details.items() if getattr(version, name) != value]
    if not ignored:
        return [], []
    notice = (
        f"{version} is also on {elsewhere.corpus}, so it keeps its own {' and '.join(ignored)}. "
        f"To change that everywhere, use its settings or: evalhub edit version {version}"
    )
    return [], [notice]


def _notices_on_terms(version: Version, before: Version | None, now: Version | None) -> list[str]:
    if before and now != before:
        return [f"Every version's Terms now goes by the glossary of {now}, and not of {before}."]
    if now and now.system != version.system and version.glossary.exists():
        return [f"Terms still goes by the glossary of {now}. The corpus's metrics can change that."]
    return []


def store_output(
    corpus: Corpus, version: Version, texts: Iterable[str | None], carries_codes: bool = False
) -> Stored:
    """One text for each segment. Needs a transaction."""
    writer = systems.SubmissionWriter(corpus, version)
    for batch in in_batches(text or "" for text in texts):
        writer.write(batch)
    submission = writer.finish(carries_codes)
    record("Stored" if writer.is_new else "Submitted again", submission)
    # The corpus's new glossary changes every version's `terms`.
    jobs = queue_scoring(corpus, None if submission.sets_terms else [submission])
    changed = ["codes"] if writer.gained_codes else []
    return Stored(corpus, [submission], jobs, writer.is_new, [], changed)


def translations_in(targets: Targets, corpus: Corpus) -> Iterable[str | None]:
    name = targets.translation(targets.reading.version)
    return targets.in_order(name, corpora.as_segments(corpus))


def _counted(texts: Sequence[str], corpus: Corpus) -> Iterable[str]:
    if (fitting := corpora.as_segments(corpus).without_left_out(texts, len(texts))) is None:
        count = len(texts)
        size = corpus.segment_count
        raise InputError(f"The list has {count} translations, but the corpus {corpus} has {size}.")
    return fitting


def import_reference(
    corpus: Corpus,
    file: InputFile,
    name: str = "",
    author: User | None = None,
    confirm: Confirm | None = None,
) -> stored_references.Revision:
    """Correct the reference of that name, or else add one."""
    texts = reference_in(file, corpus, name, reading_for(corpus))
    checked = mixups.check_reference(corpus, name, texts)
    revision = stored_references.store(corpus, name, checked.confirmed(confirm), author)
    return revision._replace(warnings=checked.warnings)


def reference_in(
    file: InputFile, corpus: Corpus, name: str, reading: Reading
) -> Iterable[str | None]:
    """A file with ids or sources may cover only some segments."""
    targets = Targets(file, reading)
    if corrected := stored_references.find(corpus, name):
        name = corrected.name
    return targets.in_order(targets.reference(name), corpora.as_segments(corpus), partial=True)

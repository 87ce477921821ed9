"""From files to a stored corpus or version, with its scoring queued. All is stored, or none."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction

from evalhub.accounts.changes import record
from evalhub.accounts.models import Project, User
from evalhub.corpora import references as stored_references
from evalhub.corpora import services as corpora
from evalhub.corpora.columns import in_batches
from evalhub.corpora.models import Corpus
from evalhub.corpora.writer import CorpusWriter
from evalhub.exchange.judgments import import_judgments
from evalhub.formats import wordlists
from evalhub.formats.aligned import CorpusFiles
from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile
from evalhub.formats.readers import unwrapped
from evalhub.formats.records import Reading, Row
from evalhub.formats.targets import Targets
from evalhub.jobs.models import Job
from evalhub.scores.services import queue_scoring
from evalhub.systems import services as systems
from evalhub.systems.models import Submission, Version
from scoring import InputError


@dataclass(frozen=True)
class Stored:
    corpus: Corpus
    submissions: list[Submission]
    jobs: list[Job]
    created: bool
    """False if the very same had been stored before."""
    notices: list[str]
    """What was left out of the files, or assumed about them."""


def reading_for(corpus: Corpus) -> Reading:
    return Reading(corpus.source_language, corpus.target_language)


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
    for batch in in_batches(CorpusFiles(reading, file, source, references, docs).rows()):
        writer.write(batch)
        _write_translations(writer.corpus, outputs, batch)
    corpus = writer.finish(reading)
    table = wordlists.read_background(background) if background else None
    corpora.configure(corpus, table, **settings)
    submissions = [output.finish() for output in outputs.values()]
    if writer.is_new or settings or table:
        record("Imported", corpus)
    if file and format_of(unwrapped(file)) == "mqm":
        import_judgments(corpus, file)
    return Stored(corpus, submissions, queue_scoring(corpus), writer.is_new, list(reading.notices))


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


@transaction.atomic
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
) -> Stored:
    """Store what `SYSTEM@VERSION` made of the corpus, from a file or a list of translations."""
    details, reading = {"date": date, "note": note, "metadata": metadata}, reading_for(corpus)
    given = {field: value for field, value in details.items() if value}
    version = systems.ensure_version(corpus.project, name, is_human=human, **given)
    if glossary:
        systems.attach_glossary(version, wordlists.read_glossary(glossary, reading))
    if (file is None) == (translations is None):
        raise InputError("Give the translations either as a file or as a list.")
    texts = (
        translations_in(file, corpus, str(version), reading)
        if file
        else _counted(translations, corpus)
    )
    return replace(store_output(corpus, version, texts), notices=list(reading.notices))


def store_output(corpus: Corpus, version: Version, texts: Iterable[str | None]) -> Stored:
    """One text for each segment. Needs a transaction."""
    writer = systems.SubmissionWriter(corpus, version)
    for batch in in_batches(text or "" for text in texts):
        writer.write(batch)
    submissions = [writer.finish()]
    record("Stored" if writer.is_new else "Submitted again", submissions[0])
    # A new glossary changes every version's `terms`.
    jobs = queue_scoring(corpus, None if version.glossary.exists() else submissions)
    return Stored(corpus, submissions, jobs, writer.is_new, [])


def translations_in(
    file: InputFile, corpus: Corpus, version: str, reading: Reading
) -> Iterable[str | None]:
    targets = Targets(file, reading)
    return targets.in_order(targets.translation(version), corpora.as_segments(corpus))


def _counted(texts: Sequence[str] | None, corpus: Corpus) -> Sequence[str]:
    if texts is None or len(texts) != corpus.segment_count:
        count, size = len(texts or ()), corpus.segment_count
        raise InputError(f"The list has {count} translations, but the corpus {corpus} has {size}.")
    return texts


def import_reference(
    corpus: Corpus, file: InputFile, name: str = "", author: User | None = None
) -> stored_references.Revision:
    """Correct the reference of that name, or else add one."""
    texts = reference_in(file, corpus, name, reading_for(corpus))
    return stored_references.store(corpus, name, texts, author)


def reference_in(
    file: InputFile, corpus: Corpus, name: str, reading: Reading
) -> Iterable[str | None]:
    """A file with ids or sources may cover only some segments."""
    targets = Targets(file, reading)
    return targets.in_order(targets.reference(name), corpora.as_segments(corpus), partial=True)

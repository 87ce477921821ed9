"""From files to a stored corpus or version, with its scoring queued. All is stored, or none."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from evalhub.accounts.models import Project
from evalhub.corpora import services as corpora
from evalhub.corpora.columns import in_batches
from evalhub.corpora.models import Corpus
from evalhub.corpora.writer import CorpusWriter
from evalhub.formats import aligned, readers, wordlists
from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading, Row
from evalhub.jobs.models import Job
from evalhub.scores.services import queue_scoring
from evalhub.systems import services as systems
from evalhub.systems.models import Submission
from scoring import InputError
from scoring.text.languages import split_pair


@dataclass(frozen=True)
class Stored:
    corpus: Corpus
    submissions: list[Submission]
    jobs: list[Job]
    created: bool
    """False if the very same had been stored before."""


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
    reading = Reading(*split_pair(languages)) if languages else Reading()
    writer = CorpusWriter(project, name)
    outputs: dict[str, systems.SubmissionWriter] = {}
    for batch in in_batches(_rows(reading, file, source, references, docs)):
        writer.write(batch)
        _write_translations(writer.corpus, outputs, batch)
    corpus = writer.finish(reading)
    table = wordlists.read_background(background) if background else None
    corpora.configure(corpus, table, **settings)
    submissions = [output.finish() for output in outputs.values()]
    return Stored(corpus, submissions, queue_scoring(corpus), writer.is_new)


def _rows(
    reading: Reading,
    file: InputFile | None,
    source: InputFile | None,
    references: Sequence[InputFile],
    docs: InputFile | None,
) -> Iterator[Row]:
    if bool(file) == bool(source or references):
        raise InputError("Give either one corpus file, or a source and references as text files.")
    if file and docs:
        raise InputError("A documents file goes with a source and references as text files.")
    if file:
        return readers.read_corpus(file, reading)
    return aligned.read_aligned(source, references, docs)


def _write_translations(
    corpus: Corpus, outputs: dict[str, systems.SubmissionWriter], batch: list[tuple[int, Row]]
) -> None:
    for name in dict.fromkeys(name for _, row in batch for name in row.translations):
        if name not in outputs:
            version = systems.ensure_version(corpus.project, name)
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
    details = {"date": date, "note": note, "metadata": metadata}
    given = {field: value for field, value in details.items() if value}
    version = systems.ensure_version(corpus.project, name, is_human=human, **given)
    if glossary:
        systems.attach_glossary(version, wordlists.read_glossary(glossary))
    writer, count = systems.SubmissionWriter(corpus, version), 0
    for batch in in_batches(_translations(corpus, file, translations)):
        count += len(batch)
        if count <= corpus.segment_count:
            writer.write(batch)
    if count != corpus.segment_count:
        raise InputError(
            f"{file.name if file else 'The list'} has {count} lines, "
            f"but the corpus {corpus} has {corpus.segment_count} segments."
        )
    submissions = [writer.finish()]
    return Stored(corpus, submissions, queue_scoring(corpus, submissions), writer.is_new)


def _translations(
    corpus: Corpus, file: InputFile | None, texts: Sequence[str] | None
) -> Iterable[str]:
    if (file is None) == (texts is None):
        raise InputError("Give the translations either as a file or as a list.")
    if file is None:
        return texts or []
    return readers.read_translations(file, Reading(corpus.source_language, corpus.target_language))

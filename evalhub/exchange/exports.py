"""Corpora, translations and scores as files. Each refuses, if it must, before its first byte."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, starmap
from typing import Any, NamedTuple
from urllib.parse import quote

from evalhub.core.bulk import BATCH_ROWS, spans
from evalhub.corpora.columns import at_numbers, texts_at
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import segment_batches
from evalhub.formats import jsonl, tmx, writers
from evalhub.formats.headings import attribute_heading
from evalhub.formats.records import Row, reference_name
from evalhub.jobs.models import Job
from evalhub.scores.details import SegmentDetail, document_details, segment_details
from evalhub.scores.models import Total
from evalhub.scores.services import (
    current_inputs,
    current_scores,
    latest_jobs,
    metrics_behind,
)
from evalhub.systems.models import Submission
from evalhub.systems.services import submissions_of
from scoring import InputError
from scoring.metrics.declarations import Cost
from scoring.text.codes import codes_of


class Export(NamedTuple):
    name: str
    suffix: str
    chunks: Iterator[bytes]


def corpus_file(corpus: Corpus, kind: str = "jsonl") -> Export:
    """With its references and, except in TMX, every translation."""
    submissions = list(submissions_of(corpus))
    if kind == "jsonl":
        return Export(
            corpus.name, kind, writers.encoded(jsonl.write(_records(corpus, submissions)))
        )
    if kind == "tmx":
        units = tmx.write(_rows(corpus, []), corpus.source_language, corpus.target_language)
        return Export(corpus.name, kind, writers.encoded(units))
    if kind == "text":
        return Export(corpus.name, "zip", writers.archive(_text_files(corpus, submissions)))
    names = [reference.name for reference in corpus.references.all()]
    headings = ["id", "document", "domain", f"source ({corpus.source_language})"]
    headings += [f"reference {name} ({corpus.target_language})" for name in names]
    headings += [str(submission.version) for submission in submissions]
    rows = (
        [
            *_labels(n, row),
            *row.references.values(),
            *row.translations.values(),
            *_extras(corpus, row),
        ]
        for n, row in enumerate(_rows(corpus, submissions), 1)
    )
    return table(corpus.name, kind, headings + _extra_headings(corpus), rows)


def translations_file(submission: Submission, kind: str = "text") -> Export:
    corpus = submission.corpus
    version = str(submission.version)
    rows = _rows(corpus, [submission], with_references=False)
    name = f"{corpus} {version}"
    if kind == "text":
        return Export(name, "txt", writers.lines(row.translations[version] for row in rows))
    headings = ["id", "document", "domain", "source", "translation", *_extra_headings(corpus)]
    with_codes = kind == "jsonl" and bool(submission.codes_digest)

    def cells(number: int, row: Row) -> list[Any]:
        translation = row.translations[version]
        found: list[Any] = [*_labels(number, row), translation, *_extras(corpus, row)]
        if with_codes:
            found.append({"source": _codes(row.source), "translation": _codes(translation)})
        return found

    if with_codes:
        headings.append("codes")
    return table(name, kind, headings, starmap(cells, enumerate(rows, 1)))


def _extra_headings(corpus: Corpus) -> list[str]:
    headings = list(map(attribute_heading, corpus.attributes))
    return [*headings, "excluded"] if corpus.exclusion_digest else headings


def _extras(corpus: Corpus, row: Row) -> list[str]:
    cells = [row.attributes.get(name, "") for name in corpus.attributes]
    if corpus.exclusion_digest:
        cells.append("yes" if row.excluded else "")
    return cells


def _codes(text: str) -> list[dict[str, Any]]:
    return [code._asdict() for code in codes_of(text)]


def scores_file(corpus: Corpus, kind: str = "csv", level: str = "corpus") -> Export:
    submissions = list(submissions_of(corpus))
    metrics = list(current_inputs(corpus))
    scores = current_scores(corpus, submissions)
    name = f"{corpus} {level} scores"
    if _awaits_scores(corpus, submissions):
        raise InputError(f"Some scores of {corpus} are stale or unfinished. Score it again first.")
    if level in ("corpus", "domain"):
        totals = Total.objects.filter(score__in=scores).order_by(
            "score__submission", "score", "domain"
        )
        totals = totals.filter(domain="") if level == "corpus" else totals.exclude(domain="")
        fields = ["score__submission__version__system__name", "score__submission__version__label"]
        fields += ["domain", "score__metric", "value", "low", "high", "score__signature"]
        headings = ["system", "version", "domain", "metric", "score", "low", "high", "signature"]
        return table(name, kind, headings, totals.values_list(*fields))
    labels = ["segment", "document", "domain"] if level == "segment" else ["document", "domain"]
    rows = (
        [*version.split("@"), *place, *map(found.get, metrics)]
        for place, by_version in _scores_by_place(corpus, submissions, level)
        for version, found in by_version.items()
    )
    return table(name, kind, ["system", "version", *labels, *metrics], rows)


def _awaits_scores(corpus: Corpus, submissions: list[Submission]) -> bool:
    """A broken metric, or one that somebody would have to pay for, holds no other back."""
    if not (behind := metrics_behind(corpus, submissions)):
        return False
    jobs = latest_jobs(corpus)
    if any(job.state in Job.UNFINISHED for job in jobs):
        return True
    has_failed = any(job.went_wrong for job in jobs)
    return not has_failed and any(metric.cost == Cost.FREE for metric in behind)


def _scores_by_place(corpus: Corpus, submissions: list[Submission], level: str) -> Iterator[tuple]:
    if level == "segment":
        for row in _details(corpus, submissions, scored=True):
            yield (row["number"], row["document"], row["domain"]), row["scores"]
        return
    step = max(1, BATCH_ROWS * corpus.document_count // corpus.segment_count)
    for first in range(1, corpus.document_count + 1, step):
        documents = list(at_numbers(corpus.documents.all(), range(first, first + step)))
        for document in document_details(corpus, documents, submissions):
            yield (document["name"], document["domain"]), document["scores"]


def table(name: str, kind: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Export:
    if kind == "tmx":
        raise InputError("Only a corpus can be written as TMX.")
    return Export(name, "txt" if kind == "text" else kind, writers.table(kind, headings, rows))


def _details(
    corpus: Corpus,
    submissions: list[Submission],
    scored: bool = False,
    with_references: bool = True,
) -> Iterator[SegmentDetail]:
    batches = segment_batches(corpus)
    return chain.from_iterable(
        segment_details(corpus, batch, submissions, scored, with_references=with_references)
        for batch in batches
    )


def _rows(
    corpus: Corpus, submissions: list[Submission], with_references: bool = True
) -> Iterator[Row]:
    """Blocks of ten are not named, so that an import does not take them for real documents."""
    for row in _details(corpus, submissions, with_references=with_references):
        labels = row["document"] if corpus.documents_marked else "", row["domain"], row["key"]
        texts = row["source"], row["references"], row["translations"]
        yield Row(*texts, *labels, attributes=row["attributes"], excluded=row["excluded"])


def _labels(number: int, row: Row) -> list[str]:
    return [row.key or str(number), row.document, row.domain, row.source]


def _records(corpus: Corpus, submissions: list[Submission]) -> Iterator[dict[str, Any]]:
    """Every line says all about itself, so that lines can be filtered or shuffled."""
    about: dict[str, Any] = {
        "source_language": corpus.source_language,
        "target_language": corpus.target_language,
    }
    names = [reference.name for reference in corpus.references.all()]
    if names != [reference_name(index) for index in range(len(names))]:
        about["reference_names"] = names
    if humans := [str(one.version) for one in submissions if one.version.system.is_human]:
        about["humans"] = humans
    if not corpus.documents_marked:
        about["documents_marked"] = False
    if coded := [str(one.version) for one in submissions if one.codes_digest]:
        about["with_codes"] = coded
    for row in _details(corpus, submissions):
        yield {
            **({"id": row["key"]} if row["key"] else {}),
            "document": row["document"],
            "domain": row["domain"],
            "source": row["source"],
            "references": list(row["references"].values()),
            "translations": row["translations"],
            **_rarer_fields(row),
            **about,
        }


def _rarer_fields(row: SegmentDetail) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if row["attributes"]:
        fields["attributes"] = row["attributes"]
    if row["excluded"]:
        fields["excluded"] = True
    if row["codes"]:
        fields["codes"] = {
            "source": _codes(row["source"]),
            "references": {name: _codes(text) for name, text in row["references"].items()},
            "translations": {name: _codes(text) for name, text in row["translations"].items()},
        }
    return fields


def _text_files(corpus: Corpus, submissions: list[Submission]) -> dict[str, Iterator[bytes]]:
    """Line-aligned, as `--source`, `--reference`, `--docs` and `submit` take them."""

    def column(texts: Any) -> Iterator[bytes]:
        return writers.lines(
            text for span in spans(corpus.segment_count) for text in texts_at(texts.all(), span)
        )

    source = corpus.source_language
    target = corpus.target_language
    files = {f"source.{source}": column(corpus.segments)} if corpus.has_source else {}
    for reference in corpus.references.all():
        files[f"reference.{_file_name(reference)}.{target}"] = column(reference.texts)
    for submission in submissions:
        files[f"translations/{_file_name(submission.version)}.{target}"] = column(submission.texts)
    labels = ((row["domain"], row["document"]) for row in _details(corpus, []))
    files["documents.txt"] = writers.lines(
        "\t".join(" ".join(x.split()) for x in pair if x) for pair in labels
    )
    return files


def _file_name(name: object) -> str:
    return quote(str(name), safe="@ +")

"""The stored texts that ratings land on, for files that say what their judges saw."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import regex

from evalhub.core.bulk import in_batches
from evalhub.corpora.columns import texts_at
from evalhub.corpora.models import Corpus
from evalhub.exchange.naming import Versions
from evalhub.formats.files import InputFile
from evalhub.formats.ratings.records import Rating
from evalhub.systems.models import Submission

_NOT_A_LETTER = regex.compile(r"\P{L}+")


def check_translations(
    file: InputFile, versions: Versions, numbered: Iterable[tuple[Rating, int]]
) -> None:
    """Refuses judgments of another text than the version has there. A control is one on purpose."""
    whole_document = lru_cache(maxsize=64)(_whole_document)
    for batch in in_batches(numbered):
        by_version: dict[Submission, list[tuple[Rating, int]]] = {}
        for _, (rating, number) in batch:
            if rating.translation is not None and rating.kind != "control":
                for submission in versions.found[rating.system]:
                    by_version.setdefault(submission, []).append((rating, number))
        for submission, rows in by_version.items():
            texts = texts_at(submission.texts.all(), [number for _, number in rows])
            for (rating, number), text in zip(rows, texts, strict=True):
                judged = rating.translation or ""
                if _is_same(judged, text):
                    continue
                if not _is_same(judged, whole_document(versions.corpus, submission, number)):
                    raise file.error(
                        f"it judges {judged[:60]!r}, but segment {number} of {submission.version} "
                        f"on {versions.corpus} is {text[:60]!r}. Is that the version, and the "
                        "corpus, that was judged?",
                        rating.line,
                    )


def have_their_sources(corpus: Corpus, numbered: Iterable[tuple[Rating, int]]) -> bool:
    """Whether each segment has the source that its first rating names, where both have one."""
    seen: set[int] = set()
    for batch in in_batches(numbered):
        sources: dict[int, str] = {}
        for _, (rating, number) in batch:
            if number not in seen:
                seen.add(number)
                sources[int(number)] = rating.source
        stored = texts_at(corpus.segments.all(), list(sources))
        for named, own in zip(sources.values(), stored, strict=True):
            if named and own and not _is_same(named, own):
                return False
    return True


def _whole_document(corpus: Corpus, submission: Submission, number: int) -> str:
    document = corpus.documents.get(number=corpus.segments.get(number=number).document_number)
    numbers = list(document.segments().values_list("number", flat=True))
    return "\n".join(texts_at(submission.texts.all(), numbers))


def _is_same(one: str, other: str) -> bool:
    """By their letters, since a spreadsheet or a judging tool may respell all else."""
    return one == other or _letters(one) == _letters(other)


def _letters(text: str) -> str:
    return str(_NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text)))

"""The cache of what is worked out from a corpus. All processes share it, and each entry is used
only while the fingerprint of its inputs holds."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from importlib.metadata import version
from typing import Any, Generic, NamedTuple, TypeVar

from django.db import connection
from django.utils import timezone

from evalhub.core.bulk import InArray
from evalhub.core.fingerprints import fingerprint
from evalhub.core.locks import advisory_lock
from evalhub.corpora.models import Corpus, Finding
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job

KEPT_FOR = timedelta(days=30)
BYTES_A_CORPUS = 16_000_000
RETRY_AFTER = timedelta(minutes=10)
_BYTES_A_ROW = 300  # its fingerprints, header and place in the index
_RELEASE = version("evalhub")  # another may shape its answers otherwise
K = TypeVar("K")
T = TypeVar("T")


class CacheKey(NamedTuple):
    question: str
    """Tells an entry from the corpus's others. An answer from new inputs replaces the old one."""
    inputs: str
    """A fingerprint of all that the answer follows from."""

    @classmethod
    def of(cls, *question: object, inputs: str) -> "CacheKey":
        return cls(fingerprint(_RELEASE, *question), inputs)


def cached(corpus: Corpus, key: CacheKey, compute: Callable[[], Any]) -> Any:
    """The answer as JSON gives it back, so a tuple comes as a list."""
    return cached_many(corpus, {key: key}, lambda _: [compute()])[key]


def cached_many(
    corpus: Corpus, keys: Mapping[K, CacheKey], compute: Callable[[list[K]], Iterable[Any]]
) -> dict[K, Any]:
    """The same for many, in as few queries. `compute` answers those that are missing, in order."""
    answers = _current(corpus, keys)
    if missing := {subject: key for subject, key in keys.items() if subject not in answers}:
        # Those who lack the same answers at the same time wait for one of them to work them out.
        with advisory_lock(fingerprint(*missing.values()), corpus.pk):
            answers |= _current(corpus, missing)
            if wanted := [subject for subject in missing if subject not in answers]:
                computed = dict(zip(wanted, map(json.dumps, compute(wanted)), strict=True))
                _store(corpus, {keys[subject]: text for subject, text in computed.items()})
                answers |= computed
    return {subject: json.loads(answers[subject]) for subject in keys}


def _current(corpus: Corpus, keys: Mapping[K, CacheKey]) -> dict[K, str]:
    if not keys:
        return {}
    rows = corpus.findings.filter(InArray("question", (key.question for key in keys.values())))
    stored = {
        CacheKey(question, inputs): answer
        for question, inputs, answer in rows.values_list("question", "inputs", "answer")
    }
    return {subject: stored[key] for subject, key in keys.items() if key in stored}


def _store(corpus: Corpus, answers: Mapping[CacheKey, str]) -> None:
    # In one order, so that two writers of the same entries cannot each wait for the other.
    rows = [
        Finding(corpus=corpus, question=key.question, inputs=key.inputs, answer=answers[key])
        for key in sorted(answers)
    ]
    Finding.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["corpus", "question"],
        update_fields=["inputs", "answer", "updated"],
    )
    _make_room(corpus)


def _make_room(corpus: Corpus) -> None:
    """Removes the entries that have `BYTES_A_CORPUS` of newer ones, unless they are in use."""
    table = Finding._meta.db_table
    statement = f"""
        WITH sized AS (
            SELECT question, sum(octet_length(answer) + %(row)s) OVER (
                ORDER BY updated DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
            ) AS newer_bytes
            FROM {table} WHERE corpus_id = %(corpus)s
        )
        DELETE FROM {table} WHERE corpus_id = %(corpus)s AND question = ANY(ARRAY(
            SELECT question FROM {table} WHERE corpus_id = %(corpus)s
            AND question = ANY(ARRAY(SELECT question FROM sized WHERE newer_bytes >= %(most)s))
            FOR UPDATE SKIP LOCKED
        ))"""
    with connection.cursor() as cursor:
        cursor.execute(
            statement, {"corpus": corpus.pk, "row": _BYTES_A_ROW, "most": BYTES_A_CORPUS}
        )


def remove_old() -> None:
    Finding.objects.filter(updated__lt=timezone.now() - KEPT_FOR).delete()


@dataclass
class CachedAnalysis(Generic[T]):
    """An answer that may be too slow for a page to wait for.

    `kind` and `arguments` tell it from the corpus's others, and name the job that answers it.
    """

    corpus: Corpus
    kind: str
    arguments: dict[str, Any]
    title: str
    inputs: str
    """A fingerprint of all that the answer follows from."""
    is_slow: bool
    compute: Callable[[], T]

    @property
    def _key(self) -> CacheKey:
        return CacheKey.of(self.kind, sorted(self.arguments.items()), inputs=self.inputs)

    def answer(self) -> T:
        return cached(self.corpus, self._key, self.compute)

    def answer_if_quick(self) -> T | None:
        """A slow one only if it is stored and current. No job is queued."""
        if not self.is_slow:
            return self.answer()
        stored = _current(self.corpus, {self.kind: self._key})
        return json.loads(stored[self.kind]) if stored else None

    def answer_at_once(self) -> tuple[T | None, list[Job]]:
        """For a page. A slow one is left to a job, and the last answer stands in meanwhile."""
        if not self.is_slow:
            return self.answer(), []
        found = self.corpus.findings.filter(question=self._key.question).first()
        if found is None:
            return None, [self._job()]
        under_way = [] if found.inputs == self.inputs else [self._job()]
        return json.loads(found.answer), under_way

    def _job(self) -> Job:
        arguments = {"corpus": self.corpus.pk, **self.arguments}
        for job in jobs.unsettled(self.corpus.project_id, self.kind, **arguments):
            if not job.finished or job.finished > timezone.now() - RETRY_AFTER:
                return job
        return jobs.enqueue(self.corpus.project, self.kind, self.title, True, **arguments)

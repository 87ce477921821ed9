"""Answers that take reading much of a corpus. All processes share them while they hold."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from importlib.metadata import version
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from evalhub.core.fingerprints import fingerprint
from evalhub.core.locks import advisory_lock
from evalhub.corpora.models import Corpus, Finding
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job

KEPT_FOR = timedelta(days=30)
RETRY_AFTER = timedelta(minutes=10)
_RELEASE = version("evalhub")  # another may shape its answers otherwise
T = TypeVar("T")


@dataclass
class CachedAnalysis(Generic[T]):
    """`kind` and `arguments` tell it from the corpus's others, and name the job that answers it."""

    corpus: Corpus
    kind: str
    arguments: dict[str, Any]
    title: str
    inputs: str
    """A fingerprint of all that the answer follows from."""
    is_slow: bool
    compute: Callable[[], T]

    @cached_property
    def _key(self) -> str:
        return fingerprint(_RELEASE, self.kind, sorted(self.arguments.items()))

    def _stored(self) -> QuerySet[Finding]:
        return self.corpus.findings.filter(question=self._key)

    def answer(self) -> T:
        """Those who ask at the same time wait for one of them to work it out."""
        with advisory_lock(self._key, self.corpus.pk):
            found = self._stored().filter(inputs=self.inputs).first()
            if found is None:
                fields = {"inputs": self.inputs, "answer": json.dumps(self.compute())}
                found, _ = self.corpus.findings.update_or_create(
                    question=self._key, defaults=fields
                )
        return json.loads(found.answer)

    def answer_at_once(self) -> tuple[T | None, list[Job]]:
        """For a page. A slow one is left to a job, and the last answer stands in meanwhile."""
        found = self._stored().first()
        earlier = json.loads(found.answer) if found else None
        if found and found.inputs == self.inputs:
            return earlier, []
        return (earlier, [self._job()]) if self.is_slow else (self.answer(), [])

    def _job(self) -> Job:
        arguments = {"corpus": self.corpus.pk, **self.arguments}
        for job in jobs.unsettled(self.corpus.project_id, self.kind, **arguments):
            if not job.finished or job.finished > timezone.now() - RETRY_AFTER:
                return job
        return jobs.enqueue(self.corpus.project, self.kind, self.title, True, **arguments)


def remove_old() -> None:
    Finding.objects.filter(updated__lt=timezone.now() - KEPT_FOR).delete()

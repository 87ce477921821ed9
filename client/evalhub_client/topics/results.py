"""Scores, comparisons and reports."""

from collections.abc import Iterator, Sequence
from http import HTTPStatus
from typing import Any

from evalhub_client.api import Record
from evalhub_client.errors import Refused
from evalhub_client.operations import results as declared
from evalhub_client.options import given
from evalhub_client.session import UNFINISHED, Session

_ITS_OWN_METRIC = " "  # since a query ignores a value that is empty


class Results(Session):
    def results(self, corpus: str, **options: Any) -> Record:
        """The leaderboard, once the scoring that is under way has ended."""
        path = self._corpus_path(corpus)
        latest = self._await_scoring(path)
        found = self.api.get(f"{path}leaderboard/", **given(declared.LEADERBOARD, options))
        for job in latest:
            if job["state"] in ("failed", "crashed"):
                self.observer.tell(f"{job['title']} went wrong: {job['reason']}")
        return found

    def _await_scoring(self, corpus_path: str) -> list[Record]:
        """Each version's latest scoring job, as it was before."""
        jobs = self.api.get(f"{corpus_path}scoring/")
        self.wait([job for job in jobs if job["state"] in UNFINISHED], strict=False)
        return jobs

    def scores(self, corpus: str, level: str = "corpus") -> list[Record]:
        """A record for each version and `corpus`, `domain`, `document` or `segment`."""
        path = self._corpus_path(corpus)
        self._await_scoring(path)
        return list(self.api.records(f"{path}export-scores/", type="jsonl", level=level))

    def segments(self, corpus: str) -> Iterator[Record]:
        """Each with its texts, attributes and scores."""
        return self.api.rows(f"{self._corpus_path(corpus)}segments/")

    def rescore(self, corpus: str | None = None) -> int:
        """Scores what is stale, by default in the whole project, and says how many jobs it took."""
        jobs = []
        for number in self._corpus_ids([corpus] if corpus else []):
            jobs += self.api.post(f"corpora/{number}/rescore/", repeatable=True)
        return len(self.wait(jobs))

    def _corpus_ids(self, names: Sequence[str]) -> list[int]:
        if names:
            return [self.find(corpus=name)["corpus"] for name in names]
        return [one["id"] for one in self.api.rows("corpora/", project=self.find()["project"])]

    def _catch_up(
        self, corpus: int, versions: Sequence[str] = (), costly: Sequence[str] = ()
    ) -> None:
        """Scores what is stale by the free metrics, and by the `costly` ones. One that fails is
        told of, and is then missing from the answer."""
        wanted = {"versions": versions, "costly": [name.lower() for name in costly]}
        self.wait(self._queue_if_allowed(f"corpora/{corpus}/rescore/", wanted), strict=False)
        self._await_scoring(f"corpora/{corpus}/")

    def _queue_if_allowed(self, path: str, values: Record | None = None) -> list[Record]:
        """A viewer gets the answer from what is stored."""
        try:
            jobs: list[Record] = self.api.post(path, values, repeatable=True)
        except Refused as refusal:
            if refusal.status != HTTPStatus.FORBIDDEN:
                raise
            return []
        return jobs

    def compare(
        self, corpus: str, old: str, new: str, metric: str = "", fail_if_worse: Sequence[str] = ()
    ) -> Record:
        """`failures` has a sentence for each measure of `fail_if_worse` by which `new` is worse."""
        [number] = self._corpus_ids([corpus])
        self._catch_up(number, [old, new], costly=[metric or "", *fail_if_worse])
        measures = [name or _ITS_OWN_METRIC for name in fail_if_worse]
        query = {"old": old, "new": new, "metric": metric or None, "fail_if_worse": measures}
        with self.observer.busy("Comparing"):
            return self.api.get(f"corpora/{number}/compare/", **query)

    def correlate(self, corpus: str) -> Record:
        """How well each metric agrees with the judges."""
        [number] = self._corpus_ids([corpus])
        self._catch_up(number)
        self.wait(self._queue_if_allowed(f"corpora/{number}/calibrate/"))
        return self.api.get(f"corpora/{number}/correlations/")

    def report(self, corpora: Sequence[str] = (), **options: Any) -> Record:
        """Makes and stores one, by default on the whole project."""
        numbers = self._corpus_ids(corpora)
        for number in numbers:
            self._catch_up(number)
            study = self.api.get(f"corpora/{number}/correlations/")
            if study["stale"] and study["correlations"]:
                self.wait(self.api.post(f"corpora/{number}/calibrate/", repeatable=True))
        project = self.find(corpus=corpora[0] if corpora else None)["project"]
        scope = {"project": project, "corpora": numbers if corpora else []}
        [job] = self.wait([self.api.post("reports/", scope | given(declared.REPORT, options))])
        return next(self.api.rows("reports/", job=job["id"]))

    def export_report(self, report: Record, format: str = "html") -> Iterator[bytes]:
        return self.api.download(f"reports/{report['id']}/export/", type=format)

"""Scores, comparisons and reports."""

from collections.abc import Iterator, Sequence
from typing import Any

from evalhub_client.api import Record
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
        self.wait(job for job in jobs if job["state"] in UNFINISHED)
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
        return len(self._rescore(self._corpus_ids([corpus] if corpus else [])))

    def _corpus_ids(self, names: Sequence[str]) -> list[int]:
        if names:
            return [self.find(corpus=name)["corpus"] for name in names]
        return [one["id"] for one in self.api.rows("corpora/", project=self.find()["project"])]

    def _rescore(self, corpora: Sequence[int], versions: Sequence[str] = ()) -> list[Record]:
        jobs = []
        for corpus in corpora:
            jobs += self.api.post(f"corpora/{corpus}/rescore/", {"versions": versions}, True)
        return self.wait(jobs)

    def compare(
        self, corpus: str, old: str, new: str, metric: str = "", fail_if_worse: Sequence[str] = ()
    ) -> Record:
        """`failures` has a sentence for each measure of `fail_if_worse` by which `new` is worse."""
        [number] = self._corpus_ids([corpus])
        self._rescore([number], [old, new])  # a gate must not pass on stale or missing scores
        measures = [name or _ITS_OWN_METRIC for name in fail_if_worse]
        query = {"old": old, "new": new, "metric": metric or None, "fail_if_worse": measures}
        with self.observer.busy("Comparing"):
            return self.api.get(f"corpora/{number}/compare/", **query)

    def correlate(self, corpus: str) -> Record:
        """How well each metric agrees with the judges."""
        [number] = self._corpus_ids([corpus])
        self._rescore([number])
        self.wait(self.api.post(f"corpora/{number}/calibrate/", repeatable=True))
        return self.api.get(f"corpora/{number}/correlations/")

    def report(self, corpora: Sequence[str] = (), **options: Any) -> Record:
        """Makes and stores one, by default on the whole project."""
        numbers = self._corpus_ids(corpora)
        self._rescore(numbers)
        for number in numbers:
            study = self.api.get(f"corpora/{number}/correlations/")
            if study["stale"] and study["correlations"]:
                self.wait(self.api.post(f"corpora/{number}/calibrate/", repeatable=True))
        project = self.find(corpus=corpora[0] if corpora else None)["project"]
        scope = {"project": project, "corpora": numbers if corpora else []}
        [job] = self.wait([self.api.post("reports/", scope | given(declared.REPORT, options))])
        return next(self.api.rows("reports/", job=job["id"]))

    def export_report(self, report: Record, format: str = "html") -> Iterator[bytes]:
        return self.api.download(f"reports/{report['id']}/export/", type=format)

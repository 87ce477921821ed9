"""Rankers and rankings. `on` names a version on a corpus, as `CORPUS:SYSTEM`."""

from collections.abc import Iterator
from typing import Any

from evalhub_client.api import Record
from evalhub_client.operations.judging import REVIEW_REJECTED
from evalhub_client.operations.ranking import RULE, TRAIN
from evalhub_client.options import given
from evalhub_client.session import Session


class Ranking(Session):
    def train(self, name: str, **recipe: Any) -> Record:
        owner = {"project": self.find()["project"]}
        self.wait([self.api.post("rankers/", given(TRAIN, {"name": name, **recipe}) | owner)])
        return self.ranker(name)

    def retrain(self, name: str) -> Record:
        """The new version, which takes over only if it is better."""
        ranker = self.ranker(name)
        self.wait([self.api.post(f"rankers/{ranker['id']}/retrain/")])
        versions = self.api.rows("rankers/", project=ranker["project"], name=ranker["name"])
        return max(versions, key=lambda one: one["version"])

    def ranker(self, name: str) -> Record:
        """`NAME@VERSION`, or the version of a bare `NAME` that is in use."""
        return self.api.get(f"rankers/{self.find(ranker=name)['ranker']}/")

    def rankers(self) -> list[Record]:
        return list(self.api.rows("rankers/", project=self.find()["project"]))

    def evaluate(self, ranker: str, on: str, fetch: bool = False) -> Record:
        """With `fetch`, engines are asked for the inputs that are missing."""
        return self._evaluated(self._subject(ranker, on, fetch))

    def rank(
        self,
        ranker: str,
        on: str,
        fetch: bool = False,
        calibrate_on: str | None = None,
        **rule: Any,
    ) -> Record:
        """The ranking, whose documents `ranked` gives."""
        rule = given(RULE, rule)
        if calibrate_on:
            rule["evaluation"] = self.evaluate(ranker, calibrate_on, fetch)["id"]
        queued = self.api.post(
            "rankings/", self._subject(ranker, on, fetch) | rule, repeatable=True
        )
        self.wait(queued["jobs"])
        if used := queued["ranking"]["rule"].get("evaluation"):  # a promise needs a current one
            for one in self.api.rows("evaluations/", ranker=queued["ranking"]["ranker"]):
                if one["id"] == used and one["stale"]:
                    self._evaluated({"ranker": one["ranker"], "submission": one["submission"]})
        return self.api.get(f"rankings/{queued['ranking']['id']}/")

    def ranked(
        self, ranking: Record, why: bool = False, limit: int | None = None
    ) -> Iterator[Record]:
        """Best first. `why` adds what moved each prediction most."""
        return self.api.records(f"rankings/{ranking['id']}/export-documents/", why=why, limit=limit)

    def export_ranking(
        self, ranking: Record, format: str = "jsonl", part: str | None = None
    ) -> Iterator[bytes]:
        return self.api.download(f"rankings/{ranking['id']}/export/", type=format, part=part)

    def review_rejected(self, ranking: Record, name: str, **design: Any) -> Record:
        """Drafts a campaign on what the ranking rejects."""
        design = given(REVIEW_REJECTED, {"name": name, **design})
        return self.api.post(f"rankings/{ranking['id']}/review/", design)

    def _subject(self, ranker: str, on: str, fetch: bool) -> dict[str, int]:
        found = self.find(ranker=ranker, output=on)
        if fetch:
            path = f"rankers/{found['ranker']}/fetch-inputs/"
            self.wait(self.api.post(path, {"submission": found["output"]}))
        return {"ranker": found["ranker"], "submission": found["output"]}

    def _evaluated(self, subject: dict[str, int]) -> Record:
        self.wait([self.api.post("evaluations/", subject, repeatable=True)])
        listed = next(self.api.rows("evaluations/", **subject))
        return self.api.get(f"evaluations/{listed['id']}/")

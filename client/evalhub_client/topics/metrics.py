"""Setting metrics up, and choosing those of a corpus."""

from collections.abc import Sequence
from typing import Any

from evalhub_client.api import Record
from evalhub_client.operations import metrics as declared
from evalhub_client.options import given
from evalhub_client.session import Session


class Metrics(Session):
    def metrics(self) -> list[Record]:
        """The project's, each with the names of the `corpora` that it is enabled on."""
        project = self.find()["project"]
        names = {one["id"]: one["name"] for one in self.api.rows("corpora/", project=project)}
        return [
            metric | {"corpora": [names[corpus] for corpus in metric["corpora"]]}
            for metric in self.api.rows("project-metrics/", project=project)
        ]

    def add_metric(
        self, name: str, kind: str, corpora: Sequence[str] = (), **options: Any
    ) -> Record:
        """It is enabled on the `corpora`, and scores their versions."""
        values = given(declared.ADD_METRIC, {"name": name, "kind": kind, **options})
        corpora = [corpora] if isinstance(corpora, str) else corpora
        found = [self.find(corpus=corpus) for corpus in corpora]
        values["project"] = (found[0] if found else self.find())["project"]
        values["corpora"] = [one["corpus"] for one in found]
        added = self.api.post("project-metrics/", values, repeatable=True)
        self.wait(added.pop("jobs"))
        return added | {"corpora": list(corpora)}

    def enable_metric(self, name: str, *corpora: str) -> None:
        self._switch("enable", name, corpora)

    def disable_metric(self, name: str, *corpora: str) -> None:
        """Its scores are hidden, and kept."""
        self._switch("disable", name, corpora)

    def _switch(self, action: str, name: str, corpora: Sequence[str]) -> None:
        found = [self.find(corpus=corpus, project_metric=name) for corpus in corpora]
        jobs = []
        for one in found:
            path = f"project-metrics/{one['project_metric']}/{action}/"
            jobs += self.api.post(path, {"corpora": [one["corpus"]]}, repeatable=True)
        self.wait(jobs)

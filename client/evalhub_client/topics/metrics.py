"""Setting metrics up, and choosing those of a corpus."""

from collections.abc import Sequence
from typing import Any

from evalhub_client.api import Record
from evalhub_client.operations import metrics as declared
from evalhub_client.options import given
from evalhub_client.topics.results import Results


class Metrics(Results):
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
        values["project"], values["corpora"] = self._project_of(corpora)
        added = self.api.post("project-metrics/", values, repeatable=True)
        self.wait(added.pop("jobs"))
        return added | {"corpora": [corpora] if isinstance(corpora, str) else list(corpora)}

    def fit_metric(self, name: str, on: Sequence[str], label: str, **options: Any) -> Record:
        """Learns one from those corpora's metrics and their judges' `label`, and scores them."""
        project, corpora = self._project_of(on)
        values = given(
            declared.FIT_METRIC, {"name": name, "on": corpora, "label": label, **options}
        )
        for corpus in corpora:
            self._catch_up(corpus)
        self.wait([self.api.post("fits/", values | {"project": project}, repeatable=True)])
        fitted = next(self.api.rows("project-metrics/", project=project, name=name.strip().lower()))
        for corpus in fitted["corpora"]:
            self._await_scoring(f"corpora/{corpus}/")
        return {"name": fitted["name"], **fitted["fit"]}

    def primary_measures(self, *corpora: str) -> list[Record]:
        """What each of the corpora, by default all, goes by, and why."""
        found = self.api.get("primary-measures/", project=self._project_of(corpora)[0])
        return _of_corpora(found, corpora)

    def choose_primary(self, measure: str, *corpora: str) -> list[Record]:
        """For the corpora or, with none, for the project. `auto` takes a choice back."""
        project, numbers = self._project_of(corpora)
        values = {"project": project, "measure": measure, "corpora": numbers}
        return _of_corpora(self.api.post("primary-measures/", values, repeatable=True), corpora)

    def _project_of(self, corpora: Sequence[str]) -> tuple[int, list[int]]:
        """Its id, and theirs."""
        names = [corpora] if isinstance(corpora, str) else corpora
        found = [self.find(corpus=name) for name in names]
        return (found[0] if found else self.find())["project"], [one["corpus"] for one in found]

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


def _of_corpora(measures: list[Record], corpora: Sequence[str]) -> list[Record]:
    return [one for one in measures if not corpora or one["corpus"] in corpora]

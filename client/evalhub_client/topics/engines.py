"""Engines, schedules and jobs."""

from itertools import islice
from typing import Any

from evalhub_client.api import Record
from evalhub_client.errors import Refused
from evalhub_client.operations.engines import RUN, SETTINGS
from evalhub_client.options import given
from evalhub_client.session import pauses
from evalhub_client.topics.results import Results


class Engines(Results):
    def set_engine(self, system: str, key: str = "", **settings: Any) -> Record:
        """Gives a system an engine, or changes it. No `key` keeps the stored one."""
        settings = given(SETTINGS, settings)
        if key := key.strip():
            settings["key"] = key
        with self._project_made_if_new() as project:
            for engine in self.api.rows("engines/", system__project=project):
                if engine["system"] == system:
                    return self.api.patch(f"engines/{engine['id']}/", settings)
            return self.api.post("engines/", {"project": project, "system": system, **settings})

    def engines(self) -> list[Record]:
        return list(self.api.rows("engines/", system__project=self.find()["project"]))

    def test_engine(self, system: str, corpus: str | None = None) -> str:
        """Translates a corpus's first segments, and stores nothing."""
        found = self.find(corpus=corpus, engine=system)
        chosen = {"corpus": found["corpus"]} if corpus else {}
        job = self.api.post(f"engines/{found['engine']}/test/", chosen)
        return self._wait_or_cancel(job)["reason"]

    def translate(
        self, corpus: str, system: str, back: str | None = None, **options: Any
    ) -> Record:
        """Has the system's engine translate the corpus, or the version `back` into the source's
        language."""
        found = self.find(corpus=corpus, engine=system, submission=back)
        run = given(RUN, options)
        path = f"engines/{found['engine']}/"
        if back:
            job = self.api.post(f"{path}translate-back/", run | {"submission": found["submission"]})
        else:
            job = self.api.post(f"{path}translate/", run | {"corpus": found["corpus"]})
        outcome = self._wait_or_cancel(job)["reason"]
        self.wait()
        self._await_scoring(f"corpora/{found['corpus']}/")
        submission = self.find(corpus=corpus, submission=back or system)["submission"]
        return {"version": self.api.get(f"submissions/{submission}/")["name"], "outcome": outcome}

    def run_schedule(self, name: str) -> Record:
        """The run once it has ended, with any `problems`."""
        run = self.api.post(f"schedules/{self.find(schedule=name)['schedule']}/run/")
        for pause in pauses():
            self.wait(strict=False)
            if run["finished"]:
                break
            self.api.transport.await_run(run["id"], pause)
            run = self.api.get(f"runs/{run['id']}/")
        return run

    def jobs(self, state: str | None = None, last: int = 20) -> list[Record]:
        """Every unfinished job, then the `last` others. Without a project, of all."""
        project = self.find()["project"] if self.project else None
        unfinished = self.api.rows("jobs/", project=project, state=state, unfinished=True)
        ended = self.api.rows("jobs/", project=project, state=state, unfinished=False)
        return [*unfinished, *islice(ended, last)]

    def cancel_job(self, number: int) -> Record:
        return self.api.post(f"{self._job_path(number)}cancel/", repeatable=True)

    def retry_job(self, number: int) -> Record:
        [job] = self.wait([self.api.post(f"{self._job_path(number)}retry/")])
        return job

    def _job_path(self, number: int) -> str:
        project = self.find()["project"] if self.project else None
        if not self.api.get("jobs/", id=number, project=project)["count"]:
            place = f" in {self.project}" if self.project else ""
            raise Refused(f"There is no job {number}{place}.", 404)
        return f"jobs/{number}/"

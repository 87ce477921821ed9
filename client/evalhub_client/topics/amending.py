"""Listing, correcting and deleting."""

from collections.abc import Sequence
from typing import Any

from evalhub_client.api import Record
from evalhub_client.errors import Refused
from evalhub_client.operations import amending as declared
from evalhub_client.options import given
from evalhub_client.topics.results import Results

PATHS = {
    "project": "projects",
    "corpus": "corpora",
    "system": "systems",
    "version": "versions",
    "submission": "submissions",
    "reference": "references",
    "metric": "imported-metrics",
    "project_metric": "project-metrics",
    "campaign": "campaigns",
    "import": "judgment-imports",
    "ranker": "rankers",
}
_IN_FULL = ("version", "submission", "ranker")


class Amending(Results):
    def projects(self) -> list[Record]:
        return list(self.api.rows("projects/"))

    def corpora(self) -> list[Record]:
        return list(self.api.rows("corpora/", project=self.find()["project"]))

    def systems(self) -> list[Record]:
        return list(self.api.rows("systems/", project=self.find()["project"]))

    def versions(self, corpus: str | None = None) -> list[Record]:
        """Oldest first: the project's, or those that have translated the corpus."""
        found = self.find(corpus=corpus)
        query = {"system__project": found["project"], "submissions__corpus": found.get("corpus")}
        return list(self.api.rows("versions/", **query))

    def campaigns(self, corpus: str) -> list[Record]:
        return list(self.api.rows("campaigns/", corpus=self.find(corpus=corpus)["corpus"]))

    def rename_project(self, name: str) -> Record:
        renamed = self._edit(self._path_of("project"), {"name": name})
        self.project = name
        return renamed

    def edit_corpus(self, corpus: str, /, glossary_of: str | None = None, **changes: Any) -> Record:
        """The corpus, with the fields that `changed`."""
        found = self.find(corpus=corpus, submission=glossary_of)
        edited = self._edit(f"corpora/{found['corpus']}/", given(declared.EDIT_CORPUS, changes))
        if glossary_of:
            self.wait(self.api.post(f"submissions/{found['submission']}/set-terms/"))
            edited["changed"].append("glossary")
        if {"source_language", "target_language"} & set(edited["changed"]):
            self._catch_up(found["corpus"])
        return edited

    def exclude(
        self, corpus: str, exclude: Sequence[int | str] = (), include: Sequence[int | str] = ()
    ) -> Record:
        """Keeps segments out of scores, or takes them back. Each is a number, or text as `5-7`."""
        changes = {"exclude": list(exclude), "include": list(include)}
        reply = self.api.post(f"{self._corpus_path(corpus)}exclusions/", changes, repeatable=True)
        self.wait(reply.pop("jobs"))
        return reply

    def edit_system(self, system: str, /, **changes: Any) -> Record:
        return self._edit(self._path_of("system", system), given(declared.EDIT_SYSTEM, changes))

    def edit_version(
        self, version: str, /, after: str | None = None, first: bool = False, **changes: Any
    ) -> Record:
        """`after` is another label of its system. New `metadata` is added to the old."""
        path = self._path_of("version", version)
        changes = given(declared.EDIT_VERSION, changes)
        if "metadata" in changes:
            changes["metadata"] = self.api.get(path)["metadata"] | changes["metadata"]
        system = version.partition("@")[0]
        if after:
            label = after.removeprefix(f"{system}@")
            changes["after"] = self.find(version=f"{system}@{label}")["version"]
        elif first:
            changes["after"] = None
        edited = self._edit(path, changes)
        edited["changed"] = [name for name in edited["changed"] if name != "name"]
        order = [one["label"] for one in self.api.rows("versions/", system=edited["system"])]
        return edited | {"order": order}

    def edit_metric(
        self,
        corpus: str,
        metric: str,
        lower_is_better: bool | None = None,
        reads_reference: bool | None = None,
    ) -> Record:
        """Of an imported one."""
        changes = {}
        if lower_is_better is not None:
            changes["higher_is_better"] = not lower_is_better
        if reads_reference is not None:
            changes["reads_reference"] = reads_reference
        edited = self._edit(self._path_of("metric", metric, corpus), changes)
        self._await_scoring(self._corpus_path(corpus))
        return edited

    def _edit(self, path: str, changes: Record) -> Record:
        before = self.api.get(path)
        after = self.api.patch(path, changes)
        return after | {"changed": [name for name in after if after[name] != before[name]]}

    def deletion(self, what: str, name: str | None = None, corpus: str | None = None) -> Record:
        """What would go with it. `what` is a key of `PATHS`, and `delete` takes the answer."""
        if what in _IN_FULL and "@" not in (name or ""):  # or a second run would delete another
            raise Refused(f"Name the version in full, as {name}@LABEL.")
        path = self._path_of(what, name, corpus)
        found = self.api.get(f"{path}deletion/")
        if found["refusal"]:
            raise Refused(found["refusal"])
        return found | {"path": path}

    def delete(self, deletion: Record) -> None:
        """It is refused if more or less would go than was listed."""
        with self.observer.busy("Deleting"):
            self.api.delete(deletion["path"], key=deletion["key"])
        self.wait()

    def _path_of(self, what: str, name: str | None = None, corpus: str | None = None) -> str:
        if what not in PATHS:
            raise Refused(f"Choose one of: {', '.join(PATHS)}.")
        names = {"corpus": corpus} if what == "project" else {"corpus": corpus, what: name}
        return f"{PATHS[what]}/{self.find(**names)[what]}/"

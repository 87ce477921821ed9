"""Rankers hold names as text, so that a bare system means its newest version. They follow a
new name."""

from dataclasses import dataclass
from typing import Any

from evalhub.core.changes import project_of
from evalhub.corpora.models import Corpus
from evalhub.rankers.models import BackTranslation, Ranker
from evalhub.rankers.recipes import ALL
from evalhub.systems.models import System, Version


@dataclass
class _Renaming:
    old: str
    new: str
    of_corpus: bool

    def corpus(self, name: str) -> str:
        return self.new if self.of_corpus and name == self.old else name

    def version(self, name: Any) -> Any:
        """Of `SYSTEM` or `SYSTEM@VERSION`, if there is one."""
        if self.of_corpus or not name or name == ALL:
            return name
        if name == self.old or name.startswith(f"{self.old}@"):
            return self.new + name.removeprefix(self.old)
        return name

    def output(self, name: str, corpora: list[str]) -> str:
        """Of `CORPUS:SYSTEM`, where either may hold a colon."""
        corpus = max((one for one in corpora if name.startswith(f"{one}:")), key=len)
        return f"{self.corpus(corpus)}:{self.version(name.removeprefix(f'{corpus}:'))}"


def follow_rename(row: object, old_name: str) -> None:
    if not isinstance(row, Corpus | System | Version):
        return
    project = project_of(row)
    for ranker in project.rankers.select_for_update(no_key=True):
        _follow(ranker, _Renaming(old_name, str(row), isinstance(row, Corpus)))
    if isinstance(row, System):
        made = BackTranslation.objects.filter(submission__corpus__project=project, system=old_name)
        made.update(system=row.name)


def _follow(ranker: Ranker, renamed: _Renaming) -> None:
    recipe = ranker.recipe
    corpora = [one["corpus"] for one in ranker.trained_on]
    recipe["on"] = [renamed.output(name, corpora) for name in recipe["on"]]
    recipe["pseudo_references"] = list(map(renamed.version, recipe["pseudo_references"]))
    recipe["training_data"] = list(map(renamed.corpus, recipe["training_data"]))
    for one in ranker.trained_on:
        one["corpus"] = renamed.corpus(one["corpus"])
        if one["version"]:
            one["version"] = renamed.version(one["version"])
            one["pseudo_references"] = sorted(map(renamed.version, one["pseudo_references"]))
            one["back_translator"] = renamed.version(one["back_translator"])
    ranker.save(update_fields=["recipe", "trained_on"])

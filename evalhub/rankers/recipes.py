"""What a ranker is trained on, as it was asked for. Names are looked up each time it is used."""

from dataclasses import dataclass, field

from evalhub.accounts.models import Project
from evalhub.core.validation import named
from evalhub.systems.models import Submission
from evalhub.systems.services import find_submission
from scoring import InputError

ALL = "all"


@dataclass(frozen=True)
class Recipe:
    on: list[str]
    """Each is `CORPUS:SYSTEM`."""
    label: str = "bleu"
    level: str = "document"
    method: str = "auto"
    pseudo_references: list[str] = field(default_factory=list)
    training_data: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    time_constrained: bool = False
    """Leaves the back-translation out, which would double the time spent translating."""
    source_model: str = ""
    target_model: str = ""

    def submissions(self, project: Project) -> list[Submission]:
        return list(dict.fromkeys(find_output(project, name) for name in self.on))


def find_output(project: Project, name: str) -> Submission:
    """Of `CORPUS:SYSTEM` or `CORPUS:SYSTEM@VERSION`. Either name may hold a colon of its own."""
    if ":" not in name:
        raise InputError(f"Write CORPUS:SYSTEM, such as emails:engine, and not {name!r}.")
    prefixes = [name[:at] for at, character in enumerate(name[:500]) if character == ":"]
    corpus = project.corpora.filter(name__in=prefixes).last()
    corpus = corpus or named(project.corpora.all(), prefixes[0])
    return find_submission(corpus, name[len(corpus.name) + 1 :])

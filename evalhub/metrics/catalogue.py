"""Which metrics a project has, which of them a corpus has, and the `Metric` of each."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import F, FilteredRelation, Q

from evalhub.corpora.models import Corpus
from evalhub.metrics.models import ProjectMetric
from scoring import Batch, Metric, Options, TestSet
from scoring.arrays import Array
from scoring.metrics.declarations import Cost
from scoring.metrics.registry import metric_kinds, set_up


class Entry(NamedTuple):
    row: ProjectMetric
    enabled: bool


class Broken(Metric):
    """Stands in for a plug-in that cannot be made, so that only its own scoring fails."""

    description = "Its plug-in fails as it starts. The scoring job has the reason."

    def __init__(self, name: str, error: Exception) -> None:
        super().__init__()
        self.name = self.label = name
        self.error = error

    def check(self, testset: TestSet) -> None:
        raise self.error

    def statistics(self, batch: Batch) -> Array:
        raise self.error

    def score(self, totals: Array) -> Array:
        raise self.error


def entries_for(corpus: Corpus) -> list[Entry]:
    """All of the project's metrics. Default ones need not be stored, so this only reads."""
    here = FilteredRelation("choices", condition=Q(choices__corpus=corpus.pk))
    rows = ProjectMetric.objects.filter(project=corpus.project_id)
    stored = list(rows.annotate(here=here, choice=F("here__enabled")))
    choices = {row.name: row.choice for row in stored}
    return [
        Entry(row, is_enabled(row, choices.get(row.name)))
        for row in sorted(stored + _unstored_defaults(corpus.project_id, stored), key=_place)
    ]


def is_enabled(row: ProjectMetric, choice: bool | None) -> bool:
    if choice is not None:
        return choice
    # Asked each time, since a plug-in's next release may have a cost.
    return row.is_default and row.kind in _default_kinds()


def store_defaults(projects: Iterable[int]) -> None:
    """Give default metrics their rows, for whatever needs their ids or must avoid their names."""
    stored: dict[int, list[ProjectMetric]] = {project: [] for project in projects}
    for row in ProjectMetric.objects.filter(project__in=stored):
        stored[row.project_id].append(row)
    new = [row for project, rows in stored.items() for row in _unstored_defaults(project, rows)]
    ProjectMetric.objects.bulk_create(new, ignore_conflicts=True)


def create(row: ProjectMetric, options: Options | None = None) -> Metric | None:
    """None if EvalHub cannot compute it."""
    if row.metric_class is None:
        return None
    try:
        return set_up(row.metric_class, row.name, row.settings, options or Options())
    except Exception as error:
        return Broken(row.name, error)


def _default_kinds() -> list[str]:
    return [
        name
        for name, kind in metric_kinds().items()
        if kind.cost == Cost.FREE and not any(one.required for one in kind.accepts.values())
    ]


def _unstored_defaults(project: int, stored: Sequence[ProjectMetric]) -> list[ProjectMetric]:
    names = {row.name for row in stored}
    kinds = {row.kind for row in stored if row.is_default}
    return [
        ProjectMetric(project_id=project, name=_free_name(kind, names), kind=kind, is_default=True)
        for kind in _default_kinds()
        if kind not in kinds
    ]


def _free_name(name: str, taken: set[str]) -> str:
    """A plug-in may be installed after scores were imported under its name."""
    while name in taken:
        name += "-plugin"
    return name


def _place(row: ProjectMetric) -> tuple[int, int]:
    """Default ones in the order of their kinds, then the others as they were added."""
    if row.is_default and row.metric_class:
        return 0, list(metric_kinds()).index(row.kind)
    return 1, row.pk

"""Takes an imported metric away from a corpus, with its scores."""

from collections.abc import Iterator

from django.db.models import QuerySet

from evalhub.core.deleting import Deletion, Rows, cascade_from
from evalhub.metrics.models import IMPORTED, Choice, PrimaryChoice, ProjectMetric
from evalhub.scores.imported import fitted_from
from evalhub.scores.models import ImportedMetric, Score


def effects_of_losing(project: int, name: str) -> Iterator[str]:
    if PrimaryChoice.objects.filter(project=project, metric__name=name).exists():
        yield f"{name} was chosen as a primary measure. Without it, verdicts go by another."
    for fitted in fitted_from(project, name):
        yield f"The metric {fitted} is made from {name}, and has no scores without it."


class MetricRemoval(Deletion):
    def rows(self, lock: bool) -> Rows:
        return super().rows(lock) | cascade_from(self._scores(), lock)

    def effects(self, going: Rows) -> Iterator[str]:
        return effects_of_losing(self.row.corpus.project_id, self.row.name)

    def delete(self) -> None:
        self._scores().delete()
        super().delete()
        project = self.row.corpus.project_id
        metric = ProjectMetric.objects.filter(project=project, name=self.row.name, kind=IMPORTED)
        list(metric.select_for_update())  # waits for an import into another corpus
        Choice.objects.filter(metric__in=metric, corpus=self.row.corpus_id).delete()
        if not ImportedMetric.objects.filter(corpus__project=project, name=self.row.name).exists():
            metric.delete()

    def _scores(self) -> QuerySet[Score]:
        names = [self.row.name, *fitted_from(self.row.corpus.project_id, self.row.name)]
        return Score.objects.filter(submission__corpus=self.row.corpus_id, metric__in=names)

"""Takes an imported metric away, with its scores."""

from django.db.models import QuerySet

from evalhub.core.deleting import Deletion, Rows, cascade_from
from evalhub.scores.models import Score


class MetricRemoval(Deletion):
    def rows(self, lock: bool) -> Rows:
        return super().rows(lock) | cascade_from(self._scores(), lock)

    def delete(self) -> None:
        self._scores().delete()
        super().delete()

    def _scores(self) -> QuerySet[Score]:
        return Score.objects.filter(submission__corpus=self.row.corpus_id, metric=self.row.name)

"""A new score from an earlier one's statistics and those of the corrected segments."""

import numpy as np
from django.db import transaction

from evalhub.scores.models import Score, Total
from evalhub.scores.statistics import rows_at, unpack, write_patched_blocks
from evalhub.scores.writer import ScoreWriter
from evalhub.systems.inspections import output_of
from scoring import Batch, Metric, TestSet
from scoring.arrays import Array
from scoring.evaluation import batch_statistics


@transaction.atomic
def patch_score(
    earlier: Score, metric: Metric, inputs: str, testset: TestSet, corrected: Array
) -> None:
    """`corrected` are the positions at which the test set differs from the earlier score's."""
    submission = earlier.submission
    ranks = testset.shared(_ranks, lambda: _ranks(testset))[corrected]
    batch = Batch(testset, corrected, output_of(submission))
    before = rows_at([earlier.pk], ranks)[earlier.pk]
    after = np.column_stack([batch_statistics(metric, batch), batch.scored])
    if not np.isfinite(after).all():
        return  # the scoring job knows how to leave a segment out

    writer = ScoreWriter.begin(submission, metric, inputs, testset)
    write_patched_blocks(writer.score, earlier, ranks, after)
    totals = list(earlier.totals.all())
    if np.array_equal(before[:, -1], after[:, -1]) and len(totals) == len(writer.scopes):
        change = (after - before)[:, :-1]
        writer.publish_with([_adjusted(total, writer, corrected, change) for total in totals])
    else:
        writer.publish_with(_summed_again(writer))


def _ranks(testset: TestSet) -> Array:
    """Each segment's place in document order, in which blocks hold them."""
    ranks = np.empty(testset.size, int)
    ranks[np.concatenate(testset.batches)] = np.arange(testset.size)
    return ranks


def _adjusted(total: Total, writer: ScoreWriter, corrected: Array, change: Array) -> Total:
    """The same segments are scored, so each is still in the same resampling unit."""
    domain = total.domain or None
    difference = writer.scopes[domain].totals(change, corrected)
    if difference.any():
        return writer.total(domain, unpack(total.units) + difference)
    total.pk = None
    total.score = writer.score
    return total


def _summed_again(writer: ScoreWriter) -> list[Total]:
    """A segment that gains or loses its only reference moves others into other units."""
    sums: dict[object, Array] = {}
    start = 0
    for positions in writer.testset.batches:
        [rows] = rows_at([writer.score.pk], start + np.arange(len(positions))).values()
        start += len(positions)
        for domain, units in writer.scopes.items():
            sums[domain] = sums.get(domain, 0) + units.totals(rows[:, :-1], positions)
    return [writer.total(domain, sums[domain]) for domain in writer.scopes]

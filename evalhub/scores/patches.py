"""A new score from an earlier one's statistics and those of the corrected segments."""

import numpy as np
from django.db import transaction

from evalhub.scores.models import Score, Total
from evalhub.scores.statistics import pack, rows_at, unpack, write_patched_blocks
from evalhub.scores.writer import ScoreWriter
from evalhub.systems.inspections import output_of
from scoring import Batch, InputError, Metric, TestSet
from scoring.arrays import Array, offsets_of
from scoring.evaluation import batch_statistics
from scoring.stats.resampling import interval
from scoring.stats.units import units_by_scope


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
        raise InputError(f"{metric.label} gave a value that is not a number.")

    writer = ScoreWriter.begin(submission, metric, inputs, testset)
    if np.array_equal(before[:, -1], after[:, -1]):
        write_patched_blocks(writer.score, earlier, ranks, after)
        _adjust_totals(writer, earlier, corrected, (after - before)[:, :-1])
    else:
        _sum_again(writer, earlier, ranks, after)


def _ranks(testset: TestSet) -> Array:
    """Each segment's place in document order, in which blocks hold them."""
    ranks = np.empty(testset.size, int)
    ranks[np.concatenate(testset.batches)] = np.arange(testset.size)
    return ranks


def _adjust_totals(writer: ScoreWriter, earlier: Score, corrected: Array, change: Array) -> None:
    """The same segments are scored, so each is still in the same resampling unit."""
    scopes = units_by_scope(writer.testset)
    totals = list(earlier.totals.all())
    for total in totals:
        total.pk = None
        total.score = writer.score
        difference = scopes[total.domain or None].totals(change, corrected)
        if difference.any():
            sums = unpack(total.units) + difference
            total.units = pack(sums)
            total.value = float(writer.metric.score(sums.sum(axis=0)))
            total.low, total.high = interval(writer.metric, sums) or (None, None)
    Total.objects.bulk_create(totals, batch_size=20)
    writer.score.complete = True
    writer.score.save(update_fields=["complete"])


def _sum_again(writer: ScoreWriter, earlier: Score, ranks: Array, rows: Array) -> None:
    """A segment that gains or loses its only reference moves others into other units."""
    batches = writer.testset.batches
    starts = offsets_of([len(positions) for positions in batches])
    for positions, start, stop in zip(batches, starts, starts[1:], strict=False):
        stored = rows_at([earlier.pk], np.arange(start, stop))[earlier.pk]
        inside = (start <= ranks) & (ranks < stop)
        stored[ranks[inside] - start] = rows[inside]
        writer.add(positions, stored[:, :-1], stored[:, -1])
    writer.publish()

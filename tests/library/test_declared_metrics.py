import numpy as np
import pytest

import scoring


class Ratio(scoring.Metric):
    """Output's length against the source's, with no score for a blank output."""

    name = label = "ratio"
    reads = ("source",)

    def statistics(self, batch):
        pairs = zip(batch.hypotheses.lines, batch.sources.lines, strict=True)
        return np.array([[len(output) or np.nan, len(source)] for output, source in pairs])

    def score(self, totals):
        return totals[..., 0] / np.maximum(totals[..., 1], 1)


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    monkeypatch.setitem(scoring.metric_classes(), "ratio", Ratio)


@pytest.mark.parametrize("references", [[], [["x", ""]]])
def test_a_source_only_metric_scores_segments_that_have_no_reference(references):
    result = scoring.score(["ab", "abcd"], references, "ratio", sources=["a", "b"])
    assert (result.score, result.notes, result.signature) == (3, [], "unicode:nfc")


def test_a_nan_is_a_missing_segment_and_pairs_keep_what_both_have():
    testset = scoring.TestSet([], sources=["a", "b", "c"])
    systems = [["", "xx", "xxxx"], ["xxxxxxxx", "", "xxxx"]]
    results = [one["ratio"] for one in scoring.evaluate(testset, systems, ["ratio"])]
    assert [one.score for one in results] == [3, 6]
    assert np.isnan(results[0].segment_scores()).tolist() == [True, False, False]
    assert [one.units().tolist() for one in scoring.on_shared_segments(results)] == [[[4, 1]]] * 2

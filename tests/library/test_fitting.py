"""A metric that is fitted to judges, and what is claimed for it."""

import numpy as np
import pytest
from scipy.stats import pearsonr

from scoring import InputError
from scoring.fitting import JudgedScores, assess, fit
from scoring.fitting.assessment import held_out


def simulated(seed, documents=30, weights=(1, 1), versions=3, length_effect=0):
    """Three segments a document, and a label that is a weighted sum of two scores, with noise."""
    random = np.random.RandomState(seed)
    segments = np.tile(np.arange(3 * documents), versions)
    scores = random.normal(size=(len(segments), 2))
    lengths = random.randint(10, 200, 3 * documents)[segments]
    labels = scores @ weights + length_effect * lengths + random.normal(size=len(segments))
    owners = np.repeat(np.arange(versions), 3 * documents)
    return JudgedScores(["a", "b"], scores, lengths, labels, segments // 3, segments, owners)


def test_two_useful_metrics_together_beat_either():
    found = assess(simulated(0))
    assert found["is_better"]
    assert found["fitted"]["segment"] == pytest.approx(np.sqrt(2 / 3), abs=0.05)


@pytest.mark.parametrize("documents", [10, 40])
def test_it_seldom_claims_to_beat_a_metric_that_tells_all(documents):
    claims = [assess(simulated(seed, documents, (1, 0)))["is_better"] for seed in range(40)]
    assert np.mean(claims) <= 0.05


def test_length_alone_lifts_a_correlation_but_is_no_claim():
    found = assess(simulated(0, weights=(1, 0), length_effect=0.1))
    assert found["fitted"]["segment"] > found["single"]["a"]["segment"] + 0.5
    assert not found["is_better"]


def test_one_version_cannot_show_that_it_is_better():
    assert assess(simulated(0, versions=1))["is_better"] is None


def test_a_documents_labels_never_reach_its_own_predictions():
    judged = simulated(0)
    inside = judged.documents == 4
    changed = judged._replace(labels=np.where(inside, 50, judged.labels))
    assert held_out(changed)[inside] == pytest.approx(held_out(judged)[inside])


def test_a_single_metrics_correlation_equals_scipys():
    judged = simulated(1)
    wanted = pearsonr(judged.scores[:, 1], judged.labels).statistic
    assert assess(judged)["single"]["b"]["segment"] == pytest.approx(wanted)


def test_predictions_stay_within_the_judges_scores_and_keep_gaps():
    judged = simulated(0)
    extreme, gap = fit(judged).predict(np.array([[1e6, 1e6], [np.nan, 0]]), np.array([1e6, 20]))
    assert extreme <= judged.labels.max()
    assert np.isnan(gap)


def test_too_few_documents_are_refused():
    with pytest.raises(InputError, match="There are 81, from 9"):
        assess(simulated(0, documents=9))

"""Bradley and Terry's model, against scikit-learn and by simulation."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from scoring.stats.preferences import League, leagues_of
from scoring.stats.resampling import intervals

CHAIN = np.array([[0, 1], [1, 2], [2, 3], [0, 2]])


def contests(random, pairs, strengths, units, each=5):
    """Statistics by unit. Each unit suits some systems more than others."""
    moods = strengths + random.normal(0, 0.3, (units, len(strengths)))
    wins = random.binomial(each, expit(moods[:, pairs[:, 0]] - moods[:, pairs[:, 1]]))
    return np.stack([100.0 * wins, np.full(wins.shape, each)], axis=-1).reshape(units, -1)


def test_expected_points_are_those_of_a_logistic_regression():
    totals = contests(np.random.default_rng(0), CHAIN, np.array([1, 0.5, 0, -1]), 20).sum(axis=0)
    wins, design = totals[::2] / 100, np.eye(4)[CHAIN[:, 0]] - np.eye(4)[CHAIN[:, 1]]
    model = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-10)
    model.fit([*design, *design], [1] * 4 + [0] * 4, np.r_[wins, totals[1::2] - wins])
    theirs = 100 * expit(model.coef_[0][:, None] - model.coef_[0])
    assert League(CHAIN).expected(totals) == pytest.approx(theirs, abs=1e-3)


def test_where_all_have_met_equally_often_a_score_is_the_plain_mean():
    league = League(np.array([[0, 1], [0, 2], [1, 2]]))
    scores = league.scores(np.array([700, 10, 200, 10, 550, 10]))
    assert scores.tolist() == pytest.approx([45, 42.5, 62.5])


def test_a_system_that_never_lost_scores_100():
    assert League(np.array([[0, 1]])).scores(np.array([6000, 60])).tolist() == [100, 0]


def test_only_contests_connect_systems():
    assert leagues_of(np.array([[7, 8], [1, 2], [3, 4], [2, 3]])) == [[1, 2, 3, 4], [7, 8]]


def test_beating_the_same_weak_system_does_not_order_two_others():
    units = np.array([[100, 1, 100, 1]] * 30 + [[100, 1, 0, 0]] * 200)
    assert League(np.array([[0, 2], [1, 2]])).clusters(units) == [1, 1, 2]


@pytest.mark.parametrize("units", [6, 12, 40])
@pytest.mark.parametrize("systems", [2, 4])
def test_equal_systems_seldom_fall_into_clusters(systems, units):
    random, pairs = np.random.default_rng(units), np.array([*combinations(range(systems), 2)])
    trials = (contests(random, pairs, np.zeros(systems), units) for _ in range(500))
    assert np.mean([max(League(pairs).clusters(one)) > 1 for one in trials]) <= 0.07


@pytest.mark.parametrize("units", [6, 40])
def test_intervals_cover_the_truth(units):
    random, league = np.random.default_rng(units), League(CHAIN)
    trials = (contests(random, CHAIN, np.zeros(4), units) for _ in range(150))
    spans = [span for one in trials for span in intervals(league.scores, one, resamples=400)]
    assert 0.91 <= np.mean([low <= 50 <= high for low, high in spans]) <= 0.99

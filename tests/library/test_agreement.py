import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.stats.agreement import (
    JudgeScales,
    Rated,
    agreement_with_others,
    krippendorff_alpha,
    weighted_kappa,
)

ratings = st.dictionaries(
    st.tuples(st.integers(0, 3), st.integers(0, 8)), st.integers(1, 5), min_size=4
)


def in_parts(items, judges, values):
    return [Rated(*(x[items % 3 == part] for x in (items, judges, values))) for part in range(3)]


@pytest.mark.parametrize("level", ["interval", "ordinal", "nominal"])
@given(ratings)
def test_alpha_is_the_krippendorff_packages_with_missing_ratings(level, given):
    (judges, items), values = np.array(list(given)).T, np.array(list(given.values()), float)
    table = np.full((4, 9), np.nan)
    table[judges, items] = values
    ours = krippendorff_alpha(in_parts(items, judges, values))[level]
    pairable = np.bincount(items)[items] > 1
    if len(set(values[pairable])) < 2:
        assert ours is None
    else:
        assert ours == pytest.approx(
            krippendorff.alpha(table, level_of_measurement=level), abs=1e-9
        )


def test_kappa_of_two_judges_follows_from_their_confusion_matrix():
    random = np.random.default_rng(0)
    first = random.integers(5, size=200)
    second = (first + random.integers(-1, 3, size=200)).clip(0, 4)
    seen = np.histogram2d(first, second, 5, [[0, 5]] * 2)[0]
    weights, chance = (
        np.subtract.outer(range(5), range(5)) ** 2,
        np.outer(seen.sum(1), seen.sum(0)) / 200,
    )
    ours = weighted_kappa(
        in_parts(np.tile(range(200), 2), np.repeat([7, 3], 200), np.r_[first, second] * 1.0)
    )
    assert ours == pytest.approx(1 - (weights * seen).sum() / (weights * chance).sum())


def test_a_judge_is_correlated_with_the_mean_of_the_others_unless_they_never_vary():
    table = np.random.default_rng(0).integers(100, size=(4, 50)) / 10
    table[3] = 0.1
    judges, items = np.indices(table.shape).reshape(2, -1)
    others = (table.sum(axis=0) - table) / 3
    assert agreement_with_others(in_parts(items, judges, table.ravel())) == pytest.approx(
        {judge: np.corrcoef(table[judge], others[judge])[0, 1] for judge in range(3)}
    )


def test_a_judge_who_never_varies_has_z_0():
    whole = Rated(np.arange(6), np.repeat([1, 2], 3), np.array([0.1, 0.1, 0.1, 1, 2, 3]))
    assert JudgeScales(in_parts(*whole)).z_scores(whole).tolist() == [0, 0, 0, -1, 0, 1]

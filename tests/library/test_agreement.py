import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.stats.agreement import krippendorff_alpha, weighted_kappa, z_scores

ratings = st.dictionaries(
    st.tuples(st.integers(0, 3), st.integers(0, 8)), st.integers(1, 5), min_size=4
)


@pytest.mark.parametrize("level", ["interval", "ordinal", "nominal"])
@given(ratings)
def test_alpha_is_the_krippendorff_packages_with_missing_ratings(level, given):
    (judges, items), values = np.array(list(given)).T, np.array(list(given.values()), float)
    table = np.full((4, 9), np.nan)
    table[judges, items] = values
    ours, pairable = krippendorff_alpha(items, values, level), np.bincount(items)[items] > 1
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
        np.tile(range(200), 2), np.repeat([7, 3], 200), np.r_[first, second] * 1.0
    )
    assert ours == pytest.approx(1 - (weights * seen).sum() / (weights * chance).sum())


def test_a_judge_who_never_varies_has_z_0():
    assert z_scores(np.array([1, 1, 1, 2, 2, 2]), np.array([0.1, 0.1, 0.1, 1, 2, 3])).tolist() == [
        0,
        0,
        0,
        -1,
        0,
        1,
    ]

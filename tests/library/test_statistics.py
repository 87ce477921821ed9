"""Intervals and tests, checked by simulation."""

import numpy as np
import pytest
from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest
from scipy.stats import permutation_test

import scoring
from benchmarks.levels import EFFECT, equal_on_documents, false_alarms
from evalhub.scores.verdicts import change_of
from scoring import paired_bootstrap, paired_randomisation, rank_clusters
from scoring.metrics.ter import Ter
from scoring.stats.resampling import interval
from tests.support import lines_of

TESTS = [paired_bootstrap, paired_randomisation]
TRIALS = 1000


def equal_systems(random, systems, units):
    """Edits and lengths of systems whose true TER is 40, on documents of uneven size and ease."""
    lengths, difficulty = random.integers(30, 300, units), random.beta(8, 12, units)
    rates = (difficulty + random.normal(0, 0.04, (systems, units))).clip(0, 1)
    return [
        np.column_stack([edits, lengths]).astype(float) for edits in random.binomial(lengths, rates)
    ]


@pytest.mark.parametrize("units", [20, 200])
@pytest.mark.parametrize("test", TESTS)
def test_with_no_true_difference_a_test_fires_about_one_time_in_twenty(test, units):
    random = np.random.default_rng(units)
    fired = [test(Ter(), *equal_systems(random, 2, units)) < 0.05 for _ in range(TRIALS)]
    assert 0.03 <= np.mean(fired) <= 0.07


@pytest.mark.parametrize("units", [20, 200])
def test_intervals_cover_the_truth_nineteen_times_in_twenty(units):
    random = np.random.default_rng(units)
    spans = [interval(Ter(), *equal_systems(random, 1, units)) for _ in range(TRIALS)]
    assert 0.93 <= np.mean([low <= 40 <= high for low, high in spans]) <= 0.97


@pytest.mark.parametrize("documents", range(2, 41))
def test_no_claim_beyond_the_documents_is_false_more_often_than_the_level(documents):
    random, alarms = np.random.default_rng(documents), []
    for _ in range(TRIALS):
        units, systems = equal_on_documents(random, documents, EFFECT)
        if units.few_documents:
            assert units.few_documents == documents < 6
            # The claim is then about these documents, on which the systems must be equal.
            _, systems = equal_on_documents(random, documents, effect=0)
        alarms.append(false_alarms(systems))
    assert np.mean(alarms, axis=0).max() <= 0.075  # the level, and 3.6 standard errors


@pytest.mark.parametrize("documents", [6, 7, 9])
def test_the_p_value_of_few_documents_is_scipys_exact_one(documents):
    old, new = equal_systems(np.random.default_rng(documents), 2, documents)
    edits = old[:, 0], new[:, 0]
    exact = permutation_test(edits, lambda a, b: (a - b).sum(), permutation_type="samples")
    assert paired_randomisation(Ter(), old, new) == pytest.approx(exact.pvalue)


def test_six_documents_that_all_improve_are_significant_and_split_the_clusters():
    old = np.array([[5.0, 10.0]] * 6)
    assert paired_randomisation(Ter(), old, old - [4, 0]) == 2 / 64
    assert rank_clusters(Ter(), [old, old - [4, 0]]) == [2, 1]


@pytest.mark.parametrize("systems", [2, 3, 10])
def test_equal_systems_seldom_fall_into_clusters(systems):
    random = np.random.default_rng(systems)
    split = [max(rank_clusters(Ter(), equal_systems(random, systems, 40))) > 1 for _ in range(500)]
    assert np.mean(split) <= 0.07


def test_the_gate_fires_on_equal_systems_no_more_often_than_its_level():
    random, fired = np.random.default_rng(5), 0
    for _ in range(TRIALS):
        old, new = equal_systems(random, 2, 25)
        delta = Ter().score(new.sum(axis=0)) - Ter().score(old.sum(axis=0))
        fired += change_of(delta, paired_randomisation(Ter(), old, new), False) == "worse"
    assert 0 < fired / TRIALS <= 0.05


def test_clusters_separate_real_differences_and_put_low_ter_first():
    good, bad, also_good = equal_systems(np.random.default_rng(0), 3, 100)
    bad[:, 0] *= 1.3
    assert rank_clusters(Ter(), [good, bad, also_good, good]) == [1, 2, 1, 1]


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize("metric", scoring.metric_classes())
def test_the_same_output_under_two_names_has_p_1(test, metric):
    output = [f"the cat number {n} sat down" for n in range(50)]
    result = scoring.score(output, [[f"a cat number {n % 7} sat down" for n in range(50)]], metric)
    assert test(result.metric, result.units(), result.units()) == 1


@pytest.mark.parametrize("test", TESTS)
def test_three_improved_segments_are_never_significant(test):
    old = np.array([[5.0, 10.0]] * 3)
    assert test(Ter(), old, old - [4, 0]) > 0.2


def test_one_segment_has_no_interval():
    assert scoring.score(["a b"], [["a c"]], "chrf").interval() is None


@pytest.mark.parametrize(
    ("documents", "resampled", "units", "few"),
    [(None, "segments", 200, 0), (5, "segments", 200, 5), (6, "documents", 6, 0)],
)
def test_six_real_documents_are_resampled_whole(documents, resampled, units, few):
    labels = documents and [number % documents for number in range(200)]
    result = scoring.score(["a b"] * 200, [["a c"] * 200], "chrf", documents=labels)
    assert (result.resampled, len(result.units()), result.few_documents) == (resampled, units, few)


def test_pooling_a_large_corpus_keeps_the_intervals_width():
    wrong = np.random.default_rng(0).random(40_000) < 0.3
    result = scoring.score(["x" if miss else "a" for miss in wrong], [["a"] * len(wrong)], "ter")
    low, high = result.interval()
    assert len(result.units()) == 2000
    assert high - low == pytest.approx(2 * 196 * np.sqrt(0.3 * 0.7 / len(wrong)), rel=0.1)


def test_randomisation_and_intervals_agree_with_sacrebleu_on_real_systems(data):
    folder = data / "wmt21/de-en"
    reference = lines_of(folder / "references/newstest2021.de-en.ref.A.en")
    names = ["Online-A", "Online-B"]
    outputs = [lines_of(folder / f"system-outputs/newstest2021.de-en.hyp.{n}.en") for n in names]
    theirs = PairedTest(
        list(zip(names, outputs, strict=True)), {"bleu": BLEU()}, [reference], "ar", 4000, 1000
    )()[1]["BLEU"][1]
    old, new = (
        r["bleu"] for r in scoring.evaluate(scoring.TestSet([reference]), outputs, ["bleu"])
    )
    p_value = paired_randomisation(new.metric, old.units(), new.units(), 4000)
    assert 0.02 < theirs.p_value == pytest.approx(p_value, abs=0.03)
    assert np.ptp(new.interval()) / 2 == pytest.approx(theirs.ci, rel=0.1)

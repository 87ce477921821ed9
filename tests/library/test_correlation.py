"""Correlations against the paper, WMT20's published results and plain SciPy."""

import csv
import json

import numpy as np
import pytest
from scipy import stats

from benchmarks.comparing import permutation_with_scipy
from evalhub.cli.main import main
from scoring.comparison.stability import growth_across
from scoring.stats import correlation

# Babych, Elliott and Hartley (2004), Tables 1, 2 and 4.
WHITE_PAPER = """system;FLU;ADE;BLEU;P;R;F
1 before;3,15;3,94;0,1874;0,3197;0,3247;0,3222
1 after;3,47;4,077;0,2351;0,3748;0,3851;0,3799
2 before;2,838;3,858;0,1315;0,2573;0,2758;0,2663
2 after;3,157;3,977;0,1701;0,3017;0,3172;0,3093
"""
EMAILS = """system,USL,BLEU,P,R,F
1 before,2.511,0.3257,0.4343,0.3915,0.4118
1 after,3.139,0.3573,0.4656,0.4256,0.4447
2 before,2.35,0.2906,0.3946,0.3792,0.3868
2 after,2.733,0.3260,0.4264,0.4129,0.4196
Human,4.314,0.3239,0.4472,0.4073,0.4263
"""


@pytest.fixture
def correlate(capsys):
    def correlate(path, *human):
        assert (
            main(["correlate", "--table", str(path), "--json", *(f"--human={h}" for h in human)])
            == 0
        )
        return json.loads(capsys.readouterr().out)

    return correlate


def test_the_papers_table_5(correlate, write):
    paper, emails = (
        correlate(write("a.csv", WHITE_PAPER), "FLU", "ADE"),
        correlate(write("b.csv", EMAILS), "USL"),
    )
    rows = paper["correlations"] + emails["correlations"] + emails["with_humans"]
    assert [round(row["pearson"], 6) for row in rows] == [
        *[0.982683, 0.984809, 0.989558, 0.988328],
        *[0.945306, 0.949595, 0.970463, 0.960599],
        *[0.933908, 0.905698, 0.967349, 0.969011],
        *[0.333796, 0.593061, 0.475047, 0.562204],
    ]
    assert emails["recommended"]["USL"]["metric"] is None  # four systems are four points


def test_the_papers_table_3():
    tables = (
        csv.DictReader(t.splitlines(), delimiter=d) for t, d in [(WHITE_PAPER, ";"), (EMAILS, ",")]
    )
    scores = [
        [float(row["BLEU"].replace(",", ".")) for row in pair]
        for pair in zip(*tables, strict=False)
    ]
    assert [round(growth_across(pair), 6) for pair in scores] == [
        0.737994,
        0.519779,
        1.209886,
        0.916520,
    ]


@pytest.mark.parametrize("pair", ["deen", "ende"])
def test_wmt20(correlate, data, pair):
    folder = data / "wmt20-metric-correlations"
    study = correlate(folder / f"DA-newstest2020-{pair}-sys-scores.csv", "HUMAN")

    def published(name):
        return list(
            csv.DictReader(
                (folder / f"DA-{pair}-{name}.csv").read_text().splitlines(), delimiter="\t"
            )
        )

    for name, key, column in [
        ("cor", "correlations", "Kendall"),
        ("cor-excloutl", "without_outliers", "Pearson"),
    ]:
        ours = {row["metric"]: (row[column.lower()], row["n"]) for row in study[key]}
        for row in published(name):
            assert ours[row[""]] == pytest.approx((float(row[column]), int(row["N"])), abs=1e-9)
    ours = {(test["metric"], test["against"]): test["p_value"] for test in study["tests"]}
    theirs = {
        (r[""], m): float(p)
        for r in published("sig")
        for m, p in r.items()
        if m and p not in ("", "0.12")
    }
    assert len(theirs) > 50
    assert {key: p for key, p in ours.items() if p < 0.05} == pytest.approx(theirs, abs=1e-9)


@pytest.fixture
def tables():
    random = np.random.default_rng(0)
    human = random.integers(4, size=(30, 6)).astype(float)
    human[random.random(human.shape) < 0.1] = np.nan
    return [
        np.nan_to_num(human) + random.normal(0, noise, human.shape).round() for noise in (1.2, 1.6)
    ] + [human]


@pytest.mark.parametrize(
    ("name", "oracle"),
    [("pearson", stats.pearsonr), ("spearman", stats.spearmanr), ("kendall", stats.kendalltau)],
)
def test_by_item_is_the_mean_of_scipys(tables, name, oracle):
    pairs = [(m[~np.isnan(h)], h[~np.isnan(h)]) for m, h in zip(tables[0], tables[2], strict=True)]
    expected = np.mean([oracle(m, h).statistic for m, h in pairs if np.ptp(m) and np.ptp(h)])
    assert correlation.by_item(name, tables[0], tables[2]).value == pytest.approx(expected)


def test_the_permutation_test_agrees_with_a_plain_loop(tables):
    assert (
        0.02
        < correlation.permutation_by_item(*tables)
        == pytest.approx(permutation_with_scipy(*tables, 200), abs=0.08)
    )


def test_accuracies_on_a_worked_case():
    metric, human = np.array([[1.0, 1.1, 5, 3]]), np.array([[2.0, 2, 3, 4]])
    assert correlation.pairwise_accuracy(metric, human) == 4 / 6
    assert correlation.tie_calibrated_accuracy(metric, human) == 5 / 6


def test_soft_accuracy_is_1_for_the_judges_themselves_and_low_for_their_opposite():
    human = np.random.default_rng(0).normal([0, 1, 2], size=(50, 3))
    assert correlation.soft_pairwise_accuracy(2 * human, human) == 1
    assert correlation.soft_pairwise_accuracy(-human, human) < 0.01


def test_a_lines_error_is_that_of_leaving_each_system_out():
    x, y = np.array([1.0, 2, 4, 7, 8]), np.array([2.0, 2.5, 4, 4.5, 7])
    misses = [
        y[i] - np.polyval(np.polyfit(np.delete(x, i), np.delete(y, i), 1), x[i]) for i in range(5)
    ]
    assert correlation.fitted_line(x, y).error == pytest.approx(np.sqrt(np.mean(np.square(misses))))

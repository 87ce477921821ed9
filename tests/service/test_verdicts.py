"""Verdicts that a careless method, or a second upload, would get wrong."""

import pytest

from evalhub.comparing.gate import failures
from evalhub.comparing.results import compare
from evalhub.comparing.texts import pair_named
from evalhub.judging.results import judgments
from evalhub.scores import results
from scoring import InputError
from tests.service.conftest import GOOD, POOR, SIZE, make_corpus, prefer, submit
from tests.support import file_of


def in_documents(project, count):
    corpus = make_corpus(project, docs=file_of([f"doc{n % count}" for n in range(SIZE)]))
    submit(corpus, "mt@1", GOOD)
    submit(corpus, "mt@2", POOR)
    return corpus


def test_a_verdict_on_too_few_documents_says_so_wherever_it_is_given(project):
    corpus = in_documents(project, 3)
    comparison = compare(pair_named(corpus, "mt@1", "mt@2"))
    [(_, on_the_leaderboard, _)] = results.verdicts(results.leaderboard(corpus), "chrF")
    assert on_the_leaderboard == comparison["verdict"]
    assert "mt@2 is worse than mt@1 on these 3 documents only (chrF -" in on_the_leaderboard
    assert "on these 3 documents only" in next(failures(comparison, [""]))


def test_a_verdict_on_six_documents_resamples_them(project):
    comparison = compare(pair_named(in_documents(project, 6), "mt@1", "mt@2"))
    assert comparison["metrics"]["chrf"]["p_value"] == 2 / 64
    assert "only" not in comparison["verdict"]


def test_scores_by_another_rule_of_resampling_are_stale(project, monkeypatch):
    corpus = in_documents(project, 6)
    monkeypatch.setattr("scoring.stats.units.RULE", "another")
    assert all(one["scores"]["chrf"]["stale"] for one in results.leaderboard(corpus)["systems"])


@pytest.fixture
def unmet(corpus):
    """x@1 has beaten a weak system, and x@2 has lost to a strong one."""
    for name in ("weak@1", "x@1", "x@2", "strong@1"):
        submit(corpus, name, [f"{line} {name}" for line in GOOD])
    prefer(corpus, "easy", winner="x@1", loser="weak@1")
    prefer(corpus, "hard", winner="strong@1", loser="x@2")
    return corpus


def test_versions_that_met_only_other_opponents_get_no_pairwise_verdict(unmet):
    comparison = compare(pair_named(unmet, "x@1", "x@2"))
    assert comparison["criteria"] == {}
    with pytest.raises(InputError, match="cannot be compared by pairwise"):
        list(failures(comparison, ["pairwise"]))


def test_versions_that_no_comparison_connects_are_in_tables_of_their_own(unmet, pages):
    found = judgments(unmet)["criteria"]["pairwise"]
    assert [(x["league"], x["system"], x["change"]) for x in found["systems"]] == [
        (1, "x", None),
        (1, "weak", None),
        (2, "strong", None),
        (2, "x", None),
    ]
    assert "No comparison connects" in pages.get(f"/admin/corpus/{unmet.pk}/judgments/").text


def test_a_win_head_to_head_is_a_win_whoever_else_was_met(unmet):
    prefer(unmet, "duel", winner="x@2", loser="x@1")
    change = compare(pair_named(unmet, "x@1", "x@2"))["criteria"]["pairwise"]
    assert (change["change"], change["old"], change["new"]) == ("better", 0, 100)
    table = judgments(unmet)["criteria"]["pairwise"]["systems"]
    assert [(f"{x['system']}@{x['version']}", x["cluster"]) for x in table] == [
        ("strong@1", 1),
        ("x@2", 2),
        ("x@1", 3),
        ("weak@1", 4),
    ]


@pytest.mark.parametrize("name", ["pairwise in Update", "PAIRWISE IN UPDATE", "pairwise"])
def test_the_gate_takes_a_campaigns_key_in_any_case_or_its_criterion(corpus, name):
    submit(corpus, "mt@1", GOOD)
    submit(corpus, "mt@2", POOR)
    prefer(corpus, "Update", winner="mt@1", loser="mt@2", changed_only=True)
    assert list(failures(compare(pair_named(corpus, "mt@1", "mt@2")), [name])) == [
        "mt@2 is significantly worse by pairwise in Update."
    ]

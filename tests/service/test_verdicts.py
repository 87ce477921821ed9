"""Verdicts that a careless method, or a second upload, would get wrong."""

import pytest

from evalhub.comparing.gate import failures
from evalhub.comparing.results import compare
from evalhub.comparing.texts import pair_named
from evalhub.core.deleting import Deletion
from evalhub.exchange import imports
from evalhub.exchange.scores import import_scores
from evalhub.judging.analysis.results import judgments
from evalhub.scores import results
from evalhub.scores.services import queue_scoring
from scoring import InputError
from tests.service.conftest import GOOD, POOR, SIZE, make_corpus, prefer, run_jobs, submit
from tests.support import file_of


def in_documents(project, count):
    corpus = make_corpus(project, docs=file_of([f"doc{n % count}" for n in range(SIZE)]))
    submit(corpus, "mt@1", GOOD)
    submit(corpus, "mt@2", POOR)
    return corpus


def test_a_verdict_on_too_few_documents_says_so_wherever_it_is_given(project):
    corpus = in_documents(project, 3)
    comparison = compare(pair_named(corpus, "mt@1", "mt@2"))
    [on_the_leaderboard] = results.leaderboard(corpus)["verdicts"]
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


def errors_of(corpus, *versions, **options):
    """Imports a metric by which each later label has more errors."""
    rows = [f"{name},{n},{name[-1]}" for name in versions for n in range(1, SIZE + 1)]
    import_scores(corpus, "metricx", file_of(["system,segment,score", *rows], "s.csv"), **options)


def change_by_errors(corpus):
    return compare(pair_named(corpus, "mt@1", "mt@2"))["metrics"]["metricx"]["change"]


@pytest.fixture
def three(corpus):
    for label in "123":
        submit(corpus, f"mt@{label}", GOOD)
    errors_of(corpus, "mt@1", "mt@2", lower_is_better=True)
    return corpus


def test_an_imported_metric_keeps_its_direction(three):
    errors_of(three, "mt@3")
    assert change_by_errors(three) == "worse"


def test_an_import_cannot_turn_other_versions_scores_round(three):
    with pytest.raises(InputError, match="mt@1 has metricx scores where lower is better"):
        errors_of(three, "mt@3", lower_is_better=False)


def test_turning_a_metric_round_turns_stored_comparisons_and_clusters(three, api):
    def seen():
        best = results.leaderboard(three, "metricx")["systems"][0]
        return change_by_errors(three), best["version"], best["cluster"]

    assert seen() == ("worse", "1", 1)
    path = f"/api/v1/imported-metrics/{three.imported_metrics.get().pk}/"
    api.patch(path, {"higher_is_better": True}, "application/json")
    assert seen() == ("better", "2", 1)


def terms(corpus):
    entries = results.leaderboard(corpus)["systems"]
    return {x["system"] + x["version"]: x["scores"]["terms"]["score"] for x in entries}


def with_glossary(corpus, name, entry):
    stored = imports.submit(corpus, name, translations=GOOD, glossary=file_of([entry]))
    run_jobs()
    return stored


def test_a_version_with_no_glossary_has_removed_nothing(corpus):
    with_glossary(corpus, "mt@1", "Katze\tcat")
    submit(corpus, "mt@2", POOR)
    found = compare(pair_named(corpus, "mt@1", "mt@2"))
    assert (found["glossary"], "came with no glossary" in found["notes"][0]) == ([], True)


def test_another_systems_glossary_changes_nobodys_terms_until_it_is_chosen(corpus, api):
    with_glossary(corpus, "ours@1", "Katze\tcat")
    theirs = with_glossary(corpus, "theirs@1", "Katze\tfeline")
    assert "still goes by the glossary of ours@1" in theirs.notices[-1]
    assert terms(corpus) == {"ours1": 100, "theirs1": 100}
    api.post(f"/api/v1/submissions/{theirs.submissions[0].pk}/set-terms/")
    run_jobs()
    assert terms(corpus) == {"ours1": 0, "theirs1": 0}


def test_terms_follows_its_systems_newer_glossary_and_goes_back_if_that_is_deleted(corpus, api):
    with_glossary(corpus, "ours@1", "Katze\tcat")
    newer = with_glossary(corpus, "ours@2", "Katze\tfeline")
    assert "now goes by the glossary of ours@2" in newer.notices[-1]
    api.delete(f"/api/v1/submissions/{newer.submissions[0].pk}/")
    assert terms(corpus) == {"ours1": 100}


def test_terms_falls_back_to_another_system_and_the_confirmation_says_that_it_changes(corpus):
    [ours] = with_glossary(corpus, "ours@1", "Katze\tcat").submissions
    with_glossary(corpus, "theirs@1", "Katze\tfeline")
    assert "Terms on cats can no longer" in Deletion(ours.version.system).carry_out()["effects"][0]
    queue_scoring(corpus)
    run_jobs()
    assert terms(corpus) == {"theirs1": 0}

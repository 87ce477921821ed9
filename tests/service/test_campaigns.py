"""Campaigns as their judges' browsers meet them."""

import json
from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F

from evalhub.calibration.tasks import calibrate
from evalhub.corpora.references import store
from evalhub.exchange.judgment_exports import judgments_file
from evalhub.jobs import runner
from evalhub.judging import counts
from evalhub.judging.analysis.results import judgments
from evalhub.judging.models import Assignment
from evalhub.judging.protocols import BUILT_IN
from evalhub.judging.setup import services
from evalhub.systems.models import Version
from scoring import InputError
from tests.service.conftest import GOOD, POOR, REFERENCE, make_corpus, run_jobs, submit, with_token
from tests.service.judges import Browser, result, start
from tests.support import file_of

CHANGED = GOOD[:15] + POOR[15:]  # a quarter of the segments are better than in POOR


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_protocol_is_blind_and_finds_the_better_version(corpus, pages, name):
    campaign, judge = start(corpus, [name], sample=20)
    judge.finish()
    best, worst = result(campaign, name)["systems"]
    assert (best["version"], best["cluster"], worst["cluster"]) == ("new", 1, 2)
    assert best["change"]["p_value"] < 0.05
    assert not any(word in judge.seen for word in ("engine", "@", "submission", '"old"', '"new"'))
    assert "engine@new" in pages.get(f"/admin/campaign/{campaign.pk}/").text


def test_fluency_is_rated_with_no_source_or_reference_and_not_revised_after_one(corpus):
    _, judge = start(corpus, ["adequacy", "fluency"], sample=5)
    for _ in range(9):
        judge.rate()
    assert "Katze" not in judge.seen
    assert '"reference"' not in judge.seen
    judge.finish()
    assert "seen more of this text" in judge.answer(sequence=1, scores=[3]).text


def test_each_item_gets_its_number_of_different_judges_in_balanced_positions(corpus):
    campaign, *judges = start(corpus, ["pairwise"], judges="abc", per_item=2, sample=30)
    while working := [judge for judge in judges if judge.item]:
        for judge in working:
            judge.rate()
    done = Assignment.objects.filter(state="done")
    assert set(Counter(done.values_list("item", flat=True)).values()) == {2}
    assert Counter(done.values_list("rotation", flat=True)) == {0: 30, 1: 30}
    assert counts.progress(campaign)["judgments_done"] == 60


def test_one_submit_twice_then_revised_is_one_judgment_with_its_history(corpus):
    _, judge = start(corpus, ["da"], sample=3)
    for score in (0, 0, 80):
        assert judge.answer(sequence=1, scores=[score], comment="hm").status_code == 200
    [assignment] = Assignment.objects.filter(state="done")
    assert (assignment.scores, [old["scores"] for old in assignment.history]) == ([80], [[0]])
    assert (judge.item["sequence"], Assignment.objects.count()) == (2, 2)
    assert judge.look("?sequence=1").json()["item"]["answer"]["scores"] == [80]


@pytest.mark.parametrize(
    "answer",
    [
        {"scores": [9999]},
        {"scores": [True]},
        {"scores": []},
        {"skip": True},
        {"scores": [1], "sequence": 2},
        {"scores": [1], "spans": [{"start": 0, "end": 999, "severity": "minor"}]},
        {"scores": [1], "spans": [{"severity": ["awful"]}]},
    ],
)
def test_a_bad_answer_is_refused(corpus, answer):
    _, judge = start(corpus, ["esa"], sample=3)
    assert judge.answer(**answer).status_code == 400
    assert not Assignment.objects.exclude(state="leased").exists()


def test_skipped_abandoned_and_removed_work_returns_and_a_late_answer_is_kept_apart(corpus):
    campaign, skipper, sleeper, leaver, worker = start(
        corpus, ["da"], judges="abcd", sample=4, equal_shares=False
    )
    skipper.answer(skip=True, comment="not my field")
    services.change_judge(leaver.judge, active=False)
    assert leaver.rate().status_code == 403
    Assignment.objects.exclude(judge=worker.judge).update(updated=F("updated") - timedelta(hours=1))
    worker.finish()
    assert counts.progress(campaign)["judgments_done"] == 8
    assert sleeper.rate().status_code == 200
    assert Counter(Assignment.objects.values_list("state", flat=True)) == {
        "done": 8,
        "late": 1,
        "skipped": 1,
        "expired": 2,
    }


def test_a_judges_counts_follow_answers_revisions_and_skips(corpus):
    campaign, judge = start(corpus, ["adequacy"], checks=50)
    for _ in range(40):
        judge.rate()
    check = Assignment.objects.filter(state="done").exclude(kind="first").first()
    for sequence in (1, 2, check.sequence):
        judge.answer(sequence=sequence, skip=True, comment="no")
    judge.answer(sequence=2, scores=[3])
    stored = campaign.judges.values_list("done", "checks", "skipped", "sequence")
    kept = stored.get()
    counts.recount(campaign.judges.all())
    assert kept == stored.get()
    assert (kept[0], kept[2]) == (38, 1)


@pytest.mark.parametrize("name", ["adequacy", "pairwise", "usability"])
def test_results_are_the_same_in_any_number_of_parts(corpus, monkeypatch, name):
    campaign, *judges = start(
        corpus, [name], ["a:x", "b:y"], CHANGED, per_item=2, checks=20, sample=30
    )
    for judge in judges:
        judge.finish()
    whole = json.dumps(result(campaign, name))
    campaign.corpus.findings.all().delete()
    monkeypatch.setattr("evalhub.judging.analysis.ratings.JUDGMENTS_A_PART", 6)
    rounded = {"parse_float": lambda text: round(float(text), 9)}
    assert json.loads(json.dumps(result(campaign, name)), **rounded) == json.loads(whole, **rounded)


def test_the_median_time_is_of_each_judges_own_answers(corpus):
    campaign, first, second = start(corpus, ["da"], judges="ab", sample=4)
    for judge, times in [(first, [9, 1.2, 3, 3.6]), (second, [7, None, 7, 500])]:
        for seconds in times:
            judge.answer(scores=[50], seconds=seconds)
    assert [one["median_seconds"] for one in result(campaign, "da")["judges"]] == [3.3, 7]


def test_a_page_leaves_many_judgments_to_a_job_and_shows_the_last_results(
    corpus, pages, monkeypatch
):
    monkeypatch.setattr("evalhub.judging.analysis.results.SLOW_ABOVE", 1)
    campaign, judge = start(corpus, ["da"], sample=3)
    path = f"/admin/campaign/{campaign.pk}/"
    for _ in range(2):
        judge.answer(scores=[12])
    for _ in range(2):
        assert "Sum up the judgments" in (text := pages.get(path).text)
    assert ("12.00" in text, runner.due().count()) == (False, 1)
    run_jobs()
    assert "Sum up" not in pages.get(path).text
    for sequence in (1, 2):
        judge.answer(sequence=sequence, scores=[34])
    text = pages.get(path).text
    assert "12.00" in text
    assert "from before the latest changes" in text
    run_jobs()
    assert "34.00" in pages.get(path).text


def test_results_follow_a_renamed_version(corpus):
    campaign, judge = start(corpus, ["adequacy"], sample=2)
    judge.finish()
    result(campaign, "adequacy")
    Version.objects.filter(label="new").update(label="newer")
    assert result(campaign, "adequacy")["systems"][0]["version"] == "newer"


def test_a_campaign_past_a_limit_is_refused_before_any_item_is_made(corpus, monkeypatch):
    submit(corpus, "engine", GOOD)
    monkeypatch.setattr("evalhub.judging.setup.items.MAX_ITEMS", 100)
    monkeypatch.setattr("evalhub.judging.setup.items._add_items", pytest.fail)
    for criteria, judges, message in [
        (["da", "esa"], [], "100 items"),
        (["da"], ["a"] * 2001, "2,000 judges"),
        ([{"name": f"c{n}", "question": "?"} for n in range(101)], [], "100 criteria"),
    ]:
        with pytest.raises(InputError, match=message):
            services.create_campaign(corpus, "c", criteria, judges=judges)


def test_a_judge_is_told_how_many_items_follow_the_one_in_hand(corpus):
    _, judge = start(corpus, ["da"], sample=3)
    assert judge.look().json()["left"] == 5


@pytest.mark.parametrize("name", ["adequacy", "pairwise"])
def test_with_every_judge_excluded_there_are_no_results_but_their_report(corpus, pages, name):
    campaign, judge = start(corpus, [name], judges=["a:staff"], sample=3)
    judge.finish()
    services.change_judge(judge.judge, excluded=True)
    found = result(campaign, name)
    assert (found["systems"], [one["excluded"] for one in found["judges"]]) == ([], [True])
    calibrate(lambda share: None, campaign.corpus_id)
    assert "judges</span>" not in pages.get(f"/admin/corpus/{campaign.corpus_id}/compare/").text


def test_pause_close_and_a_new_link(corpus):
    campaign, judge = start(corpus, ["da"], sample=3)
    services.set_state(campaign, "paused")
    assert judge.rate().json() == {"status": "paused", "latest": 0, "done": 1}
    assert counts.judgment_count(campaign) == 1
    services.set_state(campaign, "closed")
    assert "closed" in judge.answer(sequence=1, scores=[9]).text
    with pytest.raises(InputError, match="closed cannot become open"):
        services.set_state(campaign, "open")
    services.change_judge(judge.judge, new_link=True)
    assert (judge.look().status_code, Browser(judge.judge).status) == (403, "closed")


def test_identical_outputs_are_judged_once_unless_their_context_differs(corpus):
    campaign, judge = start(corpus, ["adequacy", "fluency"], new=CHANGED)
    judge.finish()
    # Segment 16 is the same in both, but follows one that is not.
    assert {one.name: one.items.count() for one in campaign.criteria.all()} == {
        "adequacy": 75,
        "fluency": 76,
    }
    assert [(e["n"], e["mean"]) for e in result(campaign, "adequacy")["systems"]] == [
        (60, 2.75),
        (60, 2),
    ]
    assert result(campaign, "adequacy")["systems"][0]["change"]["percent"] == 37.5


def test_judging_only_what_changed_gives_the_whole_corpuss_difference(corpus):
    campaign, judge = start(corpus, ["adequacy"], new=CHANGED, changed_only=True, sample=6)
    judge.finish()
    assert counts.judgment_count(campaign) == 12
    assert result(campaign, "adequacy")["systems"][0]["change"]["delta"] == pytest.approx(0.75)
    assert judgments(campaign.corpus)["criteria"] == {}


def test_identical_outputs_tie_in_pairwise_preference_unasked(corpus):
    campaign, judge = start(corpus, ["pairwise"], new=CHANGED)
    judge.finish()
    assert counts.judgment_count(campaign) == 15
    assert [entry["mean"] for entry in result(campaign, "pairwise")["systems"]] == [62.5, 37.5]


def test_checks_expose_a_careless_judge_who_can_be_excluded_and_included(corpus):
    campaign, careful, careless = start(
        corpus, ["adequacy"], judges=["a:staff", "b:crowd"], per_item=2, checks=30
    )
    careful.finish()
    while careless.item:
        careless.answer(scores=[3])
    good, bad = result(campaign, "adequacy")["judges"]
    assert good["controls_passed"] == good["controls"] > 3
    assert (good["repeat_difference"], good["flags"]) == (0, [])
    assert "misses most degraded controls" in bad["flags"]
    assert result(campaign, "adequacy")["systems"][0]["groups"] == {"staff": 5, "crowd": 3}
    services.change_judge(careless.judge, excluded=True)
    assert [entry["mean"] for entry in result(campaign, "adequacy")["systems"]] == [5, 2]
    services.change_judge(careless.judge, excluded=False)
    assert result(campaign, "adequacy")["systems"][0]["mean"] < 4.5


def test_what_was_judged_stays_as_it_was_and_is_not_deleted_by_accident(corpus, api, pages, cast):
    campaign, judge = start(corpus, ["adequacy"], sample=1)
    judge.finish()
    store(campaign.corpus, "A", ["corrected"] * 60)
    row = json.loads(next(judgments_file(campaign.corpus, "jsonl").chunks).splitlines()[0])
    assert row["reference"] == REFERENCE[row["segment"] - 1]
    assert row["translation"] == {"old": POOR, "new": GOOD}[row["version"]][row["segment"] - 1]
    submission = campaign.corpus.submissions.first()
    for path in (
        f"corpora/{campaign.corpus_id}/",
        f"submissions/{submission.pk}/",
        f"campaigns/{campaign.pk}/",
    ):
        assert api.delete(f"/api/v1/{path}").status_code == 400
    assert "Judgments: 2" in pages.get(f"/admin/judging/campaign/{campaign.pk}/delete/").text
    assert with_token(cast.owner, read_only=True).get("/api/v1/judges/").json()["count"] == 0
    assert api.delete(f"/api/v1/campaigns/{campaign.pk}/?judgments=2").status_code == 204


def test_the_same_seed_draws_the_same_sample(api, corpus):
    submit(corpus, "mt@1", GOOD)

    def sample(name, seed):
        own = {"name": "tone", "question": "Is it polite?", "low": 0, "high": 2}
        body = {"corpus": corpus.pk, "name": name, "criteria": [own], "sample": 10, "seed": seed}
        assert api.post("/api/v1/campaigns/", body, "application/json").json()["state"] == "draft"
        return list(
            corpus.campaigns.get(name=name).items.order_by("position").values_list("number")
        )

    assert sample("a", 1) == sample("b", 1) != sample("c", 2)


@pytest.mark.parametrize(
    ("criteria", "settings", "message"),
    [
        (["fluncy"], {}, "needs a question"),
        ([{"name": "fluency", "high": 7}], {}, "an anchor for each point"),
        ([{"name": "da", "low": "x"}], {}, "needs numbers"),
        (["pairwise"], {}, "two or more versions"),
        (["da"], {"changed_only": True}, "exactly two versions"),
        (["da"], {"judges": ["a", "a"]}, "a judge 'a' already"),
    ],
)
def test_a_bad_design_is_refused_and_nothing_is_stored(project, criteria, settings, message):
    corpus = make_corpus(project, source=file_of(["x"]), references=[], docs=None)
    submit(corpus, "mt@1", ["y"])
    with pytest.raises(InputError, match=message):
        services.create_campaign(corpus, "c", criteria, **settings)
    assert not corpus.campaigns.exists()

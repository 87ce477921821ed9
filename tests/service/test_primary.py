"""What ranks, verdicts, alerts and gates go by; and the fitted metric, which can be that."""

import random

import numpy as np
import pytest

from evalhub.calibration import services as calibration
from evalhub.cli.in_process import in_process
from evalhub.corpora.references import correct_one
from evalhub.exchange.judgments import import_judgments
from evalhub.exchange.scores import import_scores
from evalhub.judging.setup import services as judging
from evalhub.reports import alerts
from evalhub_client import Client, Refused
from tests.service.conftest import GOOD, POOR, SIZE, make_corpus, run_jobs, submit
from tests.support import file_of


@pytest.fixture
def hub(corpus):
    with in_process() as transport:
        yield Client(transport, project=corpus.project.name)


def give_scores(corpus, name, by_version, **options):
    rows = [f"{v},{n},{x}" for v, values in by_version.items() for n, x in enumerate(values, 1)]
    import_scores(corpus, name, file_of(["system,segment,score", *rows], "s.csv"), **options)
    run_jobs()


def judge(corpus, by_version):
    rows = [
        f"{v},{n},j,da,{x}" for v, values in by_version.items() for n, x in enumerate(values, 1)
    ]
    import_judgments(corpus, file_of(["system,segment,judge,criterion,score", *rows], "j.csv"))


def around(middle, seed):
    chance = random.Random(seed)
    return [middle + chance.randrange(-10, 10) for _ in range(SIZE)]


def calibrate(corpus):
    calibration.refresh(corpus)
    run_jobs()


def regressions_announced(project):
    alerts.look_around()
    return [notice.text for notice in project.notices.filter(kind="regression")]


@pytest.fixture
def disputed(corpus):
    """By its words mt@2 is better. An imported metric and the judges find it worse."""
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)
    give_scores(corpus, "comet", {"mt@1": around(80, 1), "mt@2": around(60, 2)})
    judge(corpus, {"mt@1": around(80, 3), "mt@2": around(60, 4)})
    return corpus


def test_a_verdict_names_the_judges_and_metrics_that_find_the_opposite(disputed, hub):
    [verdict] = hub.results("cats")["verdicts"]
    assert verdict.startswith("mt@2 is better than mt@1 (chrF +")
    assert verdict.endswith(
        "but its judges find the opposite for da, and comet finds the opposite."
    )
    assert hub.compare("cats", "mt@1", "mt@2")["verdict"] == verdict


@pytest.mark.parametrize(("measure", "label"), [("comet", "comet"), ("DA", "judges' da")])
def test_everything_goes_by_the_chosen_measure(disputed, hub, pages, project, measure, label):
    hub.choose_primary(measure)
    board = hub.results("cats")
    [verdict] = board["verdicts"]
    assert verdict.startswith(f"mt@2 is worse than mt@1 ({label} -")
    assert [(entry["version"], entry["rank"]) for entry in board["systems"]] == [("1", 1), ("2", 2)]
    compared = hub.compare("cats", "mt@1", "mt@2", fail_if_worse=[""])
    assert compared["verdict"] == verdict
    assert compared["failures"] == [f"mt@2 is significantly worse by {measure.lower()}."]
    assert regressions_announced(project) == [f"cats: {verdict}"]
    assert ["worse", f"cats: {verdict}"] in hub.report()["summary"]
    for path in ("", f"corpus/{disputed.pk}/", f"corpus/{disputed.pk}/compare/"):
        assert "mt@2 is worse than mt@1" in pages.get(f"/admin/{path}").text


def test_a_corpus_overrides_its_project_until_that_is_taken_back(corpus, hub):
    hub.choose_primary("bleu")
    assert hub.choose_primary("ter", "cats")[0]["reason"] == "TER was chosen for this corpus."
    assert hub.choose_primary("auto", "cats")[0]["reason"] == "BLEU was chosen for the project."
    assert hub.choose_primary("auto")[0]["reason"] == "chrF is the default."


def test_a_choice_that_is_disabled_is_passed_over_and_that_is_said(corpus, hub):
    hub.choose_primary("bleu")
    hub.disable_metric("bleu", "cats")
    board = hub.results("cats")
    assert board["metric"] == "chrf"
    assert "bleu was chosen for the project, but can have no scores here" in board["reason"]
    with pytest.raises(Refused, match="bleu gives no scores on cats"):
        hub.choose_primary("bleu", "cats")


def test_an_unjudged_version_gets_a_metrics_verdict_but_cannot_pass_the_judges_gate(disputed, hub):
    hub.choose_primary("da")
    [entry] = hub.submit("cats", "mt@3", POOR)["systems"]
    assert entry["verdict"]["sentence"].endswith("Nobody has judged both for da.")
    with pytest.raises(Refused, match="cannot be compared by da"):
        hub.compare("cats", "mt@2", "mt@3", fail_if_worse=[""])


def test_judges_raise_no_alert_while_a_campaign_is_under_way(disputed, hub, project):
    campaign = judging.create_campaign(disputed, "more", ["da"], judges=["k"], start=True)
    hub.choose_primary("da")
    assert regressions_announced(project) == []
    judging.set_state(campaign, "closed")
    assert len(regressions_announced(project)) == 1


def test_a_later_version_that_the_judges_prefer_ends_their_regression(disputed, hub, project):
    hub.choose_primary("da")
    submit(disputed, "mt@3", [*GOOD[1:], "other"])
    judge(disputed, {"mt@3": around(85, 5)})
    assert regressions_announced(project) == []


@pytest.fixture
def judged(corpus):
    """Three versions, whose judgments are the mean of two imported metrics."""
    first, second, labels = {}, {}, {}
    for number in range(1, 4):
        version = f"mt@{number}"
        submit(corpus, version, [f"{line} {'x' * number}" for line in GOOD])
        first[version], second[version] = around(50 + number, number), around(50, 10 + number)
        labels[version] = (np.add(first[version], second[version]) / 2).tolist()
    give_scores(corpus, "first", first)
    give_scores(
        corpus, "second", {v: [-x for x in xs] for v, xs in second.items()}, lower_is_better=True
    )
    judge(corpus, labels)
    return labels


def fitted_scores(hub, corpus="cats"):
    return {x["version"]: x["scores"].get("ours") for x in hub.results(corpus)["systems"]}


def test_the_recommended_metric_leads_while_every_version_has_it(judged, corpus, hub):
    calibrate(corpus)
    assert hub.results("cats")["metric"] in ("first", "second")
    board = hub.submit("cats", "mt@4", POOR)
    assert board["metric"] == "chrf"
    assert "but some versions lack its scores" in board["reason"]


def test_a_fitted_metric_scores_on_the_judges_scale_and_becomes_primary(judged, hub):
    fitted = hub.fit_metric("Ours", ["cats"], "DA")
    assert fitted["assessment"]["is_better"]
    assert fitted["assessment"]["single"]["second"]["segment"] > 0.5  # turned round
    assert fitted_scores(hub)["2"]["score"] == pytest.approx(np.mean(judged["mt@2"]), abs=0.05)
    assert hub.results("cats")["reason"] == "ours is fitted to the judges' da."


def test_it_scores_another_corpus_once_that_has_its_metrics(judged, hub, project):
    hub.fit_metric("ours", ["cats"], "da", inputs=["first", "second"])
    other = make_corpus(project, "other")
    submit(other, "mt@1", POOR)
    give_scores(other, "first", {"mt@1": [55] * SIZE})
    with pytest.raises(Refused, match="that other lacks: second"):
        hub.enable_metric("ours", "other")
    give_scores(other, "second", {"mt@1": [-45] * SIZE}, lower_is_better=True)
    hub.enable_metric("ours", "other")
    assert fitted_scores(hub, "other")["1"]["score"] == pytest.approx(50, abs=0.1)


def test_it_follows_scores_that_are_imported_again(judged, corpus, hub):
    hub.fit_metric("ours", ["cats"], "da")
    give_scores(corpus, "first", {"mt@1": [56] * SIZE})
    wanted = (56 + np.mean(around(50, 11))) / 2
    assert fitted_scores(hub)["1"]["score"] == pytest.approx(wanted, abs=0.1)


def test_it_goes_stale_with_a_metric_that_it_is_made_from(judged, corpus, hub):
    hub.fit_metric("ours", ["cats"], "da")
    correct_one(corpus.references.get(), 1, "corrected")
    run_jobs()
    assert fitted_scores(hub)["1"]["stale"]
    assert hub.results("cats")["metric"] == "chrf"


def test_it_follows_a_correction_and_an_exclusion_if_its_metrics_do(judged, corpus, hub):
    hub.fit_metric("ours", ["cats"], "da", inputs=["chrf", "ter"])
    correct_one(corpus.references.get(), 1, "corrected")
    hub.exclude("cats", [2])
    cell = fitted_scores(hub)["1"]
    assert (cell["stale"], cell["segments"]) == (False, SIZE - 1)


def test_it_says_when_it_is_no_better_and_then_does_not_lead(judged, hub):
    fitted = hub.fit_metric("ours", ["cats"], "da", inputs=["first", "chrf"])
    assert "not clearly better than first" in fitted["summary"]
    assert hub.results("cats")["metric"] == "chrf"


def test_calibration_leaves_it_out_where_it_was_fitted(judged, hub):
    hub.fit_metric("ours", ["cats"], "da")
    assert "ours" not in {row["metric"] for row in hub.correlate("cats")["correlations"]}


def test_it_goes_with_the_import_that_it_is_made_from(judged, corpus, hub, pages):
    hub.fit_metric("ours", ["cats"], "da")
    hub.delete(hub.deletion("metric", "first", "cats"))
    assert not corpus.submissions.filter(scores__metric="ours").exists()
    assert "How good ours is" in pages.get(f"/admin/corpus/{corpus.pk}/metrics/").text


@pytest.mark.parametrize(
    ("name", "label", "inputs", "reason"),
    [
        ("bleu", "da", [], "another metric called bleu"),
        ("ours", "mqm", [], "no judgments of mqm for each segment. It has: da"),
        ("ours", "da", ["comet"], "cats has no comet to fit from"),
    ],
)
def test_a_fit_that_cannot_work_is_refused(judged, hub, name, label, inputs, reason):
    with pytest.raises(Refused, match=reason):
        hub.fit_metric(name, ["cats"], label, inputs=inputs)


def test_a_leaderboard_has_a_few_columns_until_others_are_ticked(disputed, pages):
    def columns(query=""):
        return list(pages.get(f"/admin/corpus/{disputed.pk}/{query}").context["columns"])

    assert columns() == ["bleu", "chrf", "ter", "ltv-f", "comet"]
    assert columns("?column=ltv-r") == ["chrf", "ltv-r"]


def test_a_chosen_fitted_metric_that_loses_an_input_fails_its_gate(judged, hub):
    hub.fit_metric("ours", ["cats"], "da")
    hub.choose_primary("ours")
    hub.disable_metric("first", "cats")
    assert "needs current scores by: first." in hub.results("cats")["systems"][0]["warnings"][-1]
    with pytest.raises(Refused, match="cannot be compared by ours"):
        hub.compare("cats", "mt@1", "mt@2", fail_if_worse=[""])


def test_a_corpus_own_choice_cannot_be_disabled(corpus, hub):
    hub.choose_primary("bleu", "cats")
    with pytest.raises(Refused, match="Choose another first"):
        hub.disable_metric("bleu", "cats")


def test_a_slip_in_a_fields_name_changes_no_project(corpus, api):
    sent = {"project": corpus.project_id, "measure": "bleu", "corpus": corpus.pk}
    assert api.post("/api/v1/primary-measures/", sent).status_code == 400


def test_it_returns_when_its_inputs_are_said_to_read_no_reference(judged, corpus, hub):
    hub.fit_metric("ours", ["cats"], "da", inputs=["first", "chrf"])
    correct_one(corpus.references.get(), 1, "corrected")
    run_jobs()
    hub.edit_metric("cats", "first", reads_reference=False)
    assert not fitted_scores(hub)["1"]["stale"]

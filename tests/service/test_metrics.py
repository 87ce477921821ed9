"""Metrics that a project sets up: what they read, what they cost, and how they fail."""

import numpy as np
import pytest
import sacrebleu

import scoring
from evalhub.accounts import services as accounts
from evalhub.cli.in_process import in_process
from evalhub.core.deleting import Deletion
from evalhub.corpora.references import correct_one
from evalhub.exchange import imports
from evalhub.exchange.scores import import_scores
from evalhub.jobs.models import Job
from evalhub.metrics import services
from evalhub.metrics.models import StoredResult
from evalhub.metrics.tasks import CostlyScoring
from evalhub.scores.models import Score
from evalhub.scores.results import leaderboard
from evalhub.scores.services import change_exclusions, metrics_for, queue_scoring
from evalhub_client import Client, Refused
from scoring import InputError, SegmentResult, Setting, Span
from tests.service.conftest import (
    GOOD,
    POOR,
    REFERENCE,
    SIZE,
    make_corpus,
    run_jobs,
    submit,
)
from tests.support import file_of


class Length(scoring.Metric):
    """The mean length of the output, with no score for a line that is a question mark."""

    name = label = "length"

    def statistics(self, batch):
        return np.array([[np.nan if x == "?" else len(x), 1] for x in batch.hypotheses.lines])

    def score(self, totals):
        return totals[..., 0] / np.maximum(totals[..., 1], 1)


@pytest.fixture
def install(monkeypatch):
    def install(name, base=Length, **declared):
        kind = type(name, (base,), {"name": name, "label": name, **declared})
        monkeypatch.setitem(scoring.metric_classes(), name, kind)
        return kind

    return install


@pytest.fixture
def judge(install):
    """A paid metric that lists the lines it is asked about, and fails at call `fails_at`."""

    def statistics(self, batch):
        if len(self.asked) == self.fails_at:
            raise ConnectionError("no answer")
        self.asked.extend(batch.hypotheses.lines)
        return Length.statistics(self, batch)

    return install("judge", cost="paid", asked=[], fails_at=None, statistics=statistics)


def add(corpus, name, kind=None, **settings):
    metric, _ = services.add(corpus.project, name, kind or name, settings, [corpus])
    run_jobs()
    return metric


def cells(corpus, version="1"):
    corpus.refresh_from_db()
    return next(x for x in leaderboard(corpus)["systems"] if x["version"] == version)["scores"]


def correct(corpus, text="a corrected line"):
    correct_one(corpus.references.get(), 1, text)
    corpus.refresh_from_db()


def rescore(corpus):
    queued = queue_scoring(corpus)
    run_jobs()
    return queued


def mean_length(lines):
    return pytest.approx(np.mean([len(line) for line in lines]))


def import_values(corpus, name, values, version="mt@1", **options):
    rows = [f"{version},{number},{value}" for number, value in enumerate(values, 1)]
    import_scores(corpus, name, file_of(["system,segment,score", *rows], "s.csv"), **options)


def test_two_tokenisers_of_bleu_stand_side_by_side(corpus):
    submit(corpus, "mt@1", POOR)
    add(corpus, "bleu-char", "bleu", tokeniser="char")
    for name, tokeniser in {"bleu": "13a", "bleu-char": "char"}.items():
        wanted = sacrebleu.corpus_bleu(POOR, [REFERENCE], tokenize=tokeniser).score
        assert cells(corpus)[name]["score"] == pytest.approx(wanted)


def test_an_added_metric_is_only_on_the_corpora_that_were_named(corpus, project):
    add(corpus, "lower", "bleu", lowercase="true")
    assert "lower" not in metrics_for(make_corpus(project, "other"))


@pytest.mark.parametrize(
    ("name", "kind", "settings", "reason"),
    [
        ("x", "nothing", {}, "No metric of the kind"),
        ("x", "bleu", {"colour": "red"}, "has no setting 'colour'"),
        ("x", "bleu", {"tokeniser": "mine"}, "Unknown tokeniser"),
        ("x", "bleu", {"lowercase": "perhaps"}, "takes true or false"),
        ("chrf", "bleu", {}, "another metric called chrf"),
        ("ltv", "bleu", {}, "Choose another name"),
        ("x", "terms", {}, "reads a glossary"),
    ],
)
def test_a_metric_that_cannot_work_is_refused_and_not_stored(corpus, name, kind, settings, reason):
    with pytest.raises(InputError, match=reason):
        add(corpus, name, kind, **settings)
    assert not corpus.project.metrics.filter(is_default=False).exists()


def test_a_disabled_metric_is_not_computed_and_has_its_scores_back_when_enabled(corpus, project):
    submit(corpus, "mt@1", POOR)
    ter = services.find(project, "ter")
    services.disable(ter, [corpus])
    second = submit(corpus, "mt@2", GOOD)
    assert "ter" not in cells(corpus)
    assert not second.scores.filter(metric="ter").exists()
    assert [job.arguments["submission"] for job in services.enable(ter, [corpus])] == [second.pk]
    assert not cells(corpus)["ter"]["stale"]


def test_pages_open_with_every_metric_disabled(corpus, project, pages):
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)
    for name in metrics_for(corpus):
        pages.post(f"/admin/corpus/{corpus.pk}/metrics/switch/", {"disable": name})
    assert metrics_for(corpus) == {}
    for tab in ("", "metrics/", "documents/", "documents/1/", "compare/?old=mt@1&new=mt@2"):
        assert pages.get(f"/admin/corpus/{corpus.pk}/{tab}").status_code == 200
    assert pages.get("/admin/").status_code == 200


def test_a_plug_in_that_declares_nothing_scores_every_corpus_with_references(install, project):
    install("length")
    with_references = make_corpus(project)
    without = make_corpus(project, "bare", references=[])
    for corpus in (with_references, without):
        submit(corpus, "mt@1", POOR)
    assert cells(with_references)["length"]["score"] == mean_length(POOR)
    assert cells(without) == {}


def test_a_source_only_metric_ranks_a_corpus_without_references(install, project):
    install("length", reads=["source"])
    corpus = make_corpus(project, references=[])
    submit(corpus, "mt@1", POOR)
    board = leaderboard(corpus)
    assert (board["metric"], board["systems"][0]["rank"]) == ("length", 1)
    assert cells(corpus)["length"]["score"] == mean_length(POOR)


def test_a_source_only_score_outlives_a_correction_but_not_an_exclusion(install, corpus):
    install("length", reads=["source"])
    submit(corpus, "mt@1", POOR)
    correct(corpus, "")
    assert not cells(corpus)["length"]["stale"]
    change_exclusions(corpus, exclude=[2])
    run_jobs()
    assert cells(corpus)["length"]["score"] == mean_length([POOR[0], *POOR[2:]])


def fail(*_):
    raise ZeroDivisionError("oops")


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        *(({method: fail}, "oops") for method in ("__init__", "settings", "statistics", "score")),
        ({"statistics": lambda _, batch: np.ones(3)}, "a row of statistics each"),
        ({"statistics": lambda _, batch: np.full((SIZE, 2), np.nan)}, "no score for any segment"),
        ({"score": lambda _, totals: totals[..., 0] * np.nan}, "not a number"),
    ],
)
def test_a_metric_fails_alone_and_its_job_tells_why(install, corpus, fault, reason):
    install("faulty", **fault)
    submit(corpus, "mt@1", POOR)
    job = Job.objects.get()
    assert job.went_wrong
    assert "No faulty score" in job.reason
    assert reason in job.reason
    assert set(cells(corpus)) == set(metrics_for(corpus)) - {"faulty"}
    assert not Score.objects.filter(metric="faulty").exists()


@pytest.mark.parametrize("cost", ["free", "model"])
def test_versions_with_gaps_are_tested_on_the_segments_that_both_have(install, corpus, cost):
    install("length", cost=cost)
    add(corpus, "length")
    submit(corpus, "mt@1", ["?", "x" * 500, *POOR[2:]])
    submit(corpus, "mt@2", ["x" * 900, "?", *POOR[2:]])
    cell = cells(corpus, "2")["length"]
    assert (cell["segments"], cell["delta"], cell["change"]) == (SIZE - 1, 0, "same")
    assert cell["score"] == mean_length(["x" * 900, *POOR[2:]])


def test_a_costly_metric_runs_only_once_it_is_enabled(judge, corpus, project):
    submit(corpus, "mt@1", POOR)
    metric, _ = services.add(project, "judge", "judge")
    rescore(corpus)
    assert judge.asked == []
    services.enable(metric, [corpus])
    run_jobs()
    assert judge.asked == POOR
    assert cells(corpus)["judge"]["score"] == mean_length(POOR)


def test_a_default_plug_in_that_gains_a_cost_is_no_longer_enabled(install, corpus, project):
    install("length")
    services.find(project, "length")
    install("length", cost="paid")
    assert "length" not in metrics_for(corpus)


def test_only_what_changed_is_paid_for(judge, corpus):
    add(corpus, "judge")
    submit(corpus, "mt@1", POOR)
    judge.asked.clear()
    submit(corpus, "mt@2", [*POOR[:54], *GOOD[54:]])
    assert judge.asked == GOOD[54:]
    judge.asked.clear()
    assert rescore(corpus) == []
    correct(corpus)
    rescore(corpus)
    assert judge.asked == [POOR[0]]  # which both versions have
    assert not cells(corpus, "2")["judge"]["stale"]


def test_results_are_shared_within_a_project_and_never_beyond_it(judge, corpus, project):
    submit(corpus, "mt@1", ["?", *POOR[1:]])
    add(corpus, "judge")
    for owner, calls in ((project, 0), (accounts.ensure_project("others"), SIZE)):
        judge.asked.clear()
        twin = make_corpus(owner, "twin")
        submit(twin, "mt@1", ["?", *POOR[1:]])
        add(twin, "second", "judge")
        assert (len(judge.asked), cells(twin)["second"]["segments"]) == (calls, SIZE - 1)


def test_other_settings_are_paid_for_anew(judge, corpus):
    judge.accepts = {"model": Setting(str, required=True)}
    submit(corpus, "mt@1", POOR)
    add(corpus, "small", "judge", model="s")
    add(corpus, "large", "judge", model="l")
    assert len(judge.asked) == 2 * SIZE


def test_segments_that_do_not_count_are_not_paid_for(judge, corpus):
    correct(corpus, "")
    change_exclusions(corpus, exclude=[2])
    submit(corpus, "mt@1", POOR)
    add(corpus, "judge")
    assert judge.asked == POOR[2:]


def test_a_costly_job_that_failed_resumes_where_it_stopped(judge, corpus):
    judge.fails_at = 25
    add(corpus, "judge")
    submit(corpus, "mt@1", POOR)
    assert "no answer" in Job.objects.get(kind="score-paid").reason
    assert "bleu" in cells(corpus)
    judge.fails_at = None
    rescore(corpus)
    assert judge.asked == POOR


def test_a_costly_metric_cannot_read_a_source_that_it_has_not_declared(install, corpus):
    install("sly", cost="model", statistics=lambda _, batch: batch.sources)
    add(corpus, "sly")
    submit(corpus, "mt@1", POOR)
    assert "needs the source" in Job.objects.get(kind="score-model").reason


def test_disabling_a_costly_metric_cancels_its_jobs(judge, corpus):
    metric = add(corpus, "judge")
    imports.submit(corpus, "mt@1", translations=POOR)
    services.disable(metric, [corpus])
    assert Job.objects.get(kind="score-paid").state == "cancelled"


def test_results_may_come_in_any_order_with_spans(install, corpus):
    def results(self, batch):
        for row, line in reversed(list(enumerate(batch.hypotheses.lines))):
            yield [SegmentResult(row, [len(line), 1], [Span("target", 0, len(line), "style")])]

    install("marker", cost="paid", results=results)
    metric = add(corpus, "marker")
    submission = submit(corpus, "mt@1", POOR)
    assert CostlyScoring(submission, metric).spans([1, 2]) == [
        [Span("target", 0, len(line), "style")] for line in POOR[:2]
    ]


def test_paid_results_outlive_a_version_and_go_only_with_their_metric(judge, corpus):
    metric = add(corpus, "judge")
    Deletion(submit(corpus, "mt@1", POOR)).carry_out()
    submit(corpus, "mt@2", POOR)
    gone = services.Removal(metric).carry_out()
    assert gone["goes"] == {"costly results of segments": SIZE, "scores": 1}
    assert (len(judge.asked), StoredResult.objects.count()) == (SIZE, 0)
    assert not Score.objects.filter(metric="judge").exists()


def test_an_import_and_a_later_plug_in_of_its_name_stand_side_by_side(install, corpus):
    submit(corpus, "mt@1", POOR)
    import_values(corpus, "comet", [0.5] * SIZE)
    install("comet")
    rescore(corpus)
    assert cells(corpus)["comet"]["score"] == 0.5
    assert cells(corpus)["comet-plugin"]["score"] == mean_length(POOR)


@pytest.mark.parametrize(("reads", "stale"), [(None, True), (True, True), (False, False)])
def test_imported_scores_go_stale_with_a_reference_that_they_read(corpus, reads, stale):
    submit(corpus, "mt@1", POOR)
    import_values(corpus, "comet", [0.5] * SIZE, reads_reference=reads)
    correct(corpus)
    change_exclusions(corpus, exclude=[2])
    run_jobs()
    assert cells(corpus)["comet"]["stale"] == stale


def test_saying_that_an_import_reads_no_reference_makes_it_current_again(corpus, pages):
    submit(corpus, "mt@1", POOR)
    import_values(corpus, "qe", [0.5] * SIZE)
    correct(corpus)
    pages.post(f"/admin/metric/{corpus.imported_metrics.get().pk}/direction/", {"reads": "none"})
    assert (cells(corpus)["qe"]["score"], cells(corpus)["qe"]["stale"]) == (0.5, False)


@pytest.mark.parametrize(
    ("low", "high", "scale", "digits"),
    [(0.2, 0.9, (0, 1), 4), (-1.2, 1.1, (-2, 2), 3), (3, 24.5, (0, 25), 2), (0, 0, (0, 1), 2)],
)
def test_an_imported_metric_has_the_scale_of_all_its_values(corpus, low, high, scale, digits):
    for version, value in {"mt@1": high, "mt@2": low}.items():
        submit(corpus, version, POOR)
        import_values(corpus, "mine", [value] * SIZE, version)
    metric = metrics_for(corpus)["mine"]
    assert (metric.scale, metric.digits) == (scale, digits)


def test_deleting_the_last_import_of_a_name_frees_it(corpus, api):
    submit(corpus, "mt@1", POOR)
    import_values(corpus, "mine", [1] * SIZE)
    api.delete(f"/api/v1/imported-metrics/{corpus.imported_metrics.get().pk}/")
    assert add(corpus, "mine", "bleu").kind == "bleu"


def test_the_api_adds_disables_enables_and_removes_a_metric(corpus, project, api):
    def post(path, **body):
        return api.post(f"/api/v1/project-metrics/{path}", body, content_type="application/json")

    def listed(name):
        return api.get("/api/v1/project-metrics/", {"name": name}).json()["results"]

    submit(corpus, "mt@1", POOR)
    new = {"project": project.pk, "name": "b", "kind": "bleu", "settings": {"lowercase": True}}
    added = post("", **new, corpora=[corpus.pk]).json()
    assert (added["corpora"], len(added["jobs"])) == ([corpus.pk], 1)
    assert post("", **new).json()["id"] == added["id"]
    assert post(f"{added['id']}/disable/", corpora=[corpus.pk]).status_code == 202
    assert listed("b")[0]["corpora"] == []
    [job] = post(f"{added['id']}/enable/", corpora=[corpus.pk]).json()
    assert job["kind"] == "score"
    assert api.delete(f"/api/v1/project-metrics/{added['id']}/").status_code == 204
    assert listed("b") == []
    refusal = api.delete(f"/api/v1/project-metrics/{listed('chrf')[0]['id']}/")
    assert "Disable it" in refusal.json()["detail"]


def test_a_metric_cannot_be_enabled_on_another_projects_corpus(judge, corpus):
    metric = add(corpus, "judge")
    with pytest.raises(InputError, match="is not in the project"):
        services.enable(metric, [make_corpus(accounts.ensure_project("others"))])


@pytest.fixture
def hub(corpus):
    with in_process() as transport:
        yield Client(transport, project=corpus.project.name)


@pytest.fixture
def stale_judge(judge, corpus):
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)
    add(corpus, "judge")
    correct(corpus)
    run_jobs()
    judge.asked.clear()
    return judge


def test_only_naming_a_paid_metric_makes_a_comparison_pay(stale_judge, corpus, hub):
    found = hub.compare(corpus.name, "mt@1", "mt@2")
    hub.report([corpus.name])
    assert not stale_judge.asked
    assert "Left out, as a version's score is stale or missing: judge." in found["notes"]
    assert "judge" in hub.compare(corpus.name, "mt@1", "mt@2", metric="judge")["metrics"]


def test_a_stale_paid_metric_holds_no_export_back(stale_judge, corpus, hub):
    exported = {record["metric"] for record in hub.scores(corpus.name)}
    assert "bleu" in exported
    assert "judge" not in exported


def test_the_leaderboard_says_that_scoring_again_costs(stale_judge, corpus, pages):
    assert "makes paid calls for judge" in pages.get(f"/admin/corpus/{corpus.pk}/").text


def test_a_broken_metric_stops_only_a_gate_on_itself(install, corpus, hub):
    install("length", statistics=fail)
    hub.submit(corpus.name, "mt@1", GOOD)
    submitted = hub.submit(corpus.name, "mt@2", POOR)
    assert submitted["failed_jobs"]
    assert "chrf" in submitted["systems"][0]["scores"]
    assert hub.compare(corpus.name, "mt@1", "mt@2", fail_if_worse=["chrf"])["failures"]
    with pytest.raises(Refused, match="length, as a score is stale or missing"):
        hub.compare(corpus.name, "mt@1", "mt@2", fail_if_worse=["length"])

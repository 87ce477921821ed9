import csv
import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks import ranking_data
from evalhub.exchange import imports, judgments, ranking_files, scores
from evalhub.jobs import runner
from evalhub.jobs.models import Job
from evalhub.judging.analysis import results
from evalhub.rankers import files, rankings, services
from evalhub.rankers.decisions import Rule
from evalhub.rankers.recipes import Recipe, find_output
from evalhub.systems.services import find_submission
from scoring import InputError
from scoring.ranking.language_model import write_model
from tests.service.conftest import run_jobs, submit, with_token
from tests.support import file_of

SIZE = 400


@pytest.fixture(scope="module")
def year(data):
    return ranking_data.year(data, 2018)


@pytest.fixture
def add(project, year):
    """Stores a stretch of WMT18 as a corpus, with `mt` to rank and `other` beside it."""

    def add(name, start, size=SIZE, references=True):
        span, other = slice(start, start + size), next(iter(year.others.values()))
        texts = {"references": [file_of(year.reference[span])] * references}
        corpus = imports.import_corpus(
            project, name, source=file_of(year.source[span]), languages="de-en", **texts
        ).corpus
        submit(corpus, "other@1", other[span])
        return submit(corpus, "mt@1", year.ranked[span])

    return add


def train(project, name="r", on=("train:mt",), **recipe):
    job = services.train(project, name, Recipe(list(on), **recipe))
    run_jobs()
    job.refresh_from_db()
    assert job.state == "done", job.reason
    return services.find_ranker(project, name)


def ranked(ranker, submission, **rule):
    ranking, _ = services.rank(ranker, submission, Rule(**rule))
    run_jobs()
    ranking.refresh_from_db()
    return ranking, [one for batch in rankings.in_order(ranking, why=True) for one in batch]


@pytest.fixture
def ranker(project, add):
    add("train", 0)
    return train(project, pseudo_references=["all"])


def post(api, path, **body):
    return api.post(f"/api/v1/{path}/", body, content_type="application/json")


def test_references_change_no_prediction_and_parts_change_none(ranker, add, monkeypatch):
    _, with_references = ranked(ranker, add("test", 1000))
    monkeypatch.setattr(services, "PART_SEGMENTS", 150)
    monkeypatch.setattr("scoring.testset.BATCH_SIZE", 50)
    _, without = ranked(ranker, add("bare", 1000, references=False))
    assert Job.objects.filter(kind="rank", title__contains="of 3").count() == 3
    assert [x["number"] for x in without] == [x["number"] for x in with_references]
    assert [x["predicted"] for x in without] == pytest.approx(
        [x["predicted"] for x in with_references]
    )
    assert [x["accepted"] for x in without] == [True] * 10 + [False] * 30
    assert all(one["why"] for one in without[:5])


def test_a_live_call_gives_the_stored_prediction_even_to_a_read_only_token(ranker, add, year, cast):
    _, stored = ranked(ranker, add("test", 1000, 20))
    other = next(iter(year.others.values()))
    document = {"source": year.source[1000:1010], "translation": year.ranked[1000:1010]}
    api, path = with_token(cast.viewer, read_only=True), f"rankers/{ranker.pk}/rank"
    given = document | {"pseudo_references": {"other": other[1000:1010]}}
    [found] = post(api, path, documents=[given], threshold=0).json()["documents"]
    assert found["predicted"] == pytest.approx(
        next(x for x in stored if x["number"] == 1)["predicted"]
    )
    assert found["accepted"]
    refusal = post(api, path, documents=[given, document | {"name": "bare"}]).json()["detail"]
    assert "'bare' needs pseudo_references.other" in refusal


def test_train_evaluate_rank_decide_export_and_review_by_api(project, add, api):
    add("train", 0, 800)
    test = add("test", 1000)
    post(api, "rankers", project=project.pk, name="r", on=["train:mt"], pseudo_references=["other"])
    run_jobs()
    subject = {"ranker": project.rankers.get().pk, "submission": test.pk}
    post(api, "evaluations", **subject)
    path = f"rankings/{post(api, 'rankings', **subject, top=50).json()['ranking']['id']}"
    run_jobs()
    result = api.get("/api/v1/evaluations/").json()["results"][0]["result"]
    assert 0 < result["vbleu_delta"] < result["oracle_vbleu_delta"]
    assert result["learning_curve"][-1]["vbleu_delta"] == pytest.approx(result["vbleu_delta"])
    page = api.get(f"/api/v1/{path}/documents/?page_size=15&page=2").json()["results"]
    assert [(x["rank"], x["accepted"]) for x in page[4:6]] == [(20, True), (21, False)]
    text = api.get(f"/api/v1/{path}/export/?type=csv&part=rejected").getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert (len(rows), rows[0]["rank"], rows[0]["document"]) == (200, "21", page[5]["document"])
    assert rows[0]["translation"] == test.texts.get(number=rows[0]["id"]).text
    post(api, f"{path}/review", name="check", criteria=["da"])
    campaign = test.corpus.campaigns.get()
    assert set(campaign.items.values_list("number", flat=True)) == {int(x["id"]) for x in rows}
    assert "only what r@1 rejected" in results.judgments(test.corpus)["notes"][0]
    assert post(api, f"{path}/decide", quality=10).json()["threshold"] is not None
    impossible = post(api, f"{path}/decide", quality=70).json()
    assert impossible["threshold"] is None
    assert "cannot show that at most 10%" in impossible["decision"]


def test_a_promise_made_on_one_system_is_not_given_for_another(ranker, add):
    corpus = add("test", 1000).corpus
    own, other = (ranked(ranker, find_submission(corpus, x), quality=1)[0] for x in ("mt", "other"))
    assert (own.accepted > 30, other.accepted) == (True, 0)
    assert "another system" in other.notes[0]


def test_no_human_or_own_version_is_a_pseudo_reference(project, add, year):
    corpus = add("train", 0).corpus
    submit(corpus, "mt@2", year.ranked[:SIZE])
    submit(corpus, "person@1", year.reference[1 : SIZE + 1], human=True)
    submit(corpus, "unmarked@1", year.reference[:SIZE])
    assert train(project, pseudo_references=["all"]).trained_on[0]["pseudo_references"] == [
        "other@1"
    ]
    for name, reason in [("mt@1", "ranked system"), ("person", "human"), ("unmarked", "human")]:
        with pytest.raises(InputError, match=reason):
            train(project, pseudo_references=[name])


def test_judgments_label_segments_and_imported_numbers_are_features(project, add):
    output, quality = add("train", 0, 200, references=False), np.arange(200) * 7 % 100
    table = [f"mt,{n},j,da,{value}" for n, value in enumerate(quality[:150], 1)]
    judgments.import_judgments(
        output.corpus, file_of(["system,segment,judge,criterion,score", *table])
    )
    ranking_files.import_features(output, file_of(["noise;Hint", *(f"0,5;{x}" for x in quality)]))
    qe = ["system,segment,score", *(f"mt,{n},{n % 3}" for n in range(1, 201))]
    scores.import_scores(output.corpus, "qe", file_of(qe))
    ranker = train(project, label="DA", level="segment", features=["all", "qe"])
    assert (ranker.summary["columns"], ranker.summary["documents"]) == (
        ["qe", "noise", "Hint"],
        150,
    )
    _, found = ranked(ranker, output)
    clean = [one for one in found if not one["fault"]]
    assert [x["predicted"] for x in clean] == pytest.approx(
        [quality[x["number"] - 1] for x in clean]
    )
    with pytest.raises(InputError, match="has no column or imported score 'qe'"):
        services.rank(ranker, add("new", 500, 20))


def test_a_back_translation_is_used_unless_time_is_short(project, add, year, api):
    output = add("train", 0)
    upload = SimpleUploadedFile(
        "back.de", "\n".join(year.source[:SIZE]).replace("der", "die").encode()
    )
    api.post(
        f"/api/v1/submissions/{output.pk}/ranker-input/",
        {"kind": "back-translation", "file": upload},
    )
    full, quick = train(project), train(project, time_constrained=True, label="ter", method="m5p")
    assert set(full.summary["families"]) - set(quick.summary["families"]) == {"back-translation"}
    new = add("new", 1000, 100)
    with pytest.raises(InputError, match="uses a back-translation"):
        services.rank(full, new)
    predicted = [one["predicted"] for one in ranked(quick, new)[1]]
    assert predicted == sorted(predicted)  # the lowest TER first
    assert (str(quick), services.find_ranker(project, "r@1")) == ("r@2", full)


def test_training_data_and_a_registered_model_serve_and_guard_their_corpus(
    project, add, year, tmp_path
):
    add("train", 0)
    outside = add("outside", 2000)
    write_model(year.reference[2500:], tmp_path / "model")
    model = services.register_model("news", tmp_path / "model", "English")
    ranker = train(project, training_data=["outside"], target_model="news")
    assert (len(ranker.model_files), ranker.model_files[1]) == (2, model.file)
    with pytest.raises(InputError, match="training data, which holds its references"):
        services.rank(ranker, outside)
    with pytest.raises(InputError, match="news is for en, not de"):
        train(project, source_model="news")


def test_an_evaluation_leaves_out_what_was_trained_on(ranker, add):
    services.evaluate(ranker, add("overlap", 200))
    run_jobs()
    result = ranker.evaluations.get().result
    assert (result["documents"], result["left_out"]) == (20, 20)


def test_a_retrained_ranker_takes_over_only_if_it_is_better(project, add, year):
    output = add("train", 0, 800)
    good = year.others[next(iter(year.others))][:800]
    submit(output.corpus, "peer@1", good[400:] + good[:400])
    train(project, pseudo_references=["peer"])
    for texts, in_use, versions in [(None, 1, 1), (good, 2, 2), ([*good[:-1], "x"], 2, 3)]:
        if texts:
            submit(output.corpus, f"peer@{versions}", texts)
        job = services.retrain(services.find_ranker(project, "r"))
        run_jobs()
        assert (services.find_ranker(project, "r").version, project.rankers.count()) == (
            in_use,
            versions,
        )
    Job.objects.filter(pk=job.pk).update(state="running")
    runner.run(job.pk)
    assert project.rankers.count() == 3


def test_files_that_nothing_claims_are_removed_in_time(ranker, project, monkeypatch):
    orphan = files.keep(io.BytesIO(b"orphan"))
    files.remove_unclaimed()
    assert orphan in files.default_storage.listdir(files.FOLDER)[1]
    monkeypatch.setattr(files, "_UNCLAIMED_FOR", -files._UNCLAIMED_FOR)
    files.remove_unclaimed()
    assert set(files.default_storage.listdir(files.FOLDER)[1]) == {ranker.file, *ranker.model_files}


def test_a_version_is_found_though_names_hold_colons(project, add):
    output = add("a:b", 0, 10)
    assert find_output(project, "a:b:mt@1") == output
    with pytest.raises(InputError, match="Write CORPUS:SYSTEM"):
        find_output(project, "mt")

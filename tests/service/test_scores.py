import datetime
import re

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

import scoring
from evalhub.corpora.services import configure
from evalhub.scores import services
from evalhub.scores.results import leaderboard
from tests.service.conftest import (
    DOCS,
    GOOD,
    POOR,
    REFERENCE,
    SOURCE,
    make_corpus,
    run_jobs,
    submit,
)
from tests.support import file_of, lines_of


def names(results):
    return [f"{entry['system']}@{entry['version']}" for entry in results["systems"]]


@pytest.mark.parametrize("metric", scoring.metric_classes())
def test_the_better_version_ranks_first_by_every_metric(corpus, metric):
    submit(corpus, "mt@old", POOR)
    submit(corpus, "mt@new", GOOD)
    results = leaderboard(corpus, metric)
    best = results["systems"][0]["scores"][metric]
    assert names(results) == ["mt@new", "mt@old"]
    assert [entry["cluster"] for entry in results["systems"]] == [1, 2]
    assert best["change"] == "better"
    assert best["low"] < best["score"] < best["high"]


def test_the_same_output_under_two_names_ties_with_p_1(corpus):
    submit(corpus, "mt@1", GOOD)
    submit(corpus, "mt@2", GOOD)
    first, second = leaderboard(corpus)["systems"]
    assert (first["rank"], second["rank"], second["cluster"]) == (1, 1, 1)
    assert {cell["p_value"] for cell in second["scores"].values()} == {1}


def test_versions_are_ordered_by_date(api, corpus):
    system = submit(corpus, "mt@b", POOR).version.system
    submit(corpus, "mt@a", GOOD, date=datetime.date(2020, 1, 1))
    history = api.get(f"/api/v1/systems/{system.pk}/history/?corpus={corpus.pk}").json()
    assert names(history) == ["mt@a", "mt@b"]
    assert history["systems"][1]["scores"]["bleu"]["change"] == "worse"
    assert names(leaderboard(corpus, newest=True)) == ["mt@b"]


def test_an_untranslated_output_is_flagged_and_comes_last(corpus):
    submit(corpus, "copy@1", SOURCE)
    submit(corpus, "noise@1", ["???"] * len(SOURCE))
    last = leaderboard(corpus)["systems"][-1]
    assert (last["system"], last["rank"]) == ("copy", None)
    assert last["warnings"][0].startswith("Untranslated")


def test_a_human_translation_is_marked(pages, corpus):
    submit(corpus, "agency@1", GOOD, human=True)
    assert leaderboard(corpus)["systems"][0]["human"]
    assert '<span class="tag">human</span>' in pages.get(f"/admin/corpus/{corpus.pk}/").text


def test_stored_scores_at_every_level_are_the_librarys(api, project, data, monkeypatch):
    """On scattered documents, in several batches and blocks, with some references absent."""
    monkeypatch.setattr("scoring.testset.BATCH_SIZE", 170)
    folder = data / "mlqe-et-en"
    output, documents = lines_of(folder / "mt.en"), lines_of(folder / "doc_ids")[1:]
    references = [[x.strip() * (n % 7 > 0) for n, x in enumerate(lines_of(folder / "ref-2.en"))]]
    domains = [f"size{len(name) % 3}" for name in documents]
    docs = file_of([f"{domain}\t{name}" for domain, name in zip(domains, documents, strict=True)])
    corpus = make_corpus(project, source=None, references=[file_of(references[0])], docs=docs)
    submit(corpus, "mt@1", output)

    def get(path):
        return api.get(f"/api/v1/corpora/{corpus.pk}/{path}").json()

    testset = scoring.TestSet(references, documents=documents, domains=domains)
    by_segment, by_document = (
        get(f"{x}/?page_size=1000")["results"] for x in ("segments", "documents")
    )
    overall, in_domain = (
        get(f"leaderboard/{q}")["systems"][0]["scores"] for q in ("", "?domain=size1")
    )
    for name, result in scoring.evaluate(testset, [output], scoring.metric_classes())[0].items():
        segments = [row["scores"].get("mt@1", {}).get(name, float("nan")) for row in by_segment]
        assert segments == pytest.approx(result.segment_scores().tolist(), nan_ok=True)
        found = {row["name"]: row["scores"]["mt@1"][name] for row in by_document}
        assert found == pytest.approx(result.document_scores())
        assert overall[name]["score"] == pytest.approx(result.score)
        assert in_domain[name]["score"] == pytest.approx(result.domain_scores()["size1"])
        assert (in_domain[name]["low"], in_domain[name]["high"]) == pytest.approx(
            result.interval("size1")
        )


def test_a_changed_setting_makes_only_its_scores_stale_and_keeps_them_as_history(pages, corpus):
    submission = submit(corpus, "mt@1", [line.upper() for line in GOOD])
    configure(corpus, lowercase=True)
    [entry] = leaderboard(corpus, "bleu")["systems"]
    assert [name for name, cell in entry["scores"].items() if cell["stale"]] == ["bleu"]
    assert entry["rank"] is None
    assert "Score again" in pages.get(f"/admin/corpus/{corpus.pk}/").text
    pages.post(f"/admin/corpus/{corpus.pk}/rescore/")
    run_jobs()
    assert leaderboard(corpus)["systems"][0]["scores"]["bleu"]["score"] > 50
    assert submission.scores.count() == 8
    assert services.queue_scoring(corpus) == []


@pytest.mark.parametrize("page", ["/admin/corpus/{}/", "/api/v1/corpora/{}/leaderboard/"])
def test_a_leaderboard_reads_no_text_and_its_queries_do_not_grow(pages, corpus, page):
    def queries(versions):
        for label in versions:
            submit(corpus, f"mt@{label}", GOOD[:label] + POOR[label:])
        with CaptureQueriesContext(connection) as captured:
            assert pages.get(page.format(corpus.pk)).status_code == 200
        return [query["sql"] for query in captured]

    few, many = queries([1, 2]), queries([3, 4, 5, 6])
    assert len(few) == len(many)
    assert not any('."text"' in sql for sql in many)


def test_users_text_stays_text_on_every_page(pages, project):
    markup = "<img src=x onerror=alert(1)>"
    texts = {"source": file_of([markup]), "references": [file_of([markup])]}
    corpus = make_corpus(project, markup, docs=file_of([f"{markup}\t{markup}"]), **texts)
    version = submit(
        corpus, f"{markup}@{markup}", [markup], note=markup, glossary=file_of([f"a\t{markup}"])
    ).version
    paths = [
        "",
        "corpora/corpus/",
        "jobs/job/",
        "systems/submission/",
        f"system/{version.system_id}/",
    ]
    paths += [f"corpus/{corpus.pk}/{tail}" for tail in ("", "documents/", "documents/1/")]
    for path in [*paths, f"systems/version/{version.pk}/change/"]:
        text = pages.get(f"/admin/{path}").text
        assert "&lt;img" in text, path
        assert markup not in text, path


def test_right_to_left_text_takes_its_direction_from_the_language(pages, project):
    texts = {"source": None, "references": [file_of(["Intel شركة"])], "docs": None}
    corpus = make_corpus(project, languages="en-ar", **texts)
    assert re.search(
        r'dir="rtl"\s*>Intel', pages.get(f"/admin/corpus/{corpus.pk}/documents/1/").text
    )


def test_empty_pages_say_what_to_do_next(pages, project):
    for path in ("", "corpora/corpus/", "systems/system/", "systems/version/"):
        assert "Upload a " in pages.get(f"/admin/{path}").text
    assert "No versions yet" in pages.get(f"/admin/corpus/{make_corpus(project).pk}/").text


@pytest.mark.parametrize(
    "query", ["domain=nonesuch", "metric=nonesuch", "metric=ltv", "domain=%00"]
)
def test_a_bad_filter_is_a_clear_refusal(api, pages, corpus, query):
    assert api.get(f"/api/v1/corpora/{corpus.pk}/leaderboard/?{query}").status_code == 400
    assert pages.get(f"/admin/corpus/{corpus.pk}/?{query}").status_code == 400


def test_lists_are_paged_and_filtered(api, corpus):
    page = api.get(f"/api/v1/corpora/{corpus.pk}/documents/?domain=chat&page_size=4&page=3").json()
    assert (page["count"], [row["name"] for row in page["results"]]) == (10, ["doc28", "doc29"])
    page = api.get(f"/api/v1/corpora/{corpus.pk}/segments/?document=2").json()
    assert [row["references"]["A"] for row in page["results"]] == REFERENCE[2:4]
    assert DOCS[2] == "{domain}\t{document}".format(**page["results"][0])
    assert api.get("/api/v1/corpora/?name=dogs").json()["count"] == 0


def test_the_openapi_schema_is_valid_and_complete(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/v1/corpora/{id}/leaderboard/" in (tmp_path / "schema.yml").read_text()


def test_migrations_match_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out


def test_workers_can_share_a_large_version_and_it_scores_the_same(project, corpus, monkeypatch):
    whole = submit(corpus, "mt@1", GOOD)
    monkeypatch.setattr("evalhub.scores.services._SPLIT_ABOVE", 10)
    shared = submit(make_corpus(project, "again"), "mt@1", GOOD)
    assert project.jobs.filter(arguments__submission=shared.pk, state="done").count() == 4
    one, other = (leaderboard(x.corpus)["systems"][0]["scores"] for x in (whole, shared))
    assert (len(one), one) == (7, other)

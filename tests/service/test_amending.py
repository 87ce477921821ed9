"""Mistakes can be put right, and putting one right changes nothing else."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.corpora.columns import texts_at
from evalhub.exchange import imports
from evalhub.exchange.judgments import import_judgments
from evalhub.judging.analysis.results import judgments
from evalhub.judging.imported.withdrawal import ImportRemoval
from evalhub.judging.models import Judge, JudgmentImport
from evalhub.judging.setup import services as judging
from evalhub.rankers import evaluations
from evalhub.rankers import services as rankers
from evalhub.scores.results import leaderboard
from scoring import InputError
from tests.service.conftest import (
    GOOD,
    POOR,
    REFERENCE,
    SOURCE,
    make_corpus,
    ranked,
    run_jobs,
    submit,
)
from tests.support import as_bytes, file_of


def patch(api, path, **body):
    return api.patch(f"/api/v1/{path}/", body, "application/json")


def test_a_ranker_follows_its_corpus_system_and_version_to_their_new_names(project, corpus, api):
    version = submit(corpus, "mt@1", GOOD).version
    ranker, _, evaluation = ranked(project, corpus, "r")
    patch(api, f"corpora/{corpus.pk}", name="pets: all")
    patch(api, f"systems/{version.system_id}", name="engine")
    patch(api, f"versions/{version.pk}", label="first")
    ranker.refresh_from_db()
    assert ranker.recipe["on"] == ["pets: all:engine@first"]
    job = rankers.retrain(ranker)
    run_jobs()
    job.refresh_from_db()
    assert "Nothing that it learns from has changed" in job.reason
    assert evaluations.is_current(evaluation)


def test_a_name_that_is_taken_is_refused_on_the_form_and_by_the_api(project, corpus, api, pages):
    make_corpus(project, "dogs")
    form = {"name": "dogs", "source_language": "de", "target_language": "en"}
    shown = pages.post(f"/admin/corpora/corpus/{corpus.pk}/change/", form).text
    assert "There is a corpus &#x27;dogs&#x27; already" in shown
    assert 'value="dogs"' in shown
    assert patch(api, f"corpora/{corpus.pk}", name="dogs").status_code == 400


def test_an_old_tab_does_not_put_back_a_name_that_was_changed_since(corpus, api, pages):
    path = f"/admin/corpora/corpus/{corpus.pk}/change/"
    inputs = re.findall(
        r'<input type="(?:text|hidden)" name="([^"]+)" value="([^"]*)"', pages.get(path).text
    )
    patch(api, f"corpora/{corpus.pk}", name="pets")
    pages.post(path, dict(inputs) | {"normalise": "on", "description": "about"})
    corpus.refresh_from_db()
    assert (corpus.name, corpus.description, corpus.normalise) == ("pets", "about", True)


def test_a_corrected_language_makes_stale_what_it_changes(corpus, api):
    submit(corpus, "mt@1", GOOD)
    assert patch(api, f"corpora/{corpus.pk}", target_language="no such").status_code == 400
    assert (
        patch(api, f"corpora/{corpus.pk}", target_language="ZH").json()["target_language"] == "zh"
    )
    corpus.refresh_from_db()
    scores = leaderboard(corpus)["systems"][0]["scores"]
    assert (scores["bleu"]["stale"], scores["chrf"]["stale"]) == (True, False)


@pytest.mark.parametrize("change", [{"segment_count": 5}, {"project": 0}, {"nmae": "x"}])
def test_a_patch_of_what_cannot_change_is_refused_whole(corpus, api, change):
    reply = patch(api, f"corpora/{corpus.pk}", description="new", **change)
    corpus.refresh_from_db()
    assert (reply.status_code, reply.json().keys(), corpus.description) == (400, change.keys(), "")


def test_what_was_read_can_be_sent_back_with_a_change(corpus, api):
    path = f"/api/v1/corpora/{corpus.pk}/"
    changed = api.get(path).json() | {"description": "new"}
    assert api.put(path, changed, "application/json").json() == changed


def test_importing_a_corpus_again_says_what_changed(project, corpus):
    def again(**settings):
        files = {"source": file_of(SOURCE), "references": [file_of(REFERENCE)]}
        return imports.import_corpus(
            project, "dogs", languages="de-en", **files, **settings
        ).changed

    assert [again(), again(lowercase=True), again(lowercase=True)] == [[], ["lowercase"], []]


FIXES = {"ids": ["id,reference", "2,fixed"], "whole": [REFERENCE[0], "fixed", *REFERENCE[2:]]}


@pytest.mark.parametrize("kind", FIXES)
def test_corrections_with_no_name_add_no_reference(corpus, kind):
    file = file_of(FIXES[kind], "fixes.csv" if kind == "ids" else "fixes.txt")
    with pytest.raises(InputError, match="looks like corrections to reference A"):
        imports.import_reference(corpus, file)
    assert corpus.references.count() == 1


def test_a_references_name_is_taken_in_any_case(corpus):
    revision = imports.import_reference(corpus, file_of(FIXES["whole"]), "a")
    assert (revision.reference.name, revision.changed, revision.added) == ("A", 1, False)


def test_removing_a_reference_brings_back_the_scores_from_before_it(corpus, api):
    submit(corpus, "mt@1", GOOD)
    before = leaderboard(corpus)
    added = imports.import_reference(corpus, file_of(POOR)).reference
    assert api.delete(f"/api/v1/references/{added.pk}/").status_code == 204
    corpus.refresh_from_db()
    assert leaderboard(corpus) == before


def test_without_its_last_reference_a_corpus_shows_no_scores(corpus, api):
    submit(corpus, "mt@1", GOOD)
    api.delete(f"/api/v1/references/{corpus.references.get().pk}/")
    corpus.refresh_from_db()
    assert leaderboard(corpus)["systems"][0]["scores"] == {}


@pytest.mark.parametrize(("page", "lines"), [("reference", GOOD), ("version", REFERENCE)])
def test_a_person_must_confirm_that_an_output_and_a_reference_are_the_same(
    corpus, pages, page, lines
):
    submit(corpus, "mt@1", GOOD)

    def upload(**more):
        file = SimpleUploadedFile("t.txt", as_bytes(["differs", *lines[1:]]))
        form = {"corpus": corpus.pk, "system": "mt", "version": "2", "file": file}
        reply = pages.post(f"/admin/upload/{page}/", form | more)
        return (
            "much the same text" in reply.text,
            corpus.references.count() + corpus.submissions.count(),
        )

    assert [upload(preview="yes"), upload(), upload(anyway="on")] == [
        (True, 2),
        (True, 2),
        (False, 3),
    ]


def test_a_script_is_warned_and_so_is_whoever_reads_the_leaderboard(corpus):
    assert "much the same text" in imports.submit(corpus, "mt", translations=REFERENCE).warnings[0]
    assert "very text of a reference" in leaderboard(corpus)["systems"][0]["warnings"][0]
    assert imports.submit(corpus, "person", translations=REFERENCE, human=True).warnings == []


def test_the_second_of_two_edits_of_a_segment_sees_the_first_before_it_replaces_it(corpus, pages):
    reference = corpus.references.get()
    path = f"/admin/reference/{reference.pk}/1/"

    def save(text, shown):
        before = re.search(r'name="before" value="([^"]*)"', shown.text)[1]
        return pages.post(path, {"text": text, "before": before})

    tab = pages.get(path)
    save("first", tab)
    refused = save("second", tab)
    assert "It now says: “first”" in refused.text
    assert texts_at(reference.texts.all(), [1]) == ["first"]
    save("second", refused)
    assert texts_at(reference.texts.all(), [1]) == ["second"]


def test_the_api_refuses_a_correction_of_text_that_is_no_longer_there(corpus, api):
    body = {"reference": corpus.references.get().pk, "number": 1, "before": REFERENCE[0]}
    replies = [api.post("/api/v1/corrections/", body | {"text": x}) for x in ("a", "a", "b")]
    assert [reply.status_code for reply in replies] == [200, 200, 409]


def test_an_edit_of_a_judge_does_not_bring_back_a_revoked_link(corpus):
    submit(corpus, "mt@1", GOOD)
    read_earlier = judging.create_campaign(corpus, "c", ["da"], judges=["a"]).judges.get()
    renewed = judging.change_judge(Judge.objects.get(), new_link=True).nonce
    assert judging.change_judge(read_earlier, group="late").nonce == renewed


def rate(corpus, *rows):
    import_judgments(corpus, file_of(["system,segment,judge,criterion,score", *rows], "j.csv"))
    return JudgmentImport.objects.last()


def means(corpus):
    criteria = judgments(corpus)["criteria"].items()
    return {
        (name, x["system"]): (x["mean"], x["n"]) for name, one in criteria for x in one["systems"]
    }


def test_taking_an_import_back_restores_what_it_revised_and_frees_what_it_held(corpus, api):
    submit(corpus, "mt", GOOD)
    other = submit(corpus, "other", POOR)
    rate(corpus, "mt,1,a,da,10", "mt,2,a,da,20")
    wrong = rate(corpus, "mt,1,a,da,90", "mt,2,a,da,20", "other,1,b,adequacy,5")
    assert ImportRemoval(wrong).carry_out()["goes"] == dict.fromkeys(
        ["judgments", "items", "judges", "criteria"], 1
    )
    assert means(corpus) == {("da", "mt"): (15, 2)}
    assert api.delete(f"/api/v1/submissions/{other.pk}/").status_code == 204


def test_taking_an_earlier_import_back_keeps_all_that_a_later_one_gave(corpus):
    submit(corpus, "mt", GOOD)
    first = rate(corpus, "mt,1,a,da,10", "mt,2,a,da,20", "mt,3,a,da,30")
    second = rate(corpus, "mt,1,a,da,90", "mt,2,a,da,20")
    ImportRemoval(first).carry_out()
    assert means(corpus) == {("da", "mt"): (55, 2)}
    ImportRemoval(second).carry_out()
    assert not corpus.campaigns.exists()


def test_the_same_file_twice_is_one_import(corpus):
    submit(corpus, "mt", GOOD)
    assert rate(corpus, "mt,1,a,da,10") == rate(corpus, "mt,1,a,da,10")

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.corpora import references
from evalhub.corpora.models import Correction
from evalhub.exchange.imports import import_reference
from evalhub.scores.results import leaderboard
from evalhub.systems.inspections import Inspection
from scoring import InputError
from tests.service.conftest import GOOD, REFERENCE, make_corpus, run_jobs, submit
from tests.support import file_of


def chrf(corpus):
    corpus.refresh_from_db()
    return leaderboard(corpus)["systems"][0]["scores"]["chrf"]


def test_a_correction_is_a_revision_that_makes_scores_stale_and_keeps_the_old_text(api, corpus):
    submit(corpus, "mt@1", GOOD)
    before = chrf(corpus)
    table = SimpleUploadedFile("fix.csv", f"id;reference\n2;{GOOD[1]}\n1;{REFERENCE[0]}\n".encode())
    reply = api.post(
        "/api/v1/references/", {"corpus": corpus.pk, "name": "A", "file": table}
    ).json()
    assert (reply["revision"], reply["changed"]) == (2, 1)
    [entry] = api.get("/api/v1/corrections/").json()["results"]
    assert (entry["number"], entry["before"], entry["author"]) == (2, REFERENCE[1], "manager")
    assert chrf(corpus) == before | {"stale": True}
    run_jobs()
    after = chrf(corpus)
    assert after["score"] > before["score"]
    assert not after["stale"]


def test_a_corrected_corpus_is_the_same_as_one_imported_so(project, corpus):
    import_reference(corpus, file_of(["", *GOOD[1:]]), "A")
    corpus.refresh_from_db()
    assert (
        corpus.fingerprint
        == make_corpus(project, "b", references=[file_of(["", *GOOD[1:]])]).fingerprint
    )


def test_a_reference_can_be_added_later_and_the_same_file_twice_is_harmless(project):
    corpus = make_corpus(project, references=[])
    submit(corpus, "mt@1", GOOD)
    assert [import_reference(corpus, file_of(x)).changed for x in (REFERENCE, REFERENCE, GOOD)] == [
        60,
        0,
        60,
    ]
    run_jobs()
    cell = chrf(corpus)
    assert (cell["score"], cell["signature"][:7], corpus.revision) == (100, "nrefs:2", 3)


def test_a_correction_that_fails_late_stores_nothing(corpus):
    with pytest.raises(InputError, match="line 3: its number fits no segment"):
        import_reference(corpus, file_of("id,reference\n1,new\n99,new\n", "fix.csv"), "A")
    corpus.refresh_from_db()
    assert (corpus.revision, Correction.objects.count()) == (1, 0)


def test_a_correction_during_scoring_is_not_mixed_into_the_score(corpus, monkeypatch):
    real = Inspection.of

    def correcting(*arguments):
        references.store(corpus, "A", GOOD)
        return real(*arguments)

    monkeypatch.setattr(Inspection, "of", correcting)
    assert submit(corpus, "mt@1", GOOD).scores.count() == 7
    assert (chrf(corpus)["score"], chrf(corpus)["stale"]) == (100, False)


def test_a_preview_stores_nothing_and_shows_the_columns_beside_a_problem(api, project):
    def preview(**more):
        file = SimpleUploadedFile("t.csv", b"Raw,Final\neins,one\n")
        return api.post(
            "/api/v1/corpora/preview/", {"project": project.pk, "name": "c", "file": file, **more}
        ).json()

    assert [column["heading"] for column in preview()["columns"]] == ["Raw", "Final"]
    assert "none of the columns" in preview()["problem"]
    assert preview(columns=["source=1", "reference=Final"])["rows"] == [["eins", "one"]]
    assert not project.corpora.exists()

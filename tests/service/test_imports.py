import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.corpora.models import Corpus, Segment
from evalhub.exchange import imports
from evalhub.exchange.exports import corpus_file
from evalhub.formats.files import InputFile
from evalhub.jobs.models import Job
from evalhub.systems.models import System, Translation, Version
from scoring import InputError
from tests.service.conftest import GOOD, POOR, REFERENCE, SOURCE, make_corpus, submit
from tests.support import as_bytes, file_of


def exported(corpus):
    return [json.loads(line) for line in b"".join(corpus_file(corpus).chunks).splitlines()]


def upload(lines):
    return SimpleUploadedFile("upload.txt", as_bytes(lines))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"references": [file_of(REFERENCE[:-1], "short.en")]},
            "short.en: it has 59 lines, but test.txt has 60",
        ),
        ({"languages": "de-xx"}, "Unknown language 'xx'"),
        ({"languages": ""}, "Nothing names the source language"),
        ({"source": file_of([*SOURCE[:-1], "a\0b"], "nul.de")}, "nul.de, line 60: .*NUL"),
        ({"docs": file_of(["a\tb\tc"] * 60, "d.tsv")}, "d.tsv, line 1"),
        ({"source": file_of(""), "references": [], "docs": None}, "no segments"),
        ({"tokeniser": "nonesuch"}, "not a valid choice"),
    ],
)
def test_a_bad_corpus_is_refused_and_nothing_is_stored(project, changes, message):
    with pytest.raises(InputError, match=message):
        make_corpus(project, **changes)
    assert not Corpus.objects.exists()
    assert not Segment.objects.exists()


def test_the_same_corpus_twice_is_harmless_and_another_is_refused(project, corpus):
    assert make_corpus(project) == corpus
    with pytest.raises(InputError, match="exists with other text"):
        make_corpus(project, references=[file_of(GOOD)])
    assert [row["references"] for row in exported(corpus)] == [[line] for line in REFERENCE]


def test_a_domain_in_another_case_is_the_same_domain(project):
    docs = file_of(["news\ta"] * 30 + ["News\ta"] * 30)
    corpus = make_corpus(project, docs=docs)
    assert (corpus.domains, corpus.document_count) == (["news"], 1)


def test_without_marked_documents_ten_segments_make_one(project):
    corpus = make_corpus(project, docs=None)
    assert not corpus.documents_marked
    assert [document.size for document in corpus.documents.all()] == [10] * 6


@pytest.mark.parametrize("missing", [{"source": None}, {"references": []}])
def test_either_side_may_be_missing(project, missing):
    submission = submit(make_corpus(project, **missing), "mt@1", GOOD)
    assert Job.objects.get().state == "done"
    assert submission.scores.count() == (7 if "source" in missing else 0)


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("new@1", GOOD[:-1], "has 59 lines, but the corpus cats has 60"),
        ("new@1", [*GOOD, "one more"], "has 61 lines"),
        ("mt@1", GOOD, "mt@1 exists on cats with other text"),
        ("mt", GOOD, "mt@1 exists on cats with other text"),
        ("new@", GOOD, "cannot be blank"),
        ("a@b@c", GOOD, "neither can contain it"),
    ],
)
def test_a_bad_submission_is_refused_and_nothing_is_stored(api, corpus, name, lines, message):
    submit(corpus, "mt@1", POOR)
    reply = api.post(
        "/api/v1/submissions/", {"corpus": corpus.pk, "name": name, "file": upload(lines)}
    )
    assert reply.status_code == 400
    assert message in reply.json()["detail"]
    assert (System.objects.count(), Version.objects.count(), Translation.objects.count()) == (
        1,
        1,
        60,
    )


def test_the_same_submission_twice_is_harmless(api, corpus):
    body = {"corpus": corpus.pk, "name": "mt@1", "translations": GOOD, "metadata": {"beam": 4}}
    replies = [api.post("/api/v1/submissions/", body, "application/json") for _ in range(2)]
    assert [reply.status_code for reply in replies] == [201, 200]
    assert (Job.objects.count(), Translation.objects.count()) == (1, 60)
    assert Version.objects.get().metadata == {"beam": 4}


@pytest.mark.parametrize("metadata", [{"a": "\0"}, {"a": "\ud800"}, ["a"]])
def test_metadata_that_cannot_be_stored_is_refused(api, corpus, metadata):
    body = {"corpus": corpus.pk, "name": "mt@1", "translations": GOOD, "metadata": metadata}
    assert api.post("/api/v1/submissions/", body, "application/json").status_code == 400


def test_a_corpuss_tokeniser_can_be_cleared(api, corpus):
    reply = api.patch(f"/api/v1/corpora/{corpus.pk}/", {"tokeniser": ""}, "application/json")
    assert reply.json()["tokeniser"] == ""


def test_the_upload_page_shows_why_it_refused(pages, corpus):
    form = {"corpus": corpus.pk, "system": "mt", "version": "1", "file": upload(GOOD[:3])}
    assert "upload.txt: it has 3 lines" in pages.post("/admin/upload/version/", form).text
    assert not System.objects.exists()


def test_a_version_keeps_its_one_glossary(api, project, corpus):
    version = submit(corpus, "mt@1", GOOD, glossary=file_of(["Katze\tcat"])).version
    with pytest.raises(InputError, match="another glossary"):
        submit(make_corpus(project, "more"), "mt@1", GOOD, glossary=file_of(["Katze\tdog"]))
    entries = api.get(f"/api/v1/versions/{version.pk}/glossary/").json()["results"]
    assert entries == [{"source": "Katze", "target": "cat"}]


def test_text_is_kept_as_given(project):
    texts = ["  spaced\t", "fu\u0308r", "a\u2028b", "", "\\N", "<b>&amp;"]
    corpus = make_corpus(project, source=file_of(texts), references=[file_of(texts)], docs=None)
    submit(corpus, "mt@1", texts)
    rows = [(r["source"], *r["references"], r["translations"]["mt@1"]) for r in exported(corpus)]
    assert rows == [(text,) * 3 for text in texts]


def test_wmt_xml_brings_languages_documents_and_later_a_submission(project, data):
    folder = data / "formats/wmt-xml"
    file = InputFile.open(folder / "sample-src-ref.xml")
    corpus = imports.import_corpus(project, "hausa", file=file).corpus
    for version, name in [("xml@1", "sample-hyp.xml"), ("text@1", "sample-hyp.ha")]:
        imports.submit(corpus, version, file=InputFile.open(folder / name))
    assert (corpus.languages, corpus.document_count) == ("en → ha", 73)
    assert all(
        row["translations"]["xml@1"] == row["translations"]["text@1"] for row in exported(corpus)
    )


def test_a_file_in_another_language_than_the_one_given_is_refused(project, data):
    file = InputFile.open(data / "formats/wmt-xml/sample-src-ref.xml")
    with pytest.raises(InputError, match="target language is ha, but de is expected"):
        imports.import_corpus(project, "hausa", file=file, languages="en-de")

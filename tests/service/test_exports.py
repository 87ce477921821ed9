"""What is written reads back the same, and no spreadsheet takes it for a formula."""

import csv
import io
import json
import zipfile
from itertools import count

import openpyxl
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from evalhub.accounts.services import ensure_project
from evalhub.corpora.services import configure
from evalhub.exchange import exports, imports
from evalhub.scores.results import leaderboard
from evalhub.systems.services import find_submission
from evalhub_client.operations.files import SCORE_LEVELS
from scoring import InputError
from tests.service.conftest import GOOD, make_corpus, submit
from tests.support import file_of

numbers = count()
AWKWARD = [
    *"aß我'\"=+-@,;\t\n<>&_ \x1b\u2028\u0301😀",
    "007",
    "NA",
    "_x0041_",
    "&amp;",
    "\\N",
    "<r>",
    "</r>",
]
texts = st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join) | st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff\ufffe\uffff"),
    max_size=12,
)
labels = st.sampled_from(["a", "=b", "c d", "007"])
rows = st.fixed_dictionaries(
    {
        "document": labels,
        "domain": labels,
        "source": texts,
        "references": st.lists(texts, min_size=2, max_size=2),
        "translations": st.fixed_dictionaries({"mt@1": texts, "mt@2": texts}),
    }
)
few = settings(
    max_examples=25,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def content(export):
    return b"".join(export.chunks)


def imported(data, name, **options):
    project = ensure_project(f"p{next(numbers)}")
    return imports.import_corpus(project, "c", file=file_of(data, name), **options).corpus


def records(corpus, keys=("document", "domain", "source", "references", "translations")):
    lines = content(exports.corpus_file(corpus)).decode().splitlines()
    return [{key: record[key] for key in keys} for record in map(json.loads, lines)]


@pytest.mark.parametrize("kind", ["jsonl", "csv", "xlsx", "tmx"])
@few
@given(original=st.lists(rows, min_size=1, max_size=4))
def test_a_corpus_comes_back_as_it_was(db, kind, original):
    corpus = imported(list(map(json.dumps, original)), "c.jsonl", languages="de-en")
    again = imported(content(exports.corpus_file(corpus, kind)), f"c.{kind}")
    kept = [key for key in original[0] if (kind, key) != ("tmx", "translations")]
    assert records(again, kept) == [{key: row[key] for key in kept} for row in original]
    assert (again.languages, again.fingerprint) == (corpus.languages, corpus.fingerprint)


@pytest.mark.parametrize("kind", ["jsonl", "csv", "xlsx", "text"])
@few
@given(original=st.lists(rows, min_size=1, max_size=4))
def test_translations_come_back_as_they_were(db, kind, original):
    corpus = imported(list(map(json.dumps, original)), "c.jsonl", languages="de-en")
    export = exports.translations_file(find_submission(corpus, "mt@1"), kind)
    imports.submit(corpus, "again@1", file=file_of(content(export), f"t.{export.suffix}"))
    for row in records(corpus):
        text = row["translations"]["mt@1"]
        assert row["translations"]["again@1"] == (
            text.replace("\n", " ") if kind == "text" else text
        )


@few
@given(original=st.lists(rows, min_size=1, max_size=4))
def test_a_corpus_as_text_files_comes_back_with_line_breaks_as_spaces(db, original):
    corpus = imported(list(map(json.dumps, original)), "c.jsonl", languages="de-en")
    archive = zipfile.ZipFile(io.BytesIO(content(exports.corpus_file(corpus, "text"))))
    files = {name: file_of(archive.read(name), name, format="text") for name in archive.namelist()}
    references = [files["reference.A.en"], files["reference.B.en"]]
    texts = {
        "source": files.get("source.de"),
        "references": references,
        "docs": files["documents.txt"],
    }
    again = records(make_corpus(corpus.project, "again", **texts))
    for row, before in zip(again, original, strict=True):
        assert row["references"] == [text.replace("\n", " ") for text in before["references"]]
        assert (row["document"], row["domain"]) == (before["document"], before["domain"])


def test_json_lines_keeps_blocks_ids_names_and_humans(project):
    table = file_of("id,de,reference 7\n007,eins,one\nx,zwei,\n", "t.csv")
    corpus = imports.import_corpus(project, "c", file=table, languages="de-en").corpus
    submit(corpus, "agency@1", ["1", "2"], human=True)
    first = content(exports.corpus_file(corpus))
    again = imported(first, "standard input")
    assert content(exports.corpus_file(again)) == first
    assert not again.documents_marked
    assert again.submissions.get().version.system.is_human


def test_text_that_looks_like_a_formula_stays_text(project):
    corpus = make_corpus(project, source=file_of(["=1+1", "-5"]), references=[], docs=None)
    table = list(csv.reader(io.StringIO(content(exports.corpus_file(corpus, "csv")).decode())))
    assert [row[3] for row in table[1:]] == ["'=1+1", "-5"]
    sheet = openpyxl.load_workbook(io.BytesIO(content(exports.corpus_file(corpus, "xlsx")))).active
    assert (sheet["D2"].value, sheet["D2"].data_type) == ("=1+1", "s")


def test_what_xlsx_cannot_hold_is_refused_before_any_byte(api, project):
    corpus = make_corpus(project, source=file_of(["a" * 40_000]), references=[], docs=None)
    reply = api.get(f"/api/v1/corpora/{corpus.pk}/export/?type=xlsx")
    assert (reply.status_code, "Row 2 does not fit" in reply.text) == (400, True)


@pytest.mark.parametrize(("level", "size"), list(zip(SCORE_LEVELS, [7, 14, 30, 60], strict=True)))
def test_scores_are_the_same_numbers_in_every_format(api, corpus, level, size):
    submit(corpus, "mt@1", GOOD)

    def download(kind):
        return api.get(
            f"/api/v1/corpora/{corpus.pk}/export-scores/?type={kind}&level={level}"
        ).getvalue()

    column = "score" if level in ("corpus", "domain") else "ter"
    expected = [json.loads(line)[column] for line in download("jsonl").splitlines()]
    assert len(expected) == size
    for kind, delimiter in [("csv", ","), ("text", "\t")]:
        table = csv.DictReader(io.StringIO(download(kind).decode("utf-8-sig")), delimiter=delimiter)
        assert [float(row[column]) for row in table] == expected
    headings, *cells = openpyxl.load_workbook(io.BytesIO(download("xlsx"))).active.values
    assert [row[headings.index(column)] for row in cells] == pytest.approx(expected)
    if level == "corpus":
        assert expected == [
            cell["score"] for cell in leaderboard(corpus)["systems"][0]["scores"].values()
        ]


def test_stale_scores_are_not_exported(corpus):
    submit(corpus, "mt@1", GOOD)
    configure(corpus, lowercase=True)
    with pytest.raises(InputError, match="stale"):
        exports.scores_file(corpus)

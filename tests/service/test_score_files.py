"""A metric's scores are read as its tool writes them, and land on the texts that it scored."""

import json
import math

import numpy as np
import pytest

from evalhub.exchange import imports
from evalhub.exchange.naming import Versions
from evalhub.exchange.score_files import scores_by_version
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import is_metricx_output
from evalhub.formats.records import Reading
from scoring import InputError
from tests.service.conftest import make_corpus
from tests.support import file_of, lines_of, workbook_of

SOURCE = ["eins", "zwei", "drei"]
OUTPUTS = {"a": ["one", "yes", "yes"], "b": ["one!", "two", "three"]}


def scores_in(corpus, file, versions=(), reading=None):
    named = Versions(corpus, file, versions)
    tables = scores_by_version(corpus, file, reading or Reading(), named, "", None)
    return {
        one.version.system.name: [None if math.isnan(x) else x for x in values]
        for one, values in tables.items()
    }


@pytest.fixture
def read(project):
    corpus = make_corpus(project, source=file_of(SOURCE), references=[], docs=None)
    for name, lines in OUTPUTS.items():
        imports.submit(corpus, name, translations=lines)
    return lambda content, name="s.txt", **options: scores_in(
        corpus, file_of(content, name), **options
    )


def printed(name, scores):
    return [f"{name}\tSegment {at}\tscore: {score}" for at, score in enumerate(scores)]


def comet_json(**outputs):
    files = {
        f"out/{name}.en": [
            {"src": source, "mt": text, "COMET": score}
            for source, text, score in zip(SOURCE, texts, [0.5, math.nan, 0.25], strict=True)
        ]
        for name, texts in outputs.items()
    }
    return json.dumps(files, indent=4)


def metricx(system, scores):
    rows = zip(SOURCE, OUTPUTS[system], scores, strict=True)
    return [json.dumps({"source": s, "hypothesis": h, "prediction": x}) for s, h, x in rows]


def test_comets_lines_give_each_files_segments_and_not_its_mean(read):
    pairs = zip(printed("runs/a.en", [0.1, 0.2, 0.3]), printed("b", [1, "nan", -3]), strict=True)
    lines = ["Seed set to 1", *(line for pair in pairs for line in pair), "b\tscore: -1.0000"]
    assert read(lines) == {"a": [0.1, 0.2, 0.3], "b": [1, None, -3]}


def test_comets_one_file_is_the_version_that_is_chosen(read):
    lines = printed("hyp.txt", [1, 2, 3])
    with pytest.raises(InputError, match=r"'hyp.txt' has not been submitted.*--version"):
        read(lines)
    assert read(lines, versions=["b"]) == {"b": [1, 2, 3]}


def test_a_line_that_comets_output_lacks_is_a_gap(read):
    assert read(printed("a", [1, 2, 3])[::2]) == {"a": [1, None, 3]}


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (printed("a", [1, 2, 3, 4]), "line 4: its segments count from 0, so 3 is past the 3"),
        (["a\tscore: 0.8000"], "no line has a segment's score"),
        (printed("x/a", [1, 2, 3]) + printed("y/a", [1, 2, 3]), "second score for segment 1"),
    ],
)
def test_comets_lines_that_cannot_be_placed_are_refused(read, lines, message):
    with pytest.raises(InputError, match=message):
        read(lines)


def test_comets_json_gives_each_files_segments(read):
    expected = [0.5, None, 0.25]
    assert read(comet_json(**OUTPUTS), "s.json") == {"a": expected, "b": expected}


def test_scores_of_another_versions_output_are_refused(read):
    with pytest.raises(InputError, match="it scores 'one!', but in a@1 segment 1 is 'one'"):
        read(comet_json(a=OUTPUTS["b"]), "s.json")
    for lines in (metricx("b", [1, 2, 3]), metricx("b", [1, 2, 3])[1:]):
        with pytest.raises(InputError, match=r"line 1: it scores .* but in a@1"):
            read(lines, "s.jsonl", versions=["a"])


def test_metricx_allows_failed_rows_and_says_that_lower_is_better(read):
    reading, lines = Reading(), metricx("a", [0, None, 2.5])
    assert read(lines, versions=["a"], reading=reading) == {"a": [0, None, 2.5]}
    assert "lower is better" in next(iter(reading.notices))
    assert is_metricx_output(file_of(lines))


def test_a_row_that_metricx_lacks_is_found_by_its_texts(read):
    assert read(metricx("a", [1, 2, 3])[::2], versions=["a"]) == {"a": [1, None, 3]}


def test_a_table_of_scores_that_has_predictions_is_still_a_table(read):
    row = json.dumps({"system": "a", "segment": 2, "prediction": "yes", "score": 7})
    assert read([row], "s.jsonl") == {"a": [None, 7, None]}


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";"])
def test_a_list_by_system_leaves_out_those_that_the_corpus_lacks(read, separator):
    reading = Reading()
    lines = [f"{name}{separator}{x}" for name in ("refB", "a") for x in (0.5, "None", -2)]
    assert read(lines, reading=reading) == {"a": [0.5, None, -2]}
    assert next(iter(reading.notices)).endswith("are left out: refB.")


def test_a_file_of_which_no_system_fits_is_refused(read):
    with pytest.raises(InputError, match="'x' has not been submitted"):
        read([f"{name}\t1" for name in "xxxyyy"], versions=["a"])


def test_a_score_for_each_system_is_not_taken_for_a_segments(read):
    with pytest.raises(InputError, match="1 scores for a@1, but cats has 3 segments"):
        read(["a\t0.8", "b\t0.7", "c\t0.6"])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0.5\nNaN\n-1e-2\n", [0.5, None, -0.01]),
        ("0,5\r\n0,25\r\n0,75\r\n", [0.5, 0.25, 0.75]),
        ("\n2\n3\n\n\n", [None, 2, 3]),
        ("1\n2\n\n", [1, 2, None]),
        ("My run\n\nscore\n1\n\n3\n", [1, None, 3]),
        ("1\n2\n3\nSystem score: 2\n", [1, 2, 3]),
        (workbook_of(Scores=[["comet"], [1], [None], [3]]), [1, None, 3]),
    ],
    ids=["NaN", "commas", "first empty", "last empty", "titles", "mean", "workbook"],
)
def test_one_score_a_line_follows_the_corpus(read, content, expected):
    assert read(content, versions=["a"]) == {"a": expected}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\n2\n", "2 scores for a@1, but cats has 3"),
        ("1\n2\n3\n2\n", "4 scores for a@1, but cats has 3"),
        ("1\ngood\n3\n", "line 2: the score 'good' is not a number"),
        ("1,70\n2,80\n3,55\n", "no column for: segment"),
        ("None\nNone\nNone\n", "it has no scores"),
    ],
)
def test_lines_that_are_not_a_score_for_each_segment_are_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, versions=["a"])


def test_one_score_a_line_needs_its_version(read):
    with pytest.raises(InputError, match="--version"):
        read("1\n2\n3\n")


def test_wmt23s_segment_scores_give_its_system_scores(project, data):
    folder = data / "wmt23"
    source = InputFile.open(folder / "sources/en-de.txt")
    corpus = make_corpus(project, source=source, references=[], docs=None, languages="en-de")
    for name in ("ONLINE-W", "AIRC"):
        lines = lines_of(folder / f"system-outputs/en-de/{name}.txt")
        imports.submit(corpus, name, translations=lines)
    found = scores_in(corpus, InputFile.open(folder / "human-scores/en-de.mqm.seg.score"))
    published = dict(map(str.split, lines_of(folder / "human-scores/en-de.mqm.sys.score")))
    for name in ("ONLINE-W", "AIRC"):
        rated = [score for score in found[name] if score is not None]
        assert (len(rated), np.mean(rated)) == (460, pytest.approx(float(published[name])))

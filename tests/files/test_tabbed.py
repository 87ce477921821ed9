"""`evalhub score` takes tabs as sacrebleu does, and says what they may be where it cannot tell."""

import io
import json
import sys

import pytest
import sacrebleu

from evalhub.cli.main import main
from tests.support import as_bytes

FIRST = [
    "The ferry leaves at noon today.",
    "Tickets are sold on the quay.",
    "Dogs travel for free.",
]
SECOND = ["The boat leaves at noon today.", "Tickets are sold at the pier.", "Dogs go for free."]
OUTPUT = [SECOND[0], FIRST[1], "Dogs can travel for free."]


def pasted(*columns):
    return ["\t".join(cells) for cells in zip(*columns, strict=True)]


def bleu(output, *references):
    return pytest.approx(sacrebleu.corpus_bleu(output, references).score)


@pytest.fixture
def score(capsys, monkeypatch):
    """Each system's BLEU, or None if refused, and what was said."""

    def score(*arguments, stdin=()):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_bytes(list(stdin)))))
        status = main(["score", *map(str, arguments), "--json"])
        printed, said = capsys.readouterr()
        if status:
            return None, said
        systems = json.loads(printed)["systems"]
        return {one["system"]: one["scores"]["bleu"]["score"] for one in systems}, said

    return score


@pytest.mark.parametrize("name", ["refs.txt", "refs.tsv"])
def test_num_refs_splits_the_references_and_the_last_keeps_further_tabs(score, write, name):
    second = [SECOND[0].replace(" ", "\t"), *SECOND[1:]]
    scores, _ = score(write(name, pasted(FIRST, second)), "-nr", 2, stdin=OUTPUT)
    assert scores == {"-": bleu(OUTPUT, FIRST, second)}


def test_a_line_with_too_few_references_is_refused(score, write):
    lines = [*pasted(FIRST, SECOND)[:2], FIRST[2]]
    assert "line 3: -nr asks for 2" in score(write("refs", lines), "-nr", 2, stdin=OUTPUT)[1]


def test_num_refs_takes_only_one_file(score, write):
    path = write("refs", pasted(FIRST, SECOND))
    assert "one file" in score(path, path, "-nr", 2, stdin=OUTPUT)[1]


def test_references_with_tabs_are_refused_until_they_are_explained(score, write):
    lines = [*pasted(FIRST, SECOND)[:2], FIRST[2]]
    scores, said = score(write("refs", lines), stdin=OUTPUT)
    assert scores is None
    assert "add -nr 2" in said
    for explanation in (["-nr", 1], ["--format", "text"]):
        assert score(write("refs", lines), *explanation, stdin=OUTPUT)[0] == {
            "-": bleu(OUTPUT, lines)
        }


@pytest.mark.parametrize(
    "lines", [[FIRST[0].replace(" ", "\t"), *FIRST[1:]], [f"\t{line}\t" for line in FIRST]]
)
def test_tabs_in_a_few_lines_or_around_all_are_text(score, write, lines):
    assert score(write("ref", lines), stdin=lines)[0] == {"-": pytest.approx(100)}


@pytest.mark.parametrize("name", ["table.tsv", "table.txt"])
def test_a_table_stays_a_table(score, write, name):
    table = write(name, ["source\treference", *pasted(["eins", "zwei", "drei"], FIRST)])
    assert score(table, stdin=OUTPUT)[0] == {"-": bleu(OUTPUT, FIRST)}


def test_tabs_on_standard_input_separate_systems_also_where_one_is_blank(score, write):
    blank = ["", *SECOND[1:]]
    scores, _ = score(write("ref", FIRST), "--paired-bs", stdin=pasted(OUTPUT, blank))
    assert scores == {"System 1": bleu(OUTPUT, FIRST), "System 2": bleu(blank, FIRST)}


@pytest.mark.parametrize("last", ["one", "one\ttwo\tthree"])
def test_a_line_with_another_number_of_systems_is_refused(score, write, last):
    _, said = score(write("ref", FIRST), stdin=[*pasted(OUTPUT, SECOND)[:2], last])
    assert "line 3: other lines have 2 systems" in said


def test_a_named_file_of_systems_is_refused_with_the_way_to_give_it(score, write):
    scores, said = score(write("ref", FIRST), "-i", write("both", pasted(OUTPUT, SECOND)))
    assert scores is None
    assert "2 systems, give it on standard input" in said


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["-l", "en-ja"], "-tok ja-mecab"),
        (["-l", "en:ko-KR"], "-tok ko-mecab"),
        (["-l", "en-th"], "-tok 13a"),
        (["-l", "en-zh"], ""),
        (["-l", "en-de"], ""),
        (["-l", "en-ja", "-tok", "char"], ""),
    ],
)
def test_a_default_tokeniser_that_is_not_sacrebleus_is_said(score, write, options, advice):
    _, said = score(write("ref", FIRST), *options, stdin=OUTPUT)
    assert advice in said
    assert bool(said) == bool(advice)

"""Inputs on which other tools have given wrong scores."""

import math
import random
import unicodedata

import pytest

import scoring
from scoring import InputError, metric_classes
from scoring.checks import inspect
from scoring.text.languages import split_pair, tag_for
from tests.support import lines_of

TEN_WORDS = "a b c d e f g h i j"


def test_a_blank_reference_is_absent():
    result = scoring.score(["a b c d"], [[TEN_WORDS], [" "]], "bleu")
    assert round(result.score, 1) == 22.3
    assert result.signature.startswith("nrefs:1|")


@pytest.mark.parametrize("metric", metric_classes())
def test_a_segment_with_no_reference_is_left_out_and_counted(metric):
    result = scoring.score(["a b c d e", "a x y"], [[TEN_WORDS, None]], metric)
    assert result.score == pytest.approx(scoring.score(["a b c d e"], [[TEN_WORDS]], metric).score)
    assert math.isnan(result.segment_scores()[1])
    assert "1 of 2 segments have no reference" in result.notes[0]


@pytest.mark.parametrize("metric", metric_classes())
def test_a_blank_translation_stays_in_and_scores_nothing(metric):
    result = scoring.score([TEN_WORDS, ""], [[TEN_WORDS] * 2], metric, documents=["x", "y"])
    best, worst = (100, 0) if result.metric.higher_is_better else (0, 100)
    assert result.segment_scores().tolist() == pytest.approx([best, worst])
    assert result.document_scores() == pytest.approx({"x": best, "y": worst})
    assert 0 < result.score < 100


def test_unequal_lengths_are_refused_with_both_counts():
    with pytest.raises(InputError, match=r"has 1 lines.* has 3"):
        scoring.score(["a"], [["a", "b", "c"]])


def test_references_that_are_not_a_list_of_lists_are_refused():
    with pytest.raises(InputError, match="one list of lines for each"):
        scoring.score(["a"], ["a"])


def test_nothing_is_scored_without_any_reference():
    with pytest.raises(InputError, match="No segment has a reference"):
        scoring.score(["a"], [[""]])


@pytest.mark.parametrize("metric", ["bleu", "ter"])
def test_unspaced_text_without_a_language_gets_a_message(metric):
    with pytest.raises(InputError, match="Name the target language"):
        scoring.score(["我今天很高兴"], [["我今天很开心"]], metric)


def test_a_short_exact_match_is_a_perfect_segment():
    assert scoring.score(["Save file"], [["Save file"]], "bleu").segment_scores()[0] == 100


def test_ter_is_not_clamped_and_says_that_lower_is_better():
    result = scoring.score(["a b c"], [["x"]], "ter")
    assert (result.score, result.metric.higher_is_better) == (300, False)


def test_ter_finishes_on_a_very_long_reordered_segment():
    words = [f"w{number % 3000}" for number in range(15_000)]
    shuffled = random.Random(1).sample(words, len(words))
    assert 90 < scoring.score([" ".join(shuffled)], [[" ".join(words)]], "ter").score <= 100


def test_composed_and_decomposed_letters_match_unless_that_is_turned_off():
    hypotheses, references = [unicodedata.normalize("NFD", "für")], [["für"]]
    assert scoring.score(hypotheses, references, "chrf").score == 100
    raw = scoring.score(hypotheses, references, "chrf", normalise=False)
    assert raw.score < 100
    assert raw.signature.endswith("unicode:none")


def test_an_untranslated_output_is_flagged_but_kept_names_are_not():
    sources = ["Guten Tag", "Berlin", "Danke"]
    assert inspect(
        scoring.TestSet([["Hello", "Berlin", "Thanks"]], sources=sources), sources
    ).untranslated
    assert not inspect(
        scoring.TestSet([["Hello", *sources[1:]]], sources=sources), sources
    ).untranslated


@pytest.mark.parametrize("pair", ["wmt22/de-en", "wmt24/en-ja"])
def test_drift_is_found_where_it_begins_and_nowhere_else(data, pair):
    testset = scoring.TestSet([lines_of(min((data / pair / "references").iterdir()))])
    outputs = [lines_of(path) for path in sorted((data / pair / "system-outputs").iterdir())]
    assert [inspect(testset, output).drift for output in outputs] == [None] * len(outputs)
    good = outputs[0]
    assert inspect(testset, [*good[:500], *good[501:], ""]).drift == (501, 1)
    assert inspect(testset, [*good[:500], "", *good[500:-1]]).drift in [(501, -1), (502, -1)]


@pytest.mark.parametrize("spelling", ["xx", "Klingonish", "", "x-private", "German source"])
def test_what_is_no_language_has_no_tag(spelling):
    assert tag_for(spelling) is None


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ("EN-DE", ("en", "de")),
        ("en_de", ("en", "de")),
        ("en-pt-BR", ("en", "pt-BR")),
        ("zh-Hans-en", ("zh-Hans", "en")),
        ("en_US-de_DE", ("en-US", "de-DE")),
        ("German-English", ("de", "en")),
    ],
)
def test_language_pairs_are_read_as_people_write_them(pair, expected):
    assert split_pair(pair) == expected

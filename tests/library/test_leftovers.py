"""Output that was not made ready for scoring, and text that BLEU cannot score, are named."""

import pytest

import scoring
from scoring import TestSet
from scoring.checks import inspect
from scoring.testset import BATCH_SIZE
from tests.support import lines_of

REFERENCE = 'The café\'s well-known "terrace" is closed.'


def warnings(output, reference=REFERENCE):
    return inspect(TestSet([[reference] * 10]), [output] * 10).warnings()


@pytest.mark.parametrize(
    ("output", "fault", "sign"),
    [
        ("The ter@@ race is closed.", "tokenised", "@@"),
        ("▁The ▁ter race ▁is ▁closed.", "tokenised", "▁"),
        ("The ter ##race is closed.", "tokenised", "##"),
        ("The ter￭ race is closed.", "tokenised", "￭"),
        ("The well @-@ known terrace is closed.", "tokenised", "@-@"),
        ("The terrace is closed . ", "tokenised", "full stop"),
        ("The &quot;terrace&quot; is closed.", "escaped", "entities"),
        ("The café&#39;s terrace is closed.", "escaped", "entities"),
        (r"The terrace is closed.\n", "escaped", r"\n"),
        (r"The caf\u00e9 is closed.", "escaped", r"\u00e9"),
    ],
)
def test_a_mark_that_the_reference_lacks_is_named_with_its_count(output, fault, sign):
    [warning] = warnings(output)
    assert warning.startswith(f"Still {fault}")
    assert sign in warning
    assert "10 of 10 segments" in warning
    assert warnings(output, reference=output.replace("closed", "shut")) == []


@pytest.mark.parametrize(
    "output",
    [
        "« La terrasse est fermée ! » Pourquoi ? Voici : il pleut ; voilà.",
        "Well . . .",
        "Well ...",
        "Open the .env file of R&D; then use .NET.",
        "## Heading",
        "@@ -1,3 +1,4 @@ def main():",
    ],
)
def test_french_spacing_and_code_are_no_fault(output):
    assert warnings(output) == []


def test_a_stray_mark_is_no_fault():
    output = ["It is &quot;shut&quot; .", *["It is shut."] * 99]
    assert inspect(TestSet([["It is closed."] * 100]), output).warnings() == []


def test_each_segment_counts_once_across_batches():
    size = BATCH_SIZE + 10
    findings = inspect(TestSet([["abc"] * size]), ["a@@ b@@ c"] * size)
    assert list(findings.leftovers.values()) == [size]


def test_without_references_the_source_is_the_measure():
    assert inspect(TestSet([], sources=["Es ist zu."]), ["It is shut ."]).leftovers
    assert not inspect(TestSet([], sources=["Es ist zu ."]), ["It is shut ."]).leftovers


@pytest.mark.parametrize(
    ("reference", "outputs"),
    [
        ("wmt22/en-de/references/*", "wmt22/en-de/system-outputs/*"),
        ("wmt24/en-ja/references/*", "wmt24/en-ja/system-outputs/*"),
        ("multeval-ter/refs*", "multeval-ter/hyps*"),
    ],
)
def test_published_outputs_raise_no_alarm(data, reference, outputs):
    testset = TestSet([lines_of(min(data.glob(reference)))])
    found = [inspect(testset, lines_of(path)).leftovers for path in data.glob(outputs)]
    assert found
    assert not any(found)


def test_bleu_says_when_there_are_no_four_grams():
    lines = ["Open", "Close the window"]
    result = scoring.score(lines, [lines])
    assert result.score == 0
    assert "no 4-grams" in result.notes[0]


def test_one_long_reference_anywhere_is_enough_for_bleu():
    lines = [*["Open"] * (BATCH_SIZE + 10), "Close the window."]
    assert scoring.score(lines, [lines]).notes == []

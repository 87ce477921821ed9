"""Which column of a table is a version's output."""

import json

import pytest

from evalhub.exchange import imports
from evalhub.formats.hints import Hints
from scoring import InputError
from tests.service.conftest import GOOD, POOR, REFERENCE, SIZE, SOURCE
from tests.support import file_of


def sheet(*headings, columns=()):
    rows = map("\t".join, zip(SOURCE, REFERENCE, GOOD, POOR, strict=True))
    file = file_of(["\t".join(headings), *rows], "sheet.tsv")
    file.hints = Hints(columns=columns)
    return file


def stored(corpus, name, file):
    [submission] = imports.submit(corpus, name, file=file).submissions
    return list(submission.texts.order_by("number").values_list("text", flat=True))


@pytest.mark.parametrize("heading", ["DeepL", "deepl", "DeepL output", "DeepL (en)", "DeepL v2"])
def test_a_version_is_the_column_that_bears_its_name(corpus, heading):
    assert stored(corpus, "DeepL@2", sheet("Source", "Reference", heading, "Google")) == GOOD


def test_a_chosen_column_comes_before_one_that_bears_the_name(corpus):
    file = sheet("Source", "Reference", "DeepL", "Google", columns=["translation=Google"])
    assert stored(corpus, "DeepL@2", file) == POOR


@pytest.mark.parametrize("heading", ["Reference", "Target", "English"])
def test_the_reference_is_not_taken_for_output_beside_other_columns(corpus, heading):
    with pytest.raises(InputError, match="'DeepL', 'Google'"):
        stored(corpus, "Ours@1", sheet("Source", heading, "DeepL", "Google"))
    assert not corpus.submissions.exists()


def test_a_corpus_names_each_engine_columns_version(project):
    choices = ["translation:DeepL@2=DeepL", "translation:Other=4"]
    file = sheet("Source", "Reference", "DeepL", "Google", columns=choices)
    found = imports.import_corpus(project, "a", file=file, languages="de-en")
    assert [str(one.version) for one in found.submissions] == ["DeepL@2", "Other@1"]


@pytest.mark.parametrize("heading", [[], ["prediction"]])
def test_a_file_of_scores_is_not_a_translation(corpus, heading):
    scores = [*heading, *(f"0.{n}" for n in range(SIZE))]
    with pytest.raises(InputError, match="numbers, which are not translations"):
        stored(corpus, "mt@1", file_of(scores, "scores.csv" if heading else "scores.txt"))


def test_a_column_of_labels_is_not_a_reference(project):
    file = file_of(["text,target", "Guten Tag,0", "Nein danke,1"], "a.csv")
    with pytest.raises(InputError, match="column 2 holds numbers"):
        imports.import_corpus(project, "a", file=file, languages="de-en")


def test_numbers_may_translate_numbers(project):
    file = file_of(["source;target", "1,5;1.5", "2,5;2.5"], "a.csv")
    assert imports.import_corpus(project, "a", file=file, languages="de-en").corpus.has_references


def test_a_column_headed_translation_that_is_the_reference_is_not_taken(corpus):
    with pytest.raises(InputError, match="'DeepL', 'Google'"):
        stored(corpus, "Ours@1", sheet("Source", "Translation", "DeepL", "Google"))


def test_scores_before_tabs_are_not_stored_as_text(corpus):
    with pytest.raises(InputError, match="2 parts, between tabs"):
        stored(corpus, "mt@1", file_of([f"-0.3\t{text}" for text in GOOD]))


def test_a_language_models_batch_is_put_in_order_by_its_ids(corpus):
    replies = [
        json.dumps({"custom_id": f"request-{n}", "output": x}) for n, x in enumerate(GOOD, 1)
    ]
    assert stored(corpus, "mt@1", file_of(replies[::-1], "batch.jsonl")) == GOOD

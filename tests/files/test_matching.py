"""A translation file with ids or sources is matched by them."""

import pytest

from evalhub.formats.matching import Anchor
from scoring import InputError
from tests.files.reading import matched
from tests.support import file_of, zip_of

SOURCES = ["Ja", "für dich", "Ja"]
PLAIN = [Anchor("", "", source) for source in SOURCES]
KEYED = [Anchor(key, "", source) for key, source in zip("xyz", SOURCES, strict=True)]
DOCUMENTS = [Anchor("", name, source) for name, source in zip("aab", SOURCES, strict=True)]
RIGHT = ["yes", "for you", "yeah"]


@pytest.mark.parametrize(
    ("anchors", "content"),
    [
        (KEYED, "id,mt\nz,yeah\nx,yes\ny,for you\n"),
        (PLAIN, "id,translation\n3,yeah\n1,yes\n2,for you\n"),
        (PLAIN, "id,translation\n3.0,yeah\n1.0,yes\n2.0,for you\n"),
        (PLAIN, "id,translation\n2,yeah\n0,yes\n1,for you\n"),
        (PLAIN, "source,target\nfu\u0308r  dich ,for you\nJa,yes\nJa,yeah\n"),
        (KEYED, "id,source,target\n7,für dich,for you\n8,Ja,yes\n9,Ja,yeah\n"),
        (DOCUMENTS, "document,source,output\nb,Ja,yeah\na,Ja,yes\na,für dich,for you\n"),
        (DOCUMENTS, "doc,id,output\nb,1,yeah\na,2,for you\na,1,yes\n"),
        (PLAIN, "source,reference,hypothesis\nJa,?,yes\nfür dich,?,for you\nJa,?,yeah\n"),
        (PLAIN, "Translation\nyes\n\nfor you\nyeah\n\n"),
    ],
)
def test_rows_find_their_segments(anchors, content):
    assert matched(file_of(content, "t.csv"), anchors) == RIGHT


def test_a_folder_is_matched_by_its_file_names():
    assert (
        matched(file_of(zip_of({"b.en.txt": ["yeah"], "a.en.txt": RIGHT[:2]}), "t.zip"), DOCUMENTS)
        == RIGHT
    )


def test_one_column_keeps_its_commas_and_its_blank_translations():
    assert matched(file_of("translation\nyes, sir\n\nyeah\n", "t.csv"), PLAIN) == [
        "yes, sir",
        "",
        "yeah",
    ]


def test_a_repeated_source_may_be_translated_once():
    assert matched(file_of("de,en\nJa,yes\nfür dich,for you\n", "t.csv"), PLAIN) == [
        "yes",
        "for you",
        "yes",
    ]


def test_the_versions_name_picks_among_several_columns():
    content = "id,mt@1,mt@2\n1,a,yes\n2,b,for you\n3,c,yeah\n"
    assert matched(file_of(content, "t.csv"), PLAIN, "mt@2") == RIGHT
    with pytest.raises(InputError, match="several translations: mt@1, mt@2"):
        matched(file_of(content, "t.csv"), PLAIN, "mt@3")


@pytest.mark.parametrize(
    ("anchors", "content", "message"),
    [
        (KEYED, "id,mt\nx,a\ny,b\n", "covers 2 of the corpus's 3 segments.*lacks is segment 3"),
        (KEYED, "id,mt\nx,a\ny,b\nq,c\n", "line 4: its id fits no segment"),
        (KEYED, "id,mt\nx,a\ny,b\nz,c\nx,d\n", "line 5: .*repeated"),
        (KEYED, "id,source,mt\nx,Ja,a\ny,Nein,b\nz,Ja,c\n", "line 3: .*its source is another"),
        (PLAIN, "id,mt\nx,a\ny,b\nz,c\n", "ids are not the corpus's"),
        (PLAIN, "mt\na\nb\n", "2 rows, but the corpus has 3"),
        (PLAIN, "source (fr),mt\nOui,a\n", "source language is fr, but de is expected"),
    ],
)
def test_what_does_not_fit_is_refused(anchors, content, message):
    with pytest.raises(InputError, match=message):
        matched(file_of(content, "t.csv"), anchors)


def test_a_correction_may_cover_a_few_segments():
    assert matched(file_of("id,target\ny,thee\n", "t.csv"), KEYED, partial=True) == [
        None,
        "thee",
        None,
    ]

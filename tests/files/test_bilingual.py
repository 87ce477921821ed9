"""TMX, PO and TBX."""

import pytest
from lxml import etree

from evalhub.formats import tmx
from evalhub.formats.records import Reading, Row
from evalhub.formats.wordlists import read_background, read_glossary
from scoring import InputError
from scoring.text.codes import Code, codes_of, with_codes
from tests.files.reading import pairs, read
from tests.support import file_of


def memory(*units, source="de"):
    body = "".join(units)
    return file_of(f'<tmx><header srclang="{source}"/><body>{body}</body></tmx>', "t.tmx")


def unit(about="", german="Tor", english="Gate", more=""):
    return (
        f'<tu {about}>{more}<tuv xml:lang="de"><seg>{german}</seg></tuv>'
        f'<tuv xml:lang="en"><seg>{english}</seg></tuv></tu>'
    )


def exported(rows):
    return "".join(tmx.write(rows, "de", "en"))


@pytest.mark.parametrize("header", ["*all*", "de"])
def test_a_units_own_source_language_gives_the_direction(header):
    assert pairs(memory(unit('srclang="EN"'), source=header)) == [("Gate", "Tor")]


def test_units_of_the_other_direction_are_turned_round_and_counted():
    rows, reading = read(memory(unit(), unit('srclang="en"'), unit('srclang="*all*"')))
    assert [row.source for row in rows] == ["Tor"] * 3
    assert list(reading.notices) == [
        "t.tmx: units translated from en are read the other way round, from de: 1."
    ]


def test_a_direction_that_nothing_states_is_said_to_be_assumed():
    assert "names no source language" in next(iter(read(memory(unit(), source="*all*"))[1].notices))
    assert not read(memory(unit(), source="*all*"), "en-de")[1].notices


def test_a_code_has_one_name_in_both_languages_whatever_links_its_ends():
    german = '<bpt i="1" x="5">[</bpt>ein<ept i="1">]</ept><ph>&lt;br/&gt;</ph>Tor'
    english = '<bpt i="2" x="5">[</bpt>a<ept i="2">]</ept><ph>&lt;br/&gt;</ph>gate'
    ((source, reference),) = pairs(memory(unit("", german, english)))
    assert (source, reference) == ("ein Tor", "a gate")
    for text in (source, reference):
        assert list(map(str, codes_of(text))) == ["<5>", "</5>", "<br/>"]


def test_properties_are_attributes_unless_they_are_a_tools_own():
    properties = (
        '<note>Seen</note><prop type="x-Context">0, 0</prop><prop type="project"> </prop>'
        '<prop type="x-Client:MultiplePicklist">North</prop>'
        '<prop type="x-Client:MultiplePicklist">South</prop>'
    )
    (row,), _ = read(memory(unit(more=properties)))
    assert row.attributes == {"note": "Seen", "Client": "North; South"}


def test_attributes_and_exclusions_come_back():
    attributes = {"customer": 'A & "B"\r\n', "document": "d", "origin": "o", "size:Integer": "4"}
    rows = [Row("Tor", {"A": "Gate"}, attributes=attributes, excluded=True), Row("Tür")]
    again, _ = read(file_of(exported(rows), "t.tmx"))
    assert [(x.attributes, x.excluded, x.document) for x in again] == [
        (attributes, True, ""),
        ({}, False, ""),
    ]


def test_tmx_codes_are_written_as_they_were_read():
    german = '<hi x="1">ein</hi> <bpt i="1" x="2">&lt;b&gt;</bpt>Tor<ept i="1">&lt;/b&gt;</ept>'
    rows, _ = read(memory(unit(german=german)))
    assert f"<seg>{german}</seg>" in exported(rows)


@pytest.mark.parametrize(
    "codes",
    [
        [Code(0, "open", "1", '<g id="1">'), Code(3, "close", "1", "</g>")],
        [Code(0, "close", "b", "<b}"), Code(1, "alone", "2"), Code(7, "open", "b", "{b>")],
        [Code(0, "open", "a"), Code(1, "open", "b"), Code(2, "close", "a"), Code(3, "close", "b")],
        [Code(1, "alone", "1", '<ph x="1">never closed')],
        [Code(1, "alone", "other", '<ph x="1"/>')],
        [Code(1, "alone", "1", "<br/>")],
    ],
)
def test_codes_of_any_format_come_back_from_tmx_elements(codes):
    text = with_codes("ein\x0bTor", codes)
    content = exported([Row(text, {"A": text})])
    (row,), _ = read(file_of(content, "t.tmx"))
    assert (row.source, list(codes_of(row.source))) == (text, codes)
    assert list(codes_of(row.references["A"])) == codes
    inside = etree.fromstring(content.encode()).iterfind(".//seg/*")
    assert {element.tag for element in inside} <= {"bpt", "ept", "it", "ph"}


ARABIC = "n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5"


def catalogue(header, size):
    forms = "".join(f'msgstr[{index}] "form {index}"\n' for index in range(size))
    message = f'msgid "A gate"\nmsgid_plural "%d gates"\n{forms}'
    return file_of(f'msgid ""\nmsgstr "{header}\\n"\n\n{message}', "t.po")


@pytest.mark.parametrize(
    ("header", "size", "singular", "plural"),
    [
        (f"Plural-Forms: nplurals=6; plural={ARABIC};", 6, 1, 3),
        ("Plural-Forms: nplurals = 2; plural = (n == 1)", 2, 1, 0),
        ("Plural-Forms: nplurals=1; plural=0;", 1, 0, 0),
        ("Language: ar", 6, 1, 3),
        ("Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;", 2, 0, 1),
    ],
)
def test_plurals_are_the_forms_that_gettext_would_show(header, size, singular, plural):
    assert pairs(catalogue(header, size)) == [
        ("A gate", f"form {singular}"),
        ("%d gates", f"form {plural}"),
    ]


@pytest.mark.parametrize(
    "header", ["Plural-Forms: plural=n+;", "Plural-Forms: plural=n/0;", "A: b"]
)
def test_plurals_that_nothing_explains_are_refused(header):
    with pytest.raises(InputError, match="Plural-Forms"):
        read(catalogue(header, 3))


def test_a_fuzzy_entry_is_output_but_no_reference():
    content = '#, fuzzy\nmsgid "Tor"\nmsgstr "Goal"\n\nmsgid "Tür"\nmsgstr "Door"\n'
    header = 'msgid ""\nmsgstr "X-Source-Language: de\\n"\n\n'
    rows, reading = read(references=[file_of(header + content, "t.po")])
    assert [row.references["A"] for row in rows] == ["", "Door"]
    assert list(reading.notices) == ["t.po: fuzzy translations are not taken as references: 1."]
    output = file_of(header + content, "t.po")
    output.holds_output = True
    assert [row.translations for row in read(output)[0]] == [{"MT": "Goal"}, {"MT": "Door"}]


def target_term(first, second=""):
    content = (
        '<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min">'
        '<conceptEntry><langSec xml:lang="de"><termSec><term>Tor</term></termSec></langSec>'
        f'<langSec xml:lang="en"><termSec><term>first</term>{first}</termSec>'
        f"<termSec><term>second</term>{second}</termSec></langSec></conceptEntry></tbx>"
    )
    (term,) = read_glossary(file_of(content, "g.tbx"), Reading("de", "en"))
    return term.target


@pytest.mark.parametrize(
    "status",
    [
        '<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>',
        '<termNote type="administrativeStatus">admittedTerm-admn-sts</termNote>',
        '<termNote type="normativeAuthorization">supersededTerm</termNote>',
        '<termNoteGrp><termNote type="usageStatus">notRecommended</termNote></termNoteGrp>',
        "<min:administrativeStatus> deprecatedTerm-admn-sts </min:administrativeStatus>",
        '<descrip type="Status">Forbidden</descrip>',
    ],
)
def test_a_terms_status_makes_way_for_another(status):
    assert target_term(status) == "second"


def test_the_preferred_term_comes_first():
    preferred = '<termNote type="administrativeStatus">preferredTerm-admn-sts</termNote>'
    assert target_term("", preferred) == "second"


def test_words_in_a_note_are_no_status():
    notes = '<termNote type="usageNote">deprecated</termNote><termNote>Not deprecated</termNote>'
    assert target_term(notes, '<termNote type="usageNote">preferred</termNote>') == "first"


def test_a_glossary_named_tsv_may_have_been_saved_with_semicolons():
    terms = read_glossary(file_of("Tor;gate\nalte Tür;old door\n", "g.tsv"), Reading("de", "en"))
    assert terms == [("Tor", "gate"), ("alte Tür", "old door")]


def test_a_background_whose_totals_are_no_numbers_is_refused_at_their_line():
    with pytest.raises(InputError, match="line 2: each row must be"):
        read_background(file_of("word,count,documents\n*,#N/A,9\nTor,3,2\n", "b.csv"))


@pytest.mark.parametrize(
    "note",
    [
        '<termNote type="forbidden">true</termNote>',
        '<termNote type="usageStatus">Do not use</termNote>',
    ],
)
def test_a_term_that_a_tool_forbids_in_its_own_words_is_left_out(note):
    terms = f"<tig><term>Cards</term>{note}</tig><tig><term>Karten</term></tig>"
    text = (
        '<martif><termEntry><langSet xml:lang="en"><tig><term>cards</term></tig></langSet>'
        f'<langSet xml:lang="de">{terms}</langSet></termEntry></martif>'
    )
    assert pairs(file_of(text, "a.tbx"), "en-de") == [("cards", "Karten")]

"""XLIFF as the standard has it, and as translation tools write it."""

import tracemalloc

import pytest

from evalhub.formats import files
from evalhub.formats.matching import Anchor
from evalhub.formats.readers import rows_of
from evalhub.formats.records import Reading
from scoring import InputError
from scoring.text.codes import codes_of
from tests.files.reading import matched, pairs, read
from tests.support import file_of

TOOLS = 'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:mq="MQXliff"'
PHRASE = 'xmlns:m="http://www.memsource.com/mxlf/2.0"'


def version_1(body, header="", namespaces=TOOLS, target="en"):
    return file_of(
        f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {namespaces}>'
        f'<file original="f" source-language="de" target-language="{target}">'
        f"<header>{header}</header><body>{body}</body></file></xliff>",
        "t.xlf",
    )


def version_2(body):
    return file_of(
        '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="de" '
        f'trgLang="en"><file id="f">{body}</file></xliff>',
        "t.xlf",
    )


def unit(source="Tor", target="Gate", about="", state="", more="", name="u"):
    sides = f"<source>{source}</source><target {state}>{target}</target>"
    return f'<trans-unit id="{name}" {about}>{sides}{more}</trans-unit>'


def segment(source="Tor", target="Gate", about="", more=""):
    sides = f"<source>{source}</source><target>{target}</target>"
    return f'<unit id="u">{more}<segment {about}>{sides}</segment></unit>'


def mark(mid, text):
    return f'<mrk mtype="seg" mid="{mid}">{text}</mrk>'


def segmented(source, target, details=""):
    more = f"<seg-source>{source}</seg-source><sdl:seg-defs>{details}</sdl:seg-defs>"
    return unit("whole", target, more=more)


def trados(about, target="Gate"):
    return version_1(segmented(mark(1, "Tor"), mark(1, target), f'<sdl:seg id="1" {about}/>'))


def phrase(about, source="Tor", target="Gate", more=""):
    return version_1(unit(source, target, about, more=more), namespaces=PHRASE)


def only(file):
    (row,), _ = read(file)
    return row


def shown(text):
    result = str(text)
    for code in reversed(codes_of(text)):
        result = f"{result[: code.at]}{code}{result[code.at :]}"
    return result


def test_marked_segments_pair_up_by_their_mid_and_are_keyed_by_it():
    source = f'<g id="9">{mark(4, "Eins.")} {mark(5, "Zwei.")}</g> {mark(6, "Drei.")}'
    rows, _ = read(version_1(segmented(source, mark(6, "Three.") + mark(4, "One.") + mark(5, ""))))
    assert [(row.key, row.source, row.references) for row in rows] == [
        ("u/4", "Eins.", {"A": "One."}),
        ("u/5", "Zwei.", {}),
        ("u/6", "Drei.", {"A": "Three."}),
    ]


def test_a_target_that_ignores_the_segments_translates_the_whole_unit():
    source = f"{mark(1, 'Eins.')} {mark(2, 'Zwei.')}"
    body = unit("Eins. Zwei.", "One, two.", more=f"<seg-source>{source}</seg-source>")
    assert pairs(version_1(body)) == [("Eins. Zwei.", "One, two.")]


def test_a_unit_of_one_segment_matches_a_corpus_keyed_by_the_unit():
    assert matched(trados(""), [Anchor("u", "f", "Tor")]) == ["Gate"]


def test_a_segment_keeps_its_key_when_its_neighbour_is_only_a_code():
    body = (
        '<unit id="u"><segment><source><ph id="1"/></source></segment>'
        "<ignorable><source>-</source></ignorable>"
        '<segment><source>Tor</source><target order="1">Gate</target></segment></unit>'
    )
    row = only(version_2(body))
    assert (row.key, row.source, row.references) == ("u/2", "Tor", {"A": "Gate"})


@pytest.mark.parametrize(
    ("deleted", "kept"),
    [
        ('mtype="x-sdl-deleted"', 'mtype="x-sdl-added"'),
        ('mtype="x-sdl-feedback-deleted"', 'mtype="x-sdl-comment"'),
        ('mtype="x-mq-tc" mq:tctype="del"', 'mtype="x-mq-tc" mq:tctype="ins"'),
    ],
)
def test_tracked_deletions_go_with_their_codes_and_annotations_are_no_codes(deleted, kept):
    target = f'A <mrk {deleted}>door<x id="1"/></mrk><mrk {kept}>gate</mrk>.'
    assert shown(only(version_1(unit(target=target))).references["A"]) == "A gate."


def test_translate_no_is_inherited_until_it_is_lifted():
    inner = unit(name="a") + unit(name="b", about='translate="yes"')
    body = f'<group translate="no"><group>{inner}</group></group>{unit(name="c")}'
    rows, reading = read(version_1(body))
    assert [row.key for row in rows] == ["b", "c"]
    assert list(reading.notices) == ['t.xlf: units marked translate="no" were left out: 1.']


def test_a_suggestion_is_never_the_target():
    suggestion = "<alt-trans><target>Goal</target></alt-trans>"
    body = f'<trans-unit id="u"><source>Tor</source>{suggestion}</trans-unit>'
    assert pairs(version_1(body)) == [("Tor",)]


@pytest.mark.parametrize(
    "file",
    [
        version_1(unit(state='state="needs-review-translation"')),
        version_1(unit(state='state="translated" state-qualifier="leveraged-mt"')),
        version_1(unit(about='mq:status="MachineTranslated"')),
        version_2(segment(about='state="translated" subState="tool:mt"')),
        trados('conf="Draft" origin="nmt"'),
        trados('conf="Draft" origin="tm" percent="75"'),
        phrase('m:confirmed="0" m:trans-origin="mt"'),
    ],
)
def test_output_that_awaits_review_is_a_translation_and_never_a_reference(file):
    row = only(file)
    assert (row.references, row.translations) == ({}, {"MT": "Gate"})
    file.holds_targets, reading = True, Reading()
    assert [(row.references, row.translations) for row in rows_of(file, reading)] == [({}, {})]
    assert "not taken as references: 1." in next(iter(reading.notices))


@pytest.mark.parametrize(
    "file",
    [
        version_1(unit(target="Tor", state='state="final" state-qualifier="mt-suggestion"')),
        version_1(unit(target="Tor", state='state="translated"')),
        version_1(unit(target="Tor", about='approved="yes"')),
        version_1(unit(target="Tor", about='mq:status="ManuallyConfirmed"')),
        version_1(unit(target="Tor"), target="de-CH"),
        version_2(segment(target="Tor", about='state="reviewed"')),
        trados('conf="Translated" origin="mt"', "Tor"),
        phrase('m:confirmed="2" m:trans-origin="mt"', target="Tor"),
    ],
)
def test_a_confirmed_target_is_a_reference_even_if_it_equals_its_source(file):
    assert pairs(file) == [("Tor", "Tor")]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (version_1(unit(target="Tor")), "copies"),
        (version_1(unit(target="Tor", state='state="new"')), "copies"),
        (version_2(segment(target="Tor", about='state="initial"')), "copies"),
        (trados('conf="Draft" origin="source"', "Tor"), "copies"),
        (trados('conf="RejectedTranslation"', "Tor!"), "rejected"),
    ],
)
def test_a_copy_or_a_rejected_target_is_counted_and_is_only_ever_output(file, cause):
    (row,), reading = read(file)
    (notice,) = reading.notices
    assert (row.references, row.translations) == ({}, {})
    assert cause in notice and notice.endswith(": 1.")
    file.holds_output = True
    assert only(file).translations["MT"].startswith("Tor")


def test_a_persons_draft_is_a_reference_with_a_notice():
    (row,), reading = read(trados('conf="Draft" origin="interactive"'))
    assert row.references == {"A": "Gate"}
    assert "did not confirm" in next(iter(reading.notices))


@pytest.mark.parametrize(
    "file",
    [
        version_1(unit('Das <g id="1">Tor</g><x id="2" equiv-text="{{name}}"/>')),
        version_1(unit('Das <bx id="1" rid="7"/>Tor<ex id="3" rid="7"/><ph id="2">%s</ph>')),
        version_1(unit('Das <bpt id="1">[b]</bpt>Tor<ept id="1">[/b]</ept><x id="2"/>')),
        version_2(segment('Das <pc id="1">Tor</pc><ph id="2" equiv="INTERPOLATION"/>')),
        version_2(segment('Das <sc id="1"/><sm id="m"/>Tor<ec startRef="1"/><ph id="2"/>')),
        phrase("", "Das {1&gt;Tor&lt;1}{2}"),
    ],
)
def test_every_spelling_of_a_code_gives_the_same_text_and_names(file):
    assert shown(only(file).source) == "Das <1>Tor</1><2/>"


def test_codes_keep_their_markup_and_the_file_is_known_to_carry_them():
    source = '<g id="1" sdl:end="false">Tor</g><ph id="2">&lt;img/&gt;</ph>'
    (row,), reading = read(version_1(unit(source)))
    assert [code.markup for code in codes_of(row.source)] == [
        '<g id="1" sdl:end="false">',
        "</g>",
        '<ph id="2">&lt;img/&gt;</ph>',
    ]
    assert reading.carries_codes == {"t.xlf"}


def test_braces_are_text_outside_phrase():
    assert shown(only(version_1(unit("Tor {1}"))).source) == "Tor {1}"


def tag_definitions(**natives):
    tags = "".join(f'<tag id="{name}"><ph>{code}</ph></tag>' for name, code in natives.items())
    return f'<tag-defs xmlns="http://sdl.com/FileTypes/SdlXliff/1.0">{tags}</tag-defs>'


@pytest.mark.parametrize(
    "file",
    [
        version_1(unit('ein<x id="1" ctype="lb"/>Tor')),
        version_1(unit('ein <x id="1" ctype="lb"/>Tor')),
        version_1(unit('ein<x id="1" equiv-text="&#10;"/>Tor')),
        version_1(unit('ein<ph id="1">&lt;br /&gt;</ph>Tor')),
        version_1(unit('ein<ph id="1">&lt;mq:ch val="\n" /&gt;</ph>Tor')),
        version_1(unit('ein<ph id="1">&lt;mq:rxt val="&amp;lt;br&amp;gt;" /&gt;</ph>Tor')),
        version_1(unit('ein<x id="t"/>Tor'), tag_definitions(t="&lt;softbreak/&gt;")),
        version_2(segment('ein<ph id="0" equiv="LINE_BREAK" type="fmt"/>Tor')),
        version_2(
            segment(
                'ein<ph id="1" dataRef="d"/>Tor',
                more='<originalData><data id="d">&lt;br/&gt;</data></originalData>',
            )
        ),
        phrase(
            "",
            "ein{1}Tor",
            more='<m:tunit-metadata><m:mark id="1"><m:content>&lt;w:tab/&gt;</m:content>'
            "</m:mark></m:tunit-metadata>",
        ),
    ],
)
def test_a_line_break_or_tab_keeps_words_one_space_apart(file):
    source = only(file).source
    assert (source, len(codes_of(source))) == ("ein Tor", 1)


def test_a_trados_tag_with_a_new_id_is_named_as_the_sources_tag_of_that_definition():
    header = tag_definitions(a="[img]", b="[link]", pm1="[link]", pm2="[other]")
    body = unit('Tor<x id="a"/><x id="b"/>', 'Gate<x id="pm1"/><x id="pm2"/>')
    assert shown(only(version_1(body, header)).references["A"]) == "Gate<b/><pm2/>"


def test_angulars_start_and_close_are_a_pair():
    source = '<x id="START_LINK_1" equiv-text="&lt;a&gt;"/>Tor<x id="CLOSE_LINK"/>'
    assert shown(only(version_1(unit(source))).source) == "<LINK>Tor</LINK>"


def test_the_syntax_of_an_icu_message_is_codes_that_spell_it_again():
    message = '{VAR_PLURAL, plural, =1 {ein Tor} other {<x id="N"/> Tore} }'
    source = only(version_1(unit(message))).source
    assert shown(source) == "<plural><=1>ein Tor</=1><other><N/> Tore</other></plural>"
    markup = "".join(code.markup for code in codes_of(source))
    assert markup == '{VAR_PLURAL, plural, =1 {} other {<x id="N"/>} }'


def test_an_icu_message_that_lacks_a_brace_stays_text():
    message = "{VAR_SELECT, select, a {Tor}"
    assert shown(only(version_1(unit(message))).source) == message


def test_indentation_is_not_text_and_codes_keep_their_places():
    source = '\n  Das\n  <g id="1">alte\n  Tor</g>\n'
    assert shown(only(version_1(unit(source))).source) == "Das <1>alte Tor</1>"
    kept = only(version_1(unit("Das\nTor", about='xml:space="preserve"')))
    assert kept.source == "Das\nTor"


def test_a_units_name_limit_and_notes_are_its_attributes():
    inner = unit(about='resname="gate" mq:segmentguid="7"', more="<note>On a sign</note>")
    row = only(version_1(f'<group maxwidth="12" size-unit="char">{inner}</group>'))
    assert row.attributes == {
        "resname": "gate",
        "maxwidth": "12",
        "size-unit": "char",
        "note": "On a sign",
    }
    assert only(trados('locked="true"')).attributes == {"locked": "true"}


def test_an_embedded_original_is_never_held():
    original = ("QUJD" * 19 + "\n") * 500_000
    file = version_1(unit(), f'<internal-file form="base64">{original}</internal-file>')
    assert file.encoding
    tracemalloc.start()
    try:
        assert pairs(file) == [("Tor", "Gate")]
        assert tracemalloc.get_traced_memory()[1] < len(original) / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("chunk", [7, 1000, 1 << 18])
def test_skipping_an_original_changes_neither_text_nor_line_numbers(monkeypatch, chunk):
    monkeypatch.setattr(files, "_CHUNK_BYTES", chunk)
    header = "<internal-file>" + "QUJD\n" * 2000 + "</internal-file >"
    file = version_1(unit("<![CDATA[<skeleton>Tor</skeleton>]]>"), header)
    file.hints = files.Hints(format="xliff")
    row = only(file)
    assert (row.source, row.line) == ("<skeleton>Tor</skeleton>", 2001)


def test_a_file_cut_off_inside_its_original_is_refused():
    with pytest.raises(InputError, match="not well-formed"):
        read(file_of("<xliff><file><header><internal-file>QUJD", "t.xlf"))

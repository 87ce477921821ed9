"""JSON, JSON Lines and Parquet, whoever wrote them."""

import gzip
import io
import json

import pyarrow
import pytest
from pyarrow import parquet

from evalhub.formats import files, jsonl, limits
from evalhub.formats.matching import Anchor
from evalhub.formats.records import Reading
from evalhub.formats.targets import Targets
from scoring import InputError
from scoring.text.codes import Code, codes_of
from tests.files.reading import matched, pairs, read
from tests.support import file_of, zip_of

PAIRS = [("Grüße, {du}", 'Say "hi" ]'), ("Zwei\nZeilen", "Two\nlines")]
RECORDS = [{"source": source, "target": target} for source, target in PAIRS]
BY_LANGUAGE = [{"translation": {"de": source, "en": target}} for source, target in PAIRS]


def lines_of(*records, name="t.jsonl", **hints):
    return file_of("".join(json.dumps(record) + "\n" for record in records), name, **hints)


def parquet_of(records):
    buffer = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(records), buffer, row_group_size=1)
    return buffer.getvalue()


SHAPES = {
    "array on one line": json.dumps(RECORDS),
    "pretty array": json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "held on one line": json.dumps({"version": 1.5, "data": RECORDS, "source": "a book"}),
    "held deeper": json.dumps({"by": [{"name": "x"}], "set": {"rows": RECORDS}}, indent=1),
    "pretty series": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


@pytest.mark.parametrize("name", ["t.json", "standard input"])
@pytest.mark.parametrize("shape", SHAPES)
def test_json_gives_the_same_rows_in_any_shape(shape, name):
    assert pairs(file_of(SHAPES[shape], name)) == PAIRS


@pytest.mark.parametrize("shape", SHAPES)
def test_json_is_read_rightly_wherever_its_chunks_end(shape, monkeypatch):
    for size in range(1, 12):
        monkeypatch.setattr(files, "_CHUNK_BYTES", size)
        assert [fields for _, fields in jsonl.objects(file_of(SHAPES[shape], "t.json"))] == RECORDS


def test_an_array_may_be_longer_than_a_line_but_one_object_may_not(monkeypatch):
    monkeypatch.setattr(files, "_CHUNK_BYTES", 64)
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 200)
    assert pairs(file_of(json.dumps({"data": RECORDS * 50}), "t.json")) == PAIRS * 50
    with pytest.raises(InputError, match="longer than the limit"):
        read(file_of(json.dumps([{"source": "a" * 500}]), "t.json"))


def test_a_lone_object_with_a_list_of_objects_is_one_segment():
    record = {"marks": [{"start": 1}], "source": "a", "target": "b"}
    assert pairs(file_of(json.dumps(record), "t.json")) == [("a", "b")]


def test_one_of_several_arrays_is_chosen_as_a_sheet():
    content = json.dumps({"dev": RECORDS[:1], "test": RECORDS[1:]})
    assert pairs(file_of(content, "t.json", sheet="test")) == PAIRS[1:]
    with pytest.raises(InputError, match="--sheet: dev, test"):
        read(file_of(content, "t.json"))


def test_an_array_of_texts_is_a_file_of_translations():
    assert matched(file_of('["a", null, "c"]', "t.json"), [Anchor("", "", "")] * 3) == [
        "a",
        "",
        "c",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n{"source": "a"},\n{"source": b}\n]', "line 3: it is not valid JSON"),
        ('[\n{"source": "a"}\n', "cut short"),
        ('[{"source": "a"}]\n[{"source": "b"}]', "line 2: .*more follows"),
        ("[0.5, 0.7]", "an object or a text"),
        ('[{"source": {"text": "a"}}]', r"--column source=source\.text"),
        ('[{"source": "a", "translations": {"x": ["b"]}}]', "translations must be text"),
    ],
)
def test_broken_json_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(file_of(content, "t.json"))


@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, lambda data: zip_of({"test/0.parquet": data})]
)
def test_parquet_by_language_is_read_in_the_direction_given(pack):
    assert pairs(file_of(pack(parquet_of(BY_LANGUAGE))), "en-de") == [x[::-1] for x in PAIRS]


def test_a_guess_at_the_direction_is_said():
    _, reading = read(file_of(parquet_of(BY_LANGUAGE)))
    assert any("first language is taken as the source" in notice for notice in reading.notices)


def test_parquet_shards_are_read_in_order():
    shards = {f"test-{n}.parquet": parquet_of([x]) for n, x in enumerate(RECORDS)}
    assert pairs(file_of(zip_of(shards), "t.zip")) == PAIRS


def test_parquet_gives_the_objects_that_json_would():
    record = {"id": 7, "refs": ["a", "b"], "ok": True, "score": float("nan"), "raw": "é".encode()}
    [(line, fields)] = jsonl.objects(file_of(parquet_of([record])))
    assert line == 1
    assert fields == {"id": "7", "refs": ["a", "b"], "ok": True, "score": None, "raw": "é"}


def test_a_time_in_nanoseconds_does_not_stop_parquet():
    times = pyarrow.array([1], pyarrow.timestamp("ns"))
    parquet.write_table(
        pyarrow.table({"source": ["a"], "ref": ["b"], "at": times}), out := io.BytesIO()
    )
    assert pairs(file_of(out.getvalue())) == [("a", "b")]


def test_damaged_parquet_is_named():
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        read(file_of(parquet_of(RECORDS)[:-20]))


def test_parquet_that_unpacks_past_the_limit_is_refused(monkeypatch):
    file = file_of(parquet_of([{"source": "a" * 5000}]))
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(InputError, match="unpacked, it is larger"):
        read(file)


NESTED = {"n": 1, "item": {"text": {"a": "one", "b": "eins"}}, "tries": [["x"], ["y", "z"]]}


def test_nested_fields_are_chosen_by_dotted_names():
    columns = ["source=item.text.a", "reference=Item.Text.B", "mt@2=tries.1.0"]
    [row], _ = read(lines_of(NESTED, columns=columns))
    assert (row.source, row.references, row.translations) == ("one", {"A": "eins"}, {"mt@2": "y"})


def test_the_dotted_names_are_offered_beside_a_refusal():
    reading = Reading()
    with pytest.raises(InputError):
        Targets(lines_of(NESTED), reading).translation()
    assert [column.heading for column in reading.columns][1:4] == [
        "item.text.a",
        "item.text.b",
        "tries.0.0",
    ]


def test_a_chosen_number_means_the_same_field_on_every_line():
    records = {"x": "a", "y": "b"}, {"y": "d", "x": "c"}, {"x": "e"}
    file = lines_of(*records, columns=["source=1", "reference=2"])
    assert pairs(file) == [("a", "b"), ("c", "d"), ("e", "")]


def test_a_mistyped_dotted_name_is_refused():
    with pytest.raises(InputError, match=r"no column 'item\.txt\.a'.*'item\.text\.a'"):
        read(lines_of(NESTED, columns=["source=item.txt.a"]))


def test_a_long_list_that_is_not_used_does_no_harm():
    assert pairs(lines_of({**RECORDS[0], "token_ids": list(range(5000))})) == PAIRS[:1]


@pytest.mark.parametrize("value", [0.83, 1, True])
def test_a_field_of_numbers_is_no_translation(value):
    [row], _ = read(lines_of({"source": "a", "hypothesis": "b", "prediction": value}))
    assert row.translations == {"hypothesis": "b"}


def test_the_reference_is_not_taken_for_output_that_is_numbers():
    file = lines_of({"source": "a", "reference": "b", "prediction": 0.8})
    with pytest.raises(InputError, match="prediction holds numbers"):
        Targets(file, Reading(), is_output=True).translation()


def test_a_number_among_translations_is_refused():
    with pytest.raises(InputError, match="line 2: output must be text"):
        read(lines_of({"source": "a", "output": "b"}, {"source": "c", "output": 5}))


def code(at, kind="alone", **more):
    return {"at": at, "kind": kind, "name": "1", "markup": "<x/>", **more}


EXPORTED = {
    "source": "ab",
    "references": ["cd", "ef"],
    "reference_names": ["old", "new"],
    "translations": {"mt@1.0": "gh"},
}


def test_an_export_gives_back_its_attributes_and_exclusions():
    first = EXPORTED | {"attributes": {"customer": "Acme"}, "excluded": True}
    rows, _ = read(lines_of(first, EXPORTED))
    assert [(row.attributes, row.excluded) for row in rows] == [
        ({"customer": "Acme"}, True),
        ({}, False),
    ]


def test_an_export_gives_back_each_texts_codes():
    codes = {
        "source": [code(0)],
        "references": {"new": [code(1)]},
        "translations": {"mt@1.0": [code(2)]},
    }
    [row], _ = read(lines_of(EXPORTED | {"codes": codes}))
    texts = row.source, *row.references.values(), row.translations["mt@1.0"]
    assert [[x.at for x in codes_of(text)] for text in texts] == [[0], [], [1], [2]]


def test_a_versions_export_gives_back_its_codes():
    [row], _ = read(
        lines_of({"source": "a", "translation": "b", "codes": {"translation": [code(1)]}})
    )
    assert list(codes_of(row.references["A"])) == [Code(1, "alone", "1", "<x/>")]


@pytest.mark.parametrize(
    ("more", "carriers"),
    [
        ({}, set()),
        ({"codes": {}}, {"t.jsonl"}),
        ({"codes": {}, "with_codes": []}, set()),
        ({"codes": {}, "with_codes": ["mt@1.0"]}, {"t.jsonl/mt@1.0"}),
    ],
)
def test_an_export_says_which_texts_come_from_a_format_with_codes(more, carriers):
    assert read(lines_of(EXPORTED | more))[1].carries_codes == carriers


@pytest.mark.parametrize(
    "codes",
    [
        {"source": [code(3)]},
        {"source": [code(-1)]},
        {"source": [code(0.5)]},
        {"source": [code(2), code(1)]},
        {"source": [code(0, "middle")]},
        {"source": [code(0, name=None)]},
        {"source": [code(0, markup="\0")]},
        {"source": "<x/>"},
        {"references": [[code(0)]]},
        {"references": {"other": [code(0)]}},
    ],
)
def test_codes_that_cannot_be_right_are_refused(codes):
    with pytest.raises(InputError, match=r"line 1: .*code"):
        read(lines_of(EXPORTED | {"codes": codes}))

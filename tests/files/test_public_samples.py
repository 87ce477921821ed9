"""Every public sample, against its known counts or an independent reader."""

import html
import re

import pytest
from translate.storage import tmx, xliff

from evalhub.formats.files import InputFile
from scoring import InputError
from tests.files.reading import pairs, read

# The languages to give, then what must be found: languages, segments, references, documents.
SAMPLES = {
    "wmt-xml/sample-src.xml": ("en-ha", "en ha", 1005, 0, 73),
    "wmt-xml/sample-src-ref.xml": ("", "en ha", 1005, 1000, 73),
    "tmx/ImportTest1C.tmx": ("en-US:ja", "en-US ja", 3, 3, 0),
    "tmx/ImportTest1I.tmx": ("", "en-US ja-JP", 1, 1, 0),
    "tmx/ImportTest2A.tmx": ("", "en-US fr-CA", 7, 7, 0),
    "tmx/project_save.tmx": ("", "en fr", 5, 5, 0),
    "tmx/test-match-stat-en-ca.tmx": ("", "en ca", 259, 259, 0),
    "tmx/test-multiple-tuv14.tmx": ("en-es", "en es", 3, 2, 0),
    "xliff-1.2/validators.de.xlf": ("", "en de", 116, 116, 1),
    "xliff-1.2/validators.ja.xlf": ("", "en ja", 116, 110, 1),  # six are untranslated copies
    "xliff-1.2/en-xx.xlf": ("en-fr", "en fr", 7, 3, 1),  # and one is not to be translated
    "xliff-2.0/everything-core.xlf": ("", "en fr", 5, 2, 1),
    "xliff-2.0/sample1.xlf": ("", "en de", 1, 1, 1),
    "xliff-2.0/sourceOnly.xlf": ("en-fr", "en fr", 1, 0, 1),
    "xliff-2.0/withMatches.xlf": ("", "en fr", 1, 1, 1),
    "xliff-2.0/withReorderedCodes.xlf": ("", "en fr", 2, 0, 1),  # only codes, or copies
    "po/af-pootle.po": ("en-af", "en af", 292, 292, 0),  # 288 messages and 4 plurals
}


@pytest.fixture
def sample(data):
    return lambda name: InputFile.open(data / "formats" / name)


@pytest.mark.parametrize("name", SAMPLES)
def test_languages_and_counts(sample, name):
    given, *expected = SAMPLES[name]
    rows, reading = read(sample(name), given)
    with_reference = sum(any(row.references.values()) for row in rows)
    documents = len({row.document for row in rows} - {""})
    assert [f"{reading.source} {reading.target}", len(rows), with_reference, documents] == expected


@pytest.mark.parametrize(
    ("name", "store"),
    [
        ("tmx/test-match-stat-en-ca.tmx", tmx.tmxfile),
        ("tmx/ImportTest1I.tmx", tmx.tmxfile),
        ("xliff-1.2/validators.de.xlf", xliff.xlifffile),
    ],
)
def test_texts_are_those_that_another_reader_finds(data, sample, name, store):
    units = store.parsestring((data / "formats" / name).read_bytes()).units
    assert pairs(sample(name)) == [(unit.source, unit.target) for unit in units]


def test_inline_codes_go_and_the_text_inside_them_stays(sample):
    assert pairs(sample("tmx/ImportTest2A.tmx"))[0][0] == "The big black cat sleeps."
    assert pairs(sample("xliff-2.0/sample1.xlf"))[0][1] == "Drücken Sie die TAB-TASTE."


def test_a_memory_with_many_languages_needs_the_pair(sample):
    with pytest.raises(InputError, match="Give the language pair, from: en-US, en-GB, ja-JP"):
        read(sample("tmx/ImportTest1C.tmx"))
    assert (
        pairs(sample("tmx/ImportTest1C.tmx"), "en-US:en-GB")[1][1] == "Second entry in UK English"
    )
    assert len(pairs(sample("tmx/test-multiple-tuv14.tmx"), "en:fr-CA")[0]) == 3  # two references


def segs(path):
    found = re.findall(r"(?s)<seg id=[^>]*>(.*?)</seg>", path.read_text(encoding="utf-8-sig"))
    return [html.unescape(text.strip(" \n")) for text in found]


@pytest.mark.parametrize(
    ("folder", "size", "documents"),
    [("formats/sgml", 43, 3), ("newstest-de-en/2012", 3003, 99), ("newstest-de-en/2013", 3000, 52)],
)
def test_sgml_sources_references_and_systems(data, folder, size, documents):
    source, reference = (next((data / folder).glob(f"*-{side}.*")) for side in ("src", "ref"))
    others = [reference, *(set((data / folder).rglob("*.sgm")) - {source, reference})]
    rows, _ = read(
        source=InputFile.open(source), references=[InputFile.open(path) for path in others]
    )
    assert (len(rows), len({row.document for row in rows})) == (size, documents)
    columns = zip(*([row.source, *row.references.values()] for row in rows), strict=True)
    assert [list(column) for column in columns] == [segs(path) for path in [source, *others]]


def test_a_folder_of_sgml_is_one_corpus(data):
    rows, _ = read(InputFile.open(data / "newstest-de-en/2012"), "de-en")
    assert len(rows) == 3003
    assert all(
        row.source and len(row.references) == 1 and len(row.translations) == 6 for row in rows
    )

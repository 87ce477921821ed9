"""Past a limit the answer is a refusal, and XML reaches for nothing outside its file."""

import gzip
import io
import re
import zipfile

import pytest

from evalhub.formats import limits
from scoring import InputError
from tests.files.reading import pairs, read
from tests.support import file_of, workbook_of, zip_of


def tmx(segment, doctype=""):
    unit = f'<tu><tuv lang="de"><seg>{segment}</seg></tuv><tuv lang="en"><seg>b</seg></tuv></tu>'
    return f"{doctype}<tmx><body>{unit}</body></tmx>"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "source\n" + "a" * 100_001, "line 2: .*100,000 characters"),
        ("t.jsonl", '{"source": "' + "a" * 100_001 + '"}', "line 1: .*100,000 characters"),
        ("t.tmx", tmx("a" * 100_001), "100,000 characters"),
        ("t.tmx", tmx("<hi>" * 300 + "</hi>" * 300), "depth"),
        ("t.jsonl", '{"source": ' + "[" * 100_000, "nested too deeply"),
        ("t.csv", "a," * 2000, "1,000 columns"),
        ("t.zip", zip_of({"a.zip": zip_of({"b.txt": "b"})}), "inside archives"),
        ("t.zip", zip_of({"a.txt.gz": gzip.compress(b"a")}), "inside archives"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_lengths_and_nesting(name, content, message):
    with pytest.raises(InputError, match=message):
        read(file_of(content, name))


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zip_of({"a.txt": data})])
def test_a_small_file_that_unpacks_past_the_limit(monkeypatch, pack):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MEGABYTE)
    with pytest.raises(InputError, match="unpacked, it is larger than the limit of 1 MB"):
        read(source=file_of(pack(b"a\n" * limits.MEGABYTE)))


def test_a_tiny_workbook_that_describes_an_enormous_grid():
    with zipfile.ZipFile(io.BytesIO(workbook_of(S=[["source"], ["a"]]))) as workbook:
        parts = {name: workbook.read(name) for name in workbook.namelist()}
    sheet = "xl/worksheets/sheet2.xml"
    parts[sheet] = re.sub(
        rb'r="A?2"', lambda r: b'r="XFD1048576"' if b"A" in r[0] else b'r="1048576"', parts[sheet]
    )
    with pytest.raises(InputError, match=r"limit of .* of memory"):
        read(file_of(zip_of(parts), "t.xlsx"))


def test_an_upload_past_the_limit_is_refused_unread(client):
    reply = client.post("/api/v1/corpora/", CONTENT_LENGTH=str(limits.FILE_BYTES + 1))
    assert reply.status_code == 413


def test_no_entity_is_expanded_and_no_dtd_is_read(write):
    secret = write("secret.txt", "hidden").as_uri()
    dtd = write("outside.dtd", '<!ENTITY e "hidden">').as_uri()
    for declaration in (
        '[<!ENTITY e "hidden">]',
        f'[<!ENTITY e SYSTEM "{secret}">]',
        f'SYSTEM "{dtd}"',
    ):
        with pytest.raises(InputError, match="entit"):
            read(file_of(tmx("&e;", f"<!DOCTYPE tmx {declaration}>"), "t.tmx"))
    assert pairs(file_of(tmx("&amp;&#228;", f'<!DOCTYPE tmx SYSTEM "{dtd}">'), "t.tmx")) == [
        ("&ä", "b")
    ]


def test_formatting_nested_to_the_limit_is_read_in_order():
    nested = "<hi>a" * 250 + "<ph>code</ph>" + "</hi>c" * 250
    assert pairs(file_of(tmx(nested), "t.tmx")) == [("a" * 250 + "c" * 250, "b")]

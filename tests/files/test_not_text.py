"""Files that are not text, or not in one encoding."""

import bz2
import lzma

import pytest

from scoring import InputError
from tests.files.reading import read
from tests.support import file_of, zip_of

OPEN_DOCUMENT = b"PK\3\4" + bytes(26) + b"mimetypeapplication/vnd.oasis.opendocument."
BINARIES = [
    ("a.txt", b"%PDF-1.7\n1 0 obj\n", "a PDF"),
    ("a.docx", zip_of({"[Content_Types].xml": "", "word/document.xml": ""}), "a Word document"),
    ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "a Word document"),
    ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "an old or password-protected"),
    ("a.pptx", zip_of({"ppt/presentation.xml": ""}), "a PowerPoint presentation"),
    ("a.odt", OPEN_DOCUMENT + b"text", "an OpenDocument file"),
    ("a.rtf", rb"{\rtf1\ansi Hello}", "an RTF document"),
    ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a PNG picture"),
    ("a.jpg", b"\xff\xd8\xff\xe0\0\x10JFIF\0", "a JPEG picture"),
    ("a.xz", lzma.compress(b"a"), "packed with xz"),
    ("a.bz2", bz2.compress(b"a"), "packed with bzip2"),
]


@pytest.mark.parametrize(("name", "content", "kind"), BINARIES, ids=[x[0] for x in BINARIES])
def test_a_well_known_binary_file_is_named_wherever_it_is_given(name, content, kind):
    for arguments in (
        {"file": file_of(content, name, format="csv")},
        {"file": file_of(zip_of({name: content, "b.txt": "b"}))},
        {"references": [file_of(content, name, encoding="latin-1")]},
        {"source": file_of("a\n"), "docs": file_of(content, name)},
    ):
        with pytest.raises(InputError, match=f"{name}: it is {kind}"):
            read(**arguments)


@pytest.mark.parametrize(
    "line", ["BMW builds cars.", "MZ is a make.", "PAR1 is a gene.", "GIF89a."]
)
def test_text_that_begins_like_a_binary_file_is_text(line):
    assert [row.source for row in read(source=file_of(line))[0]] == [line]


@pytest.mark.parametrize(
    "content",
    [
        "la rivière\n".encode() + "un thé vert\nfin\n".encode("cp1252"),
        "It’s here\n".encode() + "Größe, Füße und Äpfel\n".encode("cp1252") * 30,
        "Сегодня хорошая погода\n".encode() + "Завтра будет дождь и ветер\n".encode("cp1251") * 30,
    ],
)
def test_one_line_of_utf_8_among_others_is_refused_where_they_begin(content):
    with pytest.raises(InputError, match=r"line 2: .*mixes UTF-8"):
        read(source=file_of(content))


@pytest.mark.parametrize(
    ("lines", "encoding"),
    [
        (["今天天气很好，我们去公园散步吧。", "ok么", "谢谢", "联通"], "gb18030"),
        (["Päivä on kaunis ja lämmin, sää hyvä.", "HYVÄ”"], "cp1252"),
        (["Príliš žltý kôň sa napil čistej vody.", "PÄŤ"], "cp1250"),
    ],
)
def test_a_legacy_line_that_is_valid_utf_8_by_chance_is_read(lines, encoding):
    lines = [lines[0]] * 5 + lines[1:]
    assert list(file_of("\n".join(lines).encode(encoding)).lines()) == lines

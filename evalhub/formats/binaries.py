"""Names the well-known files that are not text, and says what to give instead."""

import re
import zipfile
from typing import IO

_COPY_TEXT = "Save its text with one segment a line, or as a table in xlsx or CSV."
_GIVE_TEXT = "Give the text itself, with one segment a line or as a table."
_UNPACK = "Unpack it first, or pack it as zip or gzip."
_SAVE_RECORDS = "Save its records as JSON Lines, Parquet or CSV."
_SAVE_SHEET = "Save it as plain xlsx."

# Each pattern is too long or too odd to begin a sentence. Libraries go by "BM" or "MZ" alone,
# and would take a text about BMW for a picture.
_SIGNATURES = [
    (rb"\s*%PDF-\d\.\d+\s*[\r\n%]", f"a PDF. {_COPY_TEXT}"),
    (rb"\{\\rtf1", f"an RTF document. {_COPY_TEXT}"),
    (rb"\x89PNG\r\n", f"a PNG picture. {_GIVE_TEXT}"),
    (rb"\xff\xd8\xff[\xc0-\xfe].{,20}\0", f"a JPEG picture. {_GIVE_TEXT}"),
    (rb"GIF8[79]a.{,20}\0", f"a GIF picture. {_GIVE_TEXT}"),
    (rb"II\*\0|MM\0\*", f"a TIFF picture. {_GIVE_TEXT}"),
    (rb"BM.{4}\0{4}", f"a BMP picture. {_GIVE_TEXT}"),
    (rb"RIFF.{4}WEBP", f"a WebP picture. {_GIVE_TEXT}"),
    (rb"\0\0..ftyp(hei.|mif1|avif)", f"a HEIC or AVIF picture. {_GIVE_TEXT}"),
    (
        rb"\0\0..ftyp|RIFF.{4}(WAVE|AVI )|ID3[\2-\4]\0|OggS\0|fLaC\0|\x1aE\xdf\xa3",
        f"a sound or video recording. {_GIVE_TEXT}",
    ),
    (rb"7z\xbc\xaf\x27\x1c", f"a 7z archive. {_UNPACK}"),
    (rb"Rar!\x1a\x07", f"a RAR archive. {_UNPACK}"),
    (rb".{257}ustar(\0|  \0)", f"a tar archive. {_UNPACK}"),
    (rb"BZh\d1AY&SY", f"packed with bzip2. {_UNPACK}"),
    (rb"\xfd7zXZ\0", f"packed with xz. {_UNPACK}"),
    (rb"\x28\xb5\x2f\xfd", f"packed with Zstandard. {_UNPACK}"),
    (rb"\xde\x12\x04\x95|\x95\x04\x12\xde", "a compiled gettext file. Give its PO file."),
    (rb"SQLite format 3\0", "a database, such as a Trados memory. Export it as TMX or CSV."),
    (rb"ARROW1\0\0|\xff{4}..\0\0", f"an Arrow file. {_SAVE_RECORDS}"),
    (rb"\x80[\4\5]\x95.{4}\0{4}|\x93NUMPY", f"a pickle or a NumPy array. {_SAVE_RECORDS}"),
    (rb"\x7fELF|MZ.\0.\0\0\0", f"a program. {_GIVE_TEXT}"),
]
_OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"
_OLD_OFFICE_BY_SUFFIX = {
    **dict.fromkeys([".doc", ".docx"], f"a Word document. {_COPY_TEXT}"),
    **dict.fromkeys([".ppt", ".pptx"], f"a PowerPoint presentation. {_COPY_TEXT}"),
}
_ZIPS_BY_MEMBER = {
    "word/document.xml": f"a Word document. {_COPY_TEXT}",
    "ppt/presentation.xml": f"a PowerPoint presentation. {_COPY_TEXT}",
    "xl/workbook.bin": f"a binary Excel workbook. {_SAVE_SHEET}",
    "META-INF/container.xml": f"an EPUB book. {_COPY_TEXT}",
    "Index/Document.iwa": f"a Pages, Numbers or Keynote file. {_COPY_TEXT}",
}
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument."


def is_zip(stream: IO[bytes]) -> bool:
    return _start(stream).startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_parquet(stream: IO[bytes]) -> bool:
    """A text can begin with the same four letters, but no control character follows them."""
    return bool(re.match(rb"PAR1[\0-\x08\x0e-\x1f]", _start(stream)))


def why_unreadable(stream: IO[bytes], suffix: str) -> str | None:
    """The refusal for a file of a kind that no reader takes."""
    start = _start(stream)
    if is_zip(stream):
        found = _zipped_document(stream)
    elif start.startswith(_OLD_OFFICE_MAGIC):
        unknown = f"an old or password-protected Office file. {_SAVE_SHEET}"
        found = _OLD_OFFICE_BY_SUFFIX.get(suffix, unknown)
    else:
        kinds = (kind for pattern, kind in _SIGNATURES if re.match(pattern, start, re.DOTALL))
        found = next(kinds, None)
    return f"it is {found}" if found else None


def why_not_text(stream: IO[bytes], suffix: str) -> str | None:
    """The same where only text will do, as in a list of documents."""
    if cause := why_unreadable(stream, suffix):
        return cause
    if is_zip(stream):
        return "it is a workbook or a zip, where text is needed."
    if is_parquet(stream):
        return "it is a Parquet file, where text is needed."
    return None


def _start(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read(512)


def _zipped_document(stream: IO[bytes]) -> str | None:
    # OpenDocument requires its media type to come first, and unpacked.
    if _OPEN_DOCUMENT + b"spreadsheet" in _start(stream):
        return f"an OpenDocument spreadsheet. {_SAVE_SHEET}"
    if _OPEN_DOCUMENT in _start(stream):
        return f"an OpenDocument file. {_COPY_TEXT}"
    try:
        names = zipfile.ZipFile(stream).namelist()
    except (zipfile.BadZipFile, RuntimeError, OSError, ValueError):
        return None  # whatever opens it next says how it is damaged
    return next((_ZIPS_BY_MEMBER[name] for name in names if name in _ZIPS_BY_MEMBER), None)

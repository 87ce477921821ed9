"""Tells a file's format from its content, and from its name where content cannot."""

import re

from evalhub.formats import archives, mqm
from evalhub.formats.files import InputFile
from evalhub.formats.headings import LABELS, meaning_of
from evalhub.formats.hints import READ_FORMATS
from scoring import InputError

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_BY_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_BY_SUFFIX |= {".json": "jsonl", ".po": "po", ".pot": "po"}
_MARKUP_SUFFIXES = {".xml", ".tmx", ".xlf", ".xliff", ".sdlxliff", ".sgm", ".sgml", ".tbx"}
_BY_ROOT = {"dataset": "wmt", "tmx": "tmx", "xliff": "xliff", "martif": "tbx", "tbx": "tbx"}
_BY_ROOT |= dict.fromkeys(["mteval", "srcset", "refset", "tstset", "doc"], "sgml")
_ROOT = re.compile(
    r"(?:\s+|<!--.*?-->|<!DOCTYPE[^\[>]*\[.*?\]|<[?!][^>]*>|>)*+<(?:\w+:)?(\w+)", re.DOTALL
)
_PO = re.compile(r'(?:\s+|#.*)*+(msgctxt|msgid) "')


def format_of(file: InputFile) -> str:
    """One of `READ_FORMATS`, or `folder`."""
    if file.folder:
        return "folder"
    if archives.is_zip(file):
        return "xlsx" if archives.is_workbook(file) else "folder"
    if chosen := file.hints.format:
        if chosen not in READ_FORMATS:
            raise InputError(f"Unknown format {chosen!r}. Choose from: {', '.join(READ_FORMATS)}.")
        return chosen
    if file.rewound().read(4) == _OLD_EXCEL:
        raise file.error("it is an old or password-protected Office file. Save it as plain xlsx.")
    start = next(file.chunks())
    root = _ROOT.match(start)
    if root and (markup := _BY_ROOT.get(root[1].lower())):
        return markup
    if file.suffix in _MARKUP_SUFFIXES:
        raise file.error("it is not WMT XML, SGML, TMX, XLIFF or TBX.")
    if mqm.is_header(re.split("[\r\n]", start.lstrip(), maxsplit=1)[0]):
        return "mqm"
    return _BY_SUFFIX.get(file.suffix) or _by_first_lines(start)


def _by_first_lines(start: str) -> str:
    if _PO.match(start):
        return "po"
    first = start.lstrip().partition("\n")[0].strip()
    keys = re.findall(r'"(\w+)"\s*:', first) if first.startswith("{") else []
    if {"source", "translation", "translations", "references"} & set(keys):
        return "jsonl"
    for delimiter, kind in (("\t", "tsv"), (",", "csv"), (";", "csv")):
        kinds = [meaning_of(cell.strip('"')).kind for cell in first[:1000].split(delimiter)]
        if len(kinds) > 1 and all(kinds) and set(kinds) - {*LABELS, "language"}:
            return kind
    return "text"

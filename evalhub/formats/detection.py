"""Tells a file's format from its content, and from its name where content cannot."""

import re

from evalhub.formats import archives, binaries, fairseq, jsonl, mqm
from evalhub.formats.files import InputFile
from evalhub.formats.headings import LABELS, meaning_of
from evalhub_client.operations.files import READ_FORMATS
from scoring import InputError

_BY_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".po": "po", ".pot": "po"}
_BY_SUFFIX |= dict.fromkeys([".json", *jsonl.SUFFIXES], "jsonl")
_MARKUP_SUFFIXES = {".xml", ".tmx", ".xlf", ".xliff", ".sdlxliff", ".sgm", ".sgml", ".tbx"}
_MARKUP_SUFFIXES |= {".mqxliff", ".mxliff"}
_BY_ROOT = {"dataset": "wmt", "tmx": "tmx", "xliff": "xliff", "martif": "tbx", "tbx": "tbx"}
_BY_ROOT |= dict.fromkeys(["mteval", "srcset", "refset", "tstset", "doc"], "sgml")
_ROOT = re.compile(
    r"(?:\s+|<!--.*?-->|<!DOCTYPE[^\[>]*\[.*?\]|<[?!][^>]*>|>)*+<(?:\w+:)?(\w+)", re.DOTALL
)
_PO = re.compile(r'(?:\s+|#.*)*+(msgctxt|msgid) "')
_JSON_OBJECT = re.compile(r'\s*+\[?\s*+\{\s*+"')
_JSON_KEY_OF_A_TEXT = re.compile(
    r'"(source|src|src_text|translations?|references?|hypothesis|filtered_resps)"\s*:', re.I
)


def format_of(file: InputFile) -> str:
    """One of `READ_FORMATS`, or `folder`."""
    if file.folder:
        return "folder"
    if cause := binaries.why_unreadable(file.stream, file.suffix):
        raise file.error(cause)
    if binaries.is_parquet(file.stream):
        return "parquet"
    if archives.is_zip(file):
        return "xlsx" if archives.is_workbook(file) else "folder"
    if chosen := file.hints.format:
        if chosen not in READ_FORMATS:
            raise InputError(f"Unknown format {chosen!r}. Choose from: {', '.join(READ_FORMATS)}.")
        return chosen
    start = next(file.chunks())
    root = _ROOT.match(start)
    if root and (markup := _BY_ROOT.get(root[1].lower())):
        return markup
    if file.suffix in _MARKUP_SUFFIXES:
        raise file.error("it is not WMT XML, SGML, TMX, XLIFF or TBX.")
    if mqm.is_header(re.split("[\r\n]", start.lstrip(), maxsplit=1)[0]):
        return "mqm"
    if fairseq.is_output(start):
        return "fairseq"
    return _BY_SUFFIX.get(file.suffix) or _by_first_lines(start)


def _by_first_lines(start: str) -> str:
    if _PO.match(start):
        return "po"
    first = start.lstrip().partition("\n")[0].strip()
    if _JSON_OBJECT.match(start):
        first_object = first if first.endswith("}") else start
        if _JSON_KEY_OF_A_TEXT.search(first_object):
            return "jsonl"
    for delimiter, kind in (("\t", "tsv"), (",", "csv"), (";", "csv")):
        kinds = [meaning_of(cell.strip('"')).kind for cell in first[:1000].split(delimiter)]
        if len(kinds) > 1 and all(kinds) and set(kinds) - {*LABELS, "language"}:
            return kind
    return "text"

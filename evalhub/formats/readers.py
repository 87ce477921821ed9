"""Picks a file's reader by its content."""

import re
from collections.abc import Iterator

from evalhub.formats import wmt_xml
from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading, Row


def read_corpus(file: InputFile, reading: Reading) -> Iterator[Row]:
    if not _is_wmt_xml(file):
        raise file.error("it is not WMT XML. Give line-aligned text as a source and references.")
    return wmt_xml.read(file, reading)


def read_translations(file: InputFile, reading: Reading) -> Iterator[str]:
    if not _is_wmt_xml(file):
        yield from file.lines()
        return
    for row in wmt_xml.read(file, reading):
        if len(row.translations) > 1:
            raise file.error("it has several systems. Import it as a corpus.", row.line)
        yield next(iter(row.translations.values()), "")


def _is_wmt_xml(file: InputFile) -> bool:
    return bool(re.match(r"\s*(<[?!][^>]*>\s*)*<dataset\b", next(file.chunks())))

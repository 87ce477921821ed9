"""Any file as checked rows."""

from collections.abc import Callable, Iterator
from functools import partial

from evalhub.formats import (
    archives,
    fairseq,
    folders,
    limits,
    mqm,
    object_rows,
    po,
    sgml,
    tables,
    tbx,
    tmx,
    wmt_xml,
    xliff,
)
from evalhub.formats.detection import format_of
from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading, Row, is_storable

READERS: dict[str, Callable[[InputFile, Reading], Iterator[Row]]] = {
    "text": tables.read_text,
    "csv": partial(tables.read, "csv"),
    "tsv": partial(tables.read, "tsv"),
    "xlsx": partial(tables.read, "xlsx"),
    "jsonl": object_rows.read,
    "parquet": object_rows.read,
    "fairseq": fairseq.read,
    "wmt": wmt_xml.read,
    "sgml": sgml.read,
    "tmx": tmx.read,
    "xliff": xliff.read,
    "po": po.read,
    "tbx": tbx.read,
    "mqm": mqm.read,
}


def rows_of(file: InputFile, reading: Reading) -> Iterator[Row]:
    kind = format_of(file)
    rows = _folder_rows(file, reading) if kind == "folder" else READERS[kind](file, reading)
    for count, row in enumerate(rows, 1):
        check_row(file, row)
        if count > limits.CORPUS_SEGMENTS:
            raise file.error(
                f"it passes the limit of {limits.CORPUS_SEGMENTS:,} segments.", row.line
            )
        yield row


def check_row(file: InputFile, row: Row) -> None:
    texts = [row.source, row.key, row.document, row.domain]
    texts += [*row.references.values(), *row.translations.values()]
    if row.attributes:
        texts += [*row.attributes, *row.attributes.values()]
    everything = "".join(texts)
    if len(everything) > limits.SEGMENT_CHARACTERS < max(map(len, texts)):
        limit = f"{limits.SEGMENT_CHARACTERS:,} characters"
        raise file.error(f"a text is longer than the limit of {limit}.", row.line)
    if not is_storable(everything):
        cause = "it has a NUL or half of a surrogate pair, which text cannot hold."
        raise file.error(cause, row.line)


def unwrapped(file: InputFile) -> InputFile:
    """A zip of one file is that file."""
    if format_of(file) != "folder" or archives.stands_for_a_folder(file):
        return file
    if len(found := archives.members(file)) != 1:
        return file
    return file if format_of(inner := found[0].open()) == "folder" else inner


def _folder_rows(folder: InputFile, reading: Reading) -> Iterator[Row]:
    members = archives.members(folder)
    kinds = {format_of(member.open()): member.path for member in members}
    if "folder" in kinds:
        raise folder.error(f"{kinds['folder']} is a zip. Archives inside archives are not read.")
    if "text" in kinds and len(kinds) > 1:
        other = next(path for kind, path in kinds.items() if kind != "text")
        raise folder.error(
            f"it mixes plain text, such as {kinds['text']}, with files like {other}."
        )
    if "text" in kinds:
        return folders.read(folder, members, reading)
    if set(kinds) == {"sgml"}:
        return sgml.merged(folder, (row for m in members for row in sgml.parts(m.open(), reading)))
    return (row for member in members for row in _document_rows(member, reading))


def _document_rows(member: archives.Member, reading: Reading) -> Iterator[Row]:
    """The file is the document, unless it is of a kind that lists many."""
    file = member.open()
    document, domain = folders.labels_of(member.path.with_suffix(""))
    # An XLIFF's own name for its content is often the same in every file.
    renamed = format_of(file) == "xliff"
    for row in rows_of(file, reading):
        row.document = document if renamed else row.document or document
        row.domain = row.domain or domain
        yield row

"""A folder of plain text, with a file for each document and side."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from evalhub.formats.archives import Member
from evalhub.formats.files import InputFile, unequal_lengths
from evalhub.formats.headings import common_language, meaning_of
from evalhub.formats.layout import Layout
from evalhub.formats.records import Reading, Row

_TEXT_SUFFIXES = re.compile(r"(\.txt)?(\.gz)?$", re.IGNORECASE)


def read(folder: InputFile, members: Sequence[Member], reading: Reading) -> Iterator[Row]:
    """`source/a.txt` beside `reference/a.txt`, or `a.de` beside `a.en`, are one document."""
    documents: dict[PurePosixPath, dict[str, Member]] = {}
    for member in members:
        side, path = _side_and_document(member.path)
        documents.setdefault(path, {})[side] = member
    sides = list(dict.fromkeys(side for files in documents.values() for side in files))
    if len(sides) > 1 and len(documents) == len(members):  # such as doc.no and doc.it
        documents = {_without_suffix(member.path): {"": member} for member in members}
        sides = [""]
    layout = Layout(_headings(folder, sides, reading), folder, reading).assign()
    for path, files in documents.items():
        for line, cells in enumerate(_in_step(folder, path, files, sides), 1):
            row = layout.row(cells, line)
            row.document, row.domain = labels_of(path)
            yield row


def labels_of(path: PurePosixPath) -> tuple[str, str]:
    """The document and domain: a subfolder is a domain."""
    return "/".join(path.parts[1:] or path.parts), path.parts[0] if len(path.parts) > 1 else ""


def _without_suffix(path: PurePosixPath) -> PurePosixPath:
    return PurePosixPath(_TEXT_SUFFIXES.sub("", str(path), count=1))


def _side_and_document(path: PurePosixPath) -> tuple[str, PurePosixPath]:
    *folders, name = _without_suffix(path).parts
    for index, folder in enumerate(folders):
        if _names_a_side(folder):
            return folder, PurePosixPath(*folders[:index], *folders[index + 1 :], _bare(name))
    if _names_a_side(name):
        return name, PurePosixPath(*folders or ["document"])
    stem = _bare(name)
    return name[len(stem) + 1 :], PurePosixPath(*folders, stem)


def _bare(name: str) -> str:
    """Without a last part, such as .de or _source, that names a side."""
    parts = re.fullmatch(r"(.+)[._]([^._]+)", name)
    return parts[1] if parts and _names_a_side(parts[2]) else name


def _names_a_side(word: str) -> bool:
    return meaning_of(word).kind in ("source", "reference", "translation", "system", "language")


def _headings(folder: InputFile, sides: list[str], reading: Reading) -> list[str]:
    if len(sides) == 1 and (folder.holds_targets or meaning_of(sides[0]).kind != "reference"):
        return ["reference" if folder.holds_targets else "source"]
    if "" in sides:
        raise folder.error(
            f"some files are marked as {sides[0] or sides[1]} and others as nothing."
        )
    if not reading.source and all(map(common_language, sides)):
        raise folder.error(
            f"give the language pair, to say which of {', '.join(sides)} is the source."
        )
    return sides


def _in_step(
    folder: InputFile, path: PurePosixPath, files: dict[str, Member], sides: list[str]
) -> Iterator[tuple[str, ...]]:
    if missing := [side for side in sides if side not in files]:
        raise folder.error(f"the document {path} has no file for {missing[0]}.")
    opened = [files[side].open() for side in sides]
    if len({file.line_count for file in opened}) > 1:
        raise unequal_lengths({file.name: file.line_count for file in opened})
    return zip(*(file.lines() for file in opened), strict=True)

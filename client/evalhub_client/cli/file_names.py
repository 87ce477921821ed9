"""A file that a command writes is in the format that its name promises, or is not written."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

from evalhub_client.errors import Refused

Formats = Mapping[str, tuple[str, ...]]
"""The endings that are true of each format."""

_TABLES: Formats = {
    "text": ("txt", "tsv", "tab"),
    "jsonl": ("jsonl", "ndjson"),
    "csv": ("csv",),
    "xlsx": ("xlsx",),
}
_CORPORA: Formats = {**_TABLES, "text": ("zip",), "tmx": ("tmx", "xml")}
_REPORTS: Formats = {
    "html": ("html", "htm"),
    "md": ("md", "markdown", "txt"),
    "tex": ("tex", "latex"),
    "xlsx": ("xlsx",),
}
_ALSO_TRUE: Formats = {
    **dict.fromkeys(["csv", "tmx", "html", "tex"], ("txt",)),
    "jsonl": ("txt", "json"),
}
"""Loose names, which are taken only beside a `--format`."""
_NEVER_WRITTEN = (
    "xlf xliff sdlxliff mqxliff mxliff sdltm ttx tbx po pot sgm sgml srt vtt "
    "pdf doc docx odt rtf epub xhtml rst ppt pptx odp xls xlsm xlsb ods png jpg jpeg svg "
    "json yaml yml toml parquet arrow feather pkl pickle npy npz sql db sqlite "
    "gz bz2 xz zst lz4 tar tgz 7z rar"
)
_PROMISES = {
    *_NEVER_WRITTEN.split(),
    *(
        ending
        for kinds in (_TABLES, _CORPORA, _REPORTS)
        for one in kinds.values()
        for ending in one
    ),
}
"""Any other ending, such as a language's code, promises nothing."""


def settle_export_format(options: Namespace) -> None:
    is_corpus = options.what == "corpus"
    formats = _CORPORA if is_corpus else _TABLES
    if options.format and options.format not in formats:
        raise Refused(f"Only a corpus can be written as {options.format.upper()}.")
    ending = _ending(options.output or "")
    options.format = _format(options, formats, "text" if ending else "jsonl")
    if is_corpus and options.format == "text" and options.output and ending != "zip":
        raise Refused("A corpus as text is several files. Name a .zip, or choose a --format.")


def settle_report_format(options: Namespace) -> None:
    options.format = _format(options, _REPORTS, "html" if options.output else "md")


def check_backup_name(options: Namespace) -> None:
    if _ending(options.file) in _PROMISES - {"zip"}:
        raise Refused(f"A backup is a zip file, which {options.file} is not the name of.")


def _format(options: Namespace, formats: Formats, usual: str) -> str:
    if options.output:
        _require_place(Path(options.output))
    ending = _ending(options.output or "")
    if ending not in _PROMISES:
        return str(options.format or usual)
    if ending in _ALSO_TRUE.get(options.format, ()):
        return str(options.format)
    allowed = [options.format] if options.format else list(formats)
    for name in allowed:
        if ending in formats[name]:
            return name
    writer = f"--format {options.format}" if options.format else "this command"
    offered = ", ".join(f".{formats[name][0]}" for name in allowed)
    raise Refused(
        f"{options.output} is named as a .{ending} file, which {writer} does not write. "
        f"It writes {offered}."
    )


def _require_place(path: Path) -> None:
    if path.is_dir():
        raise Refused(f"{path} is a folder. Name a file.")
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent}.")


def _ending(name: str) -> str:
    return Path(name).suffix.lower().removeprefix(".")

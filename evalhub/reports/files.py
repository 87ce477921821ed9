"""A stored report as a file."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from tabulate import tabulate

from evalhub.exchange.exports import Export
from evalhub.formats import writers
from evalhub.reports.models import Report
from evalhub.scores.templatetags.lookups import as_cells, has_numbers

TYPES = {"html": "HTML", "xlsx": "Excel", "md": "Markdown", "tex": "LaTeX"}


def report_file(report: Report, kind: str) -> Export:
    if kind == "xlsx":
        sheets = {"What changed": [[report.title], *([text] for _, text in report.summary)]}
        for number, one in enumerate(report.sections, 1):
            name = f"{number} {one['title'].rpartition(': ')[2]}"
            texts = [*one["remarks"], one["title"], one["explanation"]]
            sheets[name] = [one["headings"], *one["rows"], [], *([text] for text in texts)]
        return Export(report.title, kind, writers.workbook(sheets))
    blocks = {"html": _html, "md": _markdown, "tex": _latex}[kind](report)
    return Export(report.title, kind, writers.encoded(f"{block}\n\n" for block in blocks))


def _html(report: Report) -> Iterator[str]:
    yield report.html


def _table(section: dict[str, Any], style: str, escape: Callable[[str], str]) -> str:
    numeric = [has_numbers(section["rows"], column) for column in range(len(section["headings"]))]
    return tabulate(
        [[escape(text) for text, _ in as_cells(row, section)] for row in section["rows"]],
        list(map(escape, section["headings"])),
        style,
        disable_numparse=True,
        colalign=["right" if column else "left" for column in numeric],
    )


def _as_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))


def _markdown(report: Report) -> Iterator[str]:
    yield f"# {_as_markdown(report.title)}"
    yield "\n".join(f"- {_as_markdown(text)}" for _, text in report.summary)
    for one in report.sections:
        yield f"## {_as_markdown(one['title'])}\n\n{_as_markdown(one['explanation'])}"
        yield _table(one, "pipe", _as_markdown)
        yield from map(_as_markdown, one["remarks"])


_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # after a row's end these would be its options
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def _as_latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def _latex(report: Report) -> Iterator[str]:
    yield f"\\section*{{{_as_latex(report.title)}}}"
    yield from (_as_latex(text) for _, text in report.summary)
    for one in report.sections:
        yield f"\\subsection*{{{_as_latex(one['title'])}}}\n{_as_latex(one['explanation'])}"
        yield _table(one, "latex_raw", _as_latex)
        yield from map(_as_latex, one["remarks"])

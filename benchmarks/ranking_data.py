"""The public sets that rankers are measured on."""

import gzip
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

import scoring
from benchmarks.common import read_lines
from scoring.arrays import sum_by
from scoring.ranking.documents import Documents
from scoring.ranking.training_set import Labelled, Quality

YEARS = {
    **{year: f"newstest-de-en/{year}" for year in (2012, 2013, 2017, 2018, 2019)},
    2021: "wmt21/de-en",
    2022: "wmt22/de-en",
}
ENGLISH = scoring.Options("en")


class Year(NamedTuple):
    """Whole blocks of ten segments."""

    source: list[str]
    reference: list[str]
    ranked: list[str]
    """Online-B."""
    others: dict[str, list[str]]
    """Online-A first."""

    def labelled(self, pseudo_references: int | None = None) -> Labelled:
        others = dict(list(self.others.items())[:pseudo_references])
        documents = Documents(self.source, self.ranked, pseudo_references=others, options=ENGLISH)
        return Labelled(documents, self.bleu_against(self.reference), self.reference)

    def bleu_against(self, reference: list[str]) -> Quality:
        result = scoring.score(self.ranked, [reference], "bleu", language="en")
        blocks = np.arange(len(reference)) // 10
        statistics = sum_by(blocks, result.statistics, blocks[-1] + 1)
        return Quality(result.metric.score(statistics), statistics, result.metric)


def _lines(path: Path) -> list[str]:
    if "<seg" not in (text := path.read_text(encoding="utf-8-sig")):
        return [line.lstrip("\ufeff") for line in read_lines(path)]
    documents = re.findall(r'(?si)<doc [^>]*?docid="(.*?)"(.*?)</doc>', text)
    return [
        s.strip()
        for _, body in sorted(documents)
        for s in re.findall("(?s)<seg.*?>(.*?)</seg>", body)
    ]


def year(data: Path, number: int) -> Year:
    folder = data / YEARS[number]
    source, reference = (
        _lines(min(p for p in folder.rglob(f"*{word}*") if p.is_file())) for word in ("src", "ref")
    )
    outputs = {path.name: _lines(path) for path in sorted(folder.glob("system-outputs/*"))}
    a, b = (next(n for n in outputs if re.search(f"(?i)online-?{x}", n)) for x in "ab")
    size = len(source) // 10 * 10
    others = {name: outputs[name][:size] for name in [a, *outputs] if name != b}
    return Year(source[:size], reference[:size], outputs[b][:size], others)


def training_data(data: Path) -> dict[str, list[str]]:
    """30,000 sentence pairs that stand in for an engine's training data, by side."""
    folder = data / "parallel-de-en"
    return {
        side: gzip.decompress((folder / f"nc20000.{code}.gz").read_bytes())
        .decode()
        .split("\n")[:-1]
        + read_lines(folder / f"wmt-mix10000.{code}")
        for side, code in {"source": "de", "output": "en"}.items()
    }


def apertium(pair: str, lines: list[str]) -> list[str]:
    text = subprocess.check_output(["apertium", "-u", pair], input="\n\n".join(lines), text=True)
    return [line.strip() for line in text.split("\n\n")]


def wmt12_qe(data: Path, part: str, with_apertium: bool = True) -> Labelled:
    """`part` is training or test. The post-edits and references are not opened."""
    folder = data / "wmt12-qe"
    source = read_lines(folder / f"{part}_set/source.eng")
    output = read_lines(folder / f"{part}_set/target_system.spa")
    baseline = np.loadtxt(folder / f"baseline-features/{part}.qe.baseline.tsv")
    documents = Documents(
        source,
        output,
        columns={f"baseline {number}": column for number, column in enumerate(baseline.T, 1)},
        pseudo_references={"Apertium": apertium("eng-spa", source)} if with_apertium else None,
        back_translation=apertium("spa-eng", output) if with_apertium else None,
        level="segment",
        options=scoring.Options("es"),
    )
    effort = np.loadtxt(folder / f"{part}_set_annotations/target_system.effort")
    return Labelled(documents, Quality.of(effort))

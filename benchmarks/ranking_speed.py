"""Ranking 10,000 documents against a plain loop, and estimating a model against Counter."""

import math
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from itertools import islice, pairwise
from pathlib import Path

import kenlm
import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from tabulate import tabulate

from benchmarks import ranking_data
from benchmarks.common import data_folder, read_lines, run_process
from scoring import ranking
from scoring.ranking.language_model import write_model

DOCUMENTS = 10_000
TOKEN = re.compile(r"\w+|\S")


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def ngrams(words: list[str], order: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[at:] for at in range(order)), strict=False))


def ngram_set(lines: list[str]) -> set[tuple[str, ...]]:
    tokenised = (TOKEN.findall(line.lower()) for line in lines)
    return {gram for words in tokenised for order in range(1, 5) for gram in ngrams(words, order)}


class PlainLoop:
    """The paper's families and chrF. It leaves out EvalHub's other features, and the learner."""

    def __init__(self, folder: Path, outside: dict, year: ranking_data.Year) -> None:
        self.bleu = BLEU(effective_order=True)
        self.chrf = CHRF()
        self.models = [kenlm.Model(str(folder / f"{side}-0.arpa")) for side in outside]
        self.sets = [
            [ngram_set(x) for x in (text, own[:1000], own[1000:2000])]
            for text, own in zip(outside.values(), (year.source, year.ranked), strict=True)
        ]

    def features(self, source: list[str], output: list[str], other: list[str]) -> list[float]:
        found = [metric.corpus_score(output, [other]).score for metric in (self.bleu, self.chrf)]
        for lines, model, sets in zip((source, output), self.models, self.sets, strict=True):
            tokenised = [TOKEN.findall(line.lower()) for line in lines]
            size = sum(map(len, tokenised))
            found += [size, sum(model.score(" ".join(x)) for x in tokenised) / (size + len(lines))]
            grams = [[g for x in tokenised for g in ngrams(x, order)] for order in range(1, 5)]
            for known in sets:
                shares = [(sum(g in known for g in x) + 0.5) / (len(x) + 1) for x in grams]
                found += [shares[0], math.prod(shares) ** 0.25]
        return found


def ranking_row() -> list:
    years = [ranking_data.year(data_folder(), number) for number in ranking_data.YEARS]
    outside = ranking_data.training_data(data_folder())
    # The years over and over. Each round ends its lines in a new word, so that none repeats.
    rows = [
        x
        for y in years
        for x in zip(y.source, y.ranked, next(iter(y.others.values())), strict=True)
    ]
    source, output, other = (
        [f"{rows[n % len(rows)][side]} r{n // len(rows)}" for n in range(10 * DOCUMENTS)]
        for side in range(3)
    )
    with tempfile.TemporaryDirectory() as folder:
        training = [year.labelled(1) for year in years[:3]]
        ranker = ranking.train(training, Path(folder), training_data=[outside])
        loop = PlainLoop(Path(folder), outside, years[0])
    batch = ranking.Documents(
        source, output, pseudo_references={"A": other}, options=ranking_data.ENGLISH
    )
    ours = seconds(lambda: np.argsort(ranker.predict(ranker.measure(batch))))
    spans = [slice(*ends) for ends in pairwise(range(0, len(source) + 1, 10))]
    theirs = seconds(lambda: [loop.features(source[x], output[x], other[x]) for x in spans])
    return [f"Rank {DOCUMENTS:,} documents, against a plain loop", ours, theirs, theirs / ours]


def count_ngrams(path: Path) -> None:
    counts: Counter = Counter()
    for line in read_lines(path):
        words = ["<s>", *line.split(), "</s>"]
        for order in range(1, 6):
            counts.update(zip(*(words[at:] for at in range(order)), strict=False))


def estimate(path: Path) -> None:
    with path.open(encoding="utf-8", newline="\n") as lines:
        write_model(lines, path.with_suffix(".arpa"))


def write_words(path: Path, words: int) -> None:
    """After its first round the text is shuffled, which gives more n-grams than real text has."""
    lines = [x.split() for x in ranking_data.training_data(data_folder())["output"]]
    random = np.random.default_rng(0)
    written = 0
    with path.open("w", encoding="utf-8") as file:
        while written < words:
            for line in lines:
                if written < words:
                    file.write(" ".join(line) + "\n")
                written += len(line)
                random.shuffle(line)


def estimating_rows() -> list[list]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for words in (500_000, 10_000_000):
            write_words(path := Path(folder) / "text", words)
            write_model(islice(read_lines(path), 100), path.with_suffix(".arpa"))  # compiles
            ours, theirs = (
                run_process("python", "-m", "benchmarks.ranking_speed", job, path)
                for job in ("estimate", "count")
            )
            title = f"Estimate from {words:,} words in {ours.megabytes:,.0f} MB, against Counter"
            rows.append([title, ours.seconds, theirs.seconds, theirs.seconds / ours.seconds])
    return rows


if __name__ == "__main__":
    if sys.argv[1:]:
        {"estimate": estimate, "count": count_ngrams}[sys.argv[1]](Path(sys.argv[2]))
    else:
        table = [*estimating_rows(), ranking_row()]
        print(tabulate(table, ["Job", "EvalHub, s", "Peer, s", "Ratio"], "github", ".1f"))

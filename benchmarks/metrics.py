"""CPU time from text to corpus score, warm, against each peer.

Nothing is carried between runs: every library reads both sides anew, with new objects.
"""

from collections.abc import Callable, Iterator
from functools import partial

import bleuscore
import fastchrf
from lxml import etree
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh
from tabulate import tabulate

import scoring
from benchmarks.common import cpu_seconds, data_folder, read_lines

Lines = list[str]
TER_SEGMENTS = {
    "sentences": 1000,
    "paragraphs": 60,
    "Chinese": 300,
}  # sacrebleu takes minutes on all


def test_sets() -> Iterator[tuple[str, str, Lines, Lines]]:
    folder = data_folder() / "wmt22"

    def output_and_reference(pair: str) -> list[Lines]:
        patterns = (f"{pair}/system-outputs/*.Online-B.*", f"{pair}/references/*.A.*")
        return [read_lines(next(folder.glob(pattern))) for pattern in patterns]

    hyps, refs = output_and_reference("de-en")
    yield "sentences", "en", hyps, refs
    hyps, refs = output_and_reference("en-de")
    yield "paragraphs", "de", paragraphs(hyps), paragraphs(refs)
    tree = etree.parse(folder / "en-zh/wmttest2022.en-zh.all.xml")
    hyps = [seg.text or "" for seg in tree.xpath('//hyp[@system="Online-B"]//seg')]
    refs = [seg.text or "" for seg in tree.xpath('//ref[@translator="A"]//seg')]
    yield "Chinese", "zh", hyps, refs


def paragraphs(sentences: Lines) -> Lines:
    return [" ".join(sentences[at : at + 5]) for at in range(0, len(sentences), 5)]


def peers(metric: str, language: str, hyps: Lines, refs: Lines) -> dict[str, Callable[[], float]]:
    asian = language == "zh"
    make = {
        "bleu": partial(BLEU, trg_lang=language),
        "chrf": CHRF,
        "chrf++": partial(CHRF, word_order=2),
        "ter": partial(TER, normalized=asian, asian_support=asian),
    }[metric]
    found = {"sacrebleu": lambda: make().corpus_score(hyps, [refs]).score}
    if metric == "bleu":
        # bleuscore cannot split Chinese, so it is given the words ready made, at no cost to it.
        words, wanted = ([TokenizerZh()(x) if asian else x for x in side] for side in (hyps, refs))
        found["bleuscore"] = partial(bleuscore.compute, [[line] for line in wanted], words)
    if metric == "chrf":
        found["fastchrf"] = partial(
            fastchrf.pairwise_chrf, *([[x] for x in s] for s in (hyps, refs))
        )
    return found


def compare(name: str, metric: str, language: str, hyps: Lines, refs: Lines) -> Iterator[list]:
    def ours() -> float:
        return scoring.score(hyps, [refs], metric, language=language).score

    others = peers(metric, language, hyps, refs)
    assert abs(ours() - others["sacrebleu"]()) < 1e-9
    seconds = cpu_seconds(ours)
    for peer, theirs in others.items():
        slower = cpu_seconds(theirs)
        yield [
            name,
            metric,
            peer,
            *(1e6 * s / len(hyps) for s in (seconds, slower)),
            slower / seconds,
        ]


if __name__ == "__main__":
    rows = []
    for name, language, hyps, refs in test_sets():
        for metric in ("bleu", "chrf", "chrf++", "ter"):
            size = TER_SEGMENTS[name] if metric == "ter" else None
            rows += compare(name, metric, language, hyps[:size], refs[:size])
    headers = ["Text", "Metric", "Peer", "EvalHub, µs a segment", "Peer, µs", "Ratio"]
    print(tabulate(rows, headers, "github", floatfmt=",.1f"))

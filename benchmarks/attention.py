"""How often a judge is flagged: simulated ones in real campaigns, and WMT24's real annotators."""

import csv
import io
import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np
from tabulate import tabulate

from benchmarks.common import data_folder
from benchmarks.project import started
from evalhub.formats.files import InputFile
from evalhub.formats.hints import Hints
from scoring.stats import attention

ANSWERS = 60
JUDGES = 200
RELIABILITY = 0.4
"""The part of an honest judge's variance that is the text's: their correlation with another."""
NOTICED = 0.85
"""The share of degraded controls that an honest judge notices."""
VERSIONS = ("a", "b")


def text_of(version: str, number: int) -> str:
    return f"version {version} of segment {number} has enough words to be cut and jumbled"


def make_corpus(project, size: int):
    from evalhub.exchange import imports

    lines = "".join(f"Satz {n}\n" for n in range(size))
    source = InputFile("source.txt", io.BytesIO(lines.encode()), Hints())
    corpus = imports.import_corpus(project, "attention", languages="de-en", source=source).corpus
    for version in VERSIONS:
        imports.submit(
            corpus, f"mt@{version}", translations=[text_of(version, n) for n in range(size)]
        )
    return corpus


class Simulated:
    """A random judge gives the scores that an honest one would, with no regard to the text."""

    def __init__(self, name: str, is_honest: bool, texts: set[str]) -> None:
        self.chance = Random(name)
        self.is_honest = is_honest
        self.texts = texts
        self.bias = self.chance.gauss(0, 0.4)

    def impression(self, text: str) -> float:
        """In standard deviations."""
        if not self.is_honest:
            return self.chance.gauss(self.bias, 1)
        quality = Random(text).gauss(0, RELIABILITY**0.5)
        if text not in self.texts and self.chance.random() < NOTICED:
            quality = min(quality, -1) - 1.2
        return self.chance.gauss(quality + self.bias, (1 - RELIABILITY) ** 0.5)

    def answer(self, item: dict) -> dict:
        felt = np.array([self.impression(text) for _, text, _ in item["translations"]])
        if item["widget"] == "pair":
            lead = felt[0] - felt[1]
            if abs(lead) < 0.4:
                return {"choice": "tie"}
            return {"choice": "first" if lead > 0 else "second"}
        shares = (0.62 + felt / 4).clip(0, 1)
        if item["widget"] == "mqm":
            major, minor = divmod(round(max(0.7 - shares[0], 0) * 20), 5)
            severities = ["major"] * major + ["minor"] * minor
            return {"spans": [{"severity": one, "category": "Other"} for one in severities]}
        return {"scores": [round(item["low"] + x * (item["high"] - item["low"])) for x in shares]}


def simulate(corpus, criterion: str, per_item: int, judges: int) -> dict[str, float]:
    """So many honest and so many random judges. The share of each that is flagged."""
    from evalhub.judging.analysis import results
    from evalhub.judging.session import links, work
    from evalhub.judging.setup import services

    name = f"{criterion} {per_item}"
    kinds = ("honest", "random")
    names = [f"{name} {kind} {number}:{kind}" for number in range(judges) for kind in kinds]
    items_a_segment = 1 if criterion == "pairwise" else len(VERSIONS)
    sample = ANSWERS * len(names) // per_item // items_a_segment
    campaign = services.create_campaign(
        corpus, name, [criterion], judges=names, per_item=per_item, sample=sample
    )
    services.set_state(campaign, "open")
    texts = {text_of(version, n) for version in VERSIONS for n in range(corpus.segment_count)}
    for judge in campaign.judges.all():
        person = Simulated(judge.name, judge.group == "honest", texts)
        key = links.judge_path(judge).split("/")[-2]
        reply = work.look(key)
        while (item := reply.get("item")) and reply["done"] < ANSWERS:
            reply = work.submit(key, {"sequence": item["sequence"], **person.answer(item)})
    reports = results.judgments(corpus, campaign)["criteria"][criterion]["judges"]
    return {
        kind: np.mean([bool(x["flags"]) for x in reports if x["group"] == kind]) for kind in kinds
    }


def real_annotators() -> tuple[int, int, float]:
    """How many have had controls, how many of those are flagged, and the share flagged when their
    answers are shuffled. Each is held to their own first 60 answers."""
    answers = defaultdict(list)
    for path in sorted(data_folder().glob("wmt24/en-ja/human-esa/*.csv")):
        with path.open(newline="") as file:
            for annotator, system, _, kind, _, _, score, *_, end in csv.reader(file):
                if "tutorial" not in system:
                    answers[annotator].append((float(end), kind == "BAD", float(score)))

    def is_flagged(scores: np.ndarray, is_control: np.ndarray) -> bool:
        none = np.array([])
        evidence = attention.of_checks(scores[~is_control], scores[is_control], none, none)
        return evidence < attention.CARELESS_BELOW

    random = np.random.default_rng(0)
    real = []
    shuffled = []
    for rows in answers.values():
        _, is_control, scores = np.array(sorted(rows)[:ANSWERS]).T
        if is_control.sum() >= attention.ENOUGH_CHECKS:
            real.append(is_flagged(scores, is_control == 1))
            shuffled += [is_flagged(random.permutation(scores), is_control == 1) for _ in range(20)]
    return len(real), sum(real), float(np.mean(shuffled))


def main() -> None:
    print("Real annotators: {}, flagged: {}; once shuffled: {:.0%}".format(*real_annotators()))
    cases = [(name, 1) for name in ("adequacy", "da", "mqm", "pairwise")] + [("adequacy", 3)]
    with tempfile.TemporaryDirectory() as scratch, started(Path(scratch)):
        from evalhub.accounts.services import ensure_project

        corpus = make_corpus(ensure_project("bench"), 2 * JUDGES * ANSWERS)
        rows = [[*case, *simulate(corpus, *case, JUDGES).values()] for case in cases]
    headers = ["Protocol", "Judgments an item", "Honest flagged", "Random flagged"]
    print(tabulate(rows, headers, "github", floatfmt=".1%"))


if __name__ == "__main__":
    main()

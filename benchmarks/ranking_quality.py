"""How much of the oracle's gain rankers reach on a year that they were not trained on."""

import tempfile
from pathlib import Path

import numpy as np
from tabulate import tabulate

from benchmarks import ranking_data
from benchmarks.common import data_folder
from benchmarks.ranking_data import YEARS, Year
from scoring import ranking

AGREEMENT = "BLEU against other systems"
PAPERS_FAMILIES = {"length", "perplexity", "examples", "coverage"}


def in_the_paper(family: str, name: str) -> bool:
    return name == AGREEMENT or (family in PAPERS_FAMILIES and "share" not in name)


def held_out(training: list, test: ranking.Labelled, **settings: object) -> ranking.HeldOut:
    with tempfile.TemporaryDirectory() as folder:
        ranker = ranking.train(training, Path(folder), **settings)
    return ranking.HeldOut(ranker, ranker.measure(test.documents), test.quality)


def share(found: ranking.HeldOut, predicted: object = None) -> float:
    return found.measures(predicted)["vbleu_delta"] / found.oracle()["vbleu_delta"]


def shares(years: dict[int, Year], tested: int, others: int | None) -> dict[str, float]:
    training = [year.labelled(others) for number, year in years.items() if number != tested]
    test = years[tested].labelled(others)
    outside = [ranking_data.training_data(data_folder())]
    auto = held_out(training, test)
    found = {
        "`auto`": share(auto),
        "`auto`, with training data": share(held_out(training, test, training_data=outside)),
        "The paper's features, M5P": share(
            held_out(training, test, method="m5p", training_data=outside, only=in_the_paper)
        ),
    }
    if others != 0:
        agreement = auto.table.values[:, auto.table.names.index(AGREEMENT)]
        found["Agreement, no learning"] = share(auto, agreement)
    return found


def by_year() -> str:
    years = {number: ranking_data.year(data_folder(), number) for number in YEARS}
    rows = []
    for title, others in {"All": None, "One": 1, "None": 0}.items():
        found = [shares(years, tested, others) for tested in years]
        for name in found[0]:
            values = [one[name] for one in found]
            rows.append([title, name, *values, np.mean(values)])
    formats = ["", "", *[".2f"] * len(years), ".3f"]
    return tabulate(rows, ["Pseudo-references", "Ranker", *YEARS, "Mean"], "github", formats)


def wmt12() -> str:
    rows = []
    for title, with_apertium in {"With Apertium both ways": True, "Without": False}.items():
        training, test = (
            ranking_data.wmt12_qe(data_folder(), part, with_apertium)
            for part in ("training", "test")
        )
        found = held_out([training], test)
        rows.append(
            [
                title,
                found.ranker.learner,
                *map(found.measures().get, ("delta_avg", "spearman", "mae")),
            ]
        )
    return tabulate(rows, ["wmt12-qe", "Learner", "DeltaAvg", "Spearman", "MAE"], "github", ".3f")


if __name__ == "__main__":
    print(wmt12(), by_year(), sep="\n\n")

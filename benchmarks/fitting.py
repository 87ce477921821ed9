"""A fitted metric against WMT23's expert MQM, with documents held out, and with fewer judgments.

Its inputs are the task's published segment scores, and chrF. Then how often it wrongly claims to
beat a single metric, by simulation.
"""

from pathlib import Path

import numpy as np
from tabulate import tabulate

import scoring
from benchmarks.common import data_folder, read_lines
from scoring.arrays import Array
from scoring.fitting import JudgedScores, assess, fit
from scoring.fitting.assessment import FOLDS, agreement

WINNER = "XCOMET-Ensemble"
SIZES = (100, 500, 2000)
REPEATS = 10
TRIALS = 400
FIGURES = ("segment", "difference", "order")


def scores_in(path: Path, systems: list[str]) -> Array:
    found: dict[str, list[float]] = {}
    for line in read_lines(path):
        system, value = line.split("\t")
        found.setdefault(system, []).append(np.nan if value == "None" else float(value))
    return np.concatenate([found[system] for system in systems])


def load(pair: str) -> JudgedScores:
    outputs = {
        path.stem: read_lines(path)
        for path in sorted((data_folder() / "wmt23" / "system-outputs" / pair).iterdir())
    }
    systems = [name for name in outputs if "ref" not in name]
    reference = read_lines(data_folder() / "wmt23" / f"references/{pair}.refA.txt")
    chrf = [scoring.score(outputs[name], [reference], "chrf").segment_scores() for name in systems]
    columns = {"chrF": np.concatenate(chrf)}
    for path in sorted((data_folder() / "wmt23" / "metric-scores" / pair).iterdir()):
        columns[path.name.rpartition("-")[0]] = scores_in(path, systems)
    lengths = [len(line) for line in read_lines(data_folder() / "wmt23" / f"sources/{pair}.txt")]
    documents = np.unique(
        read_lines(data_folder() / "wmt23" / f"documents/{pair}.docs"), return_inverse=True
    )[1]
    segments = np.tile(np.arange(len(lengths)), len(systems))
    judged = JudgedScores(
        list(columns),
        np.column_stack(list(columns.values())),
        np.array(lengths)[segments],
        scores_in(data_folder() / "wmt23" / f"human-scores/{pair}.mqm.seg.score", systems),
        documents[segments],
        segments,
        np.repeat(np.arange(len(systems)), len(lengths)),
    )
    return judged.only(~np.isnan(judged.labels) & ~np.isnan(judged.scores).any(axis=1))


def with_few(judged: JudgedScores, size: int, seed: int) -> Array:
    """Each fold of documents is predicted from `size` judgments, drawn from the other folds."""
    random = np.random.RandomState(seed)
    folds = random.permutation(judged.documents.max() + 1)[judged.documents] % FOLDS
    predicted = np.empty(len(folds))
    for fold in range(FOLDS):
        unseen = folds == fold
        model = fit(judged.only(random.choice(np.flatnonzero(~unseen), size, replace=False)))
        predicted[unseen] = model.predict(judged.scores[unseen], judged.lengths[unseen])
    return predicted


def rows_of(pair: str) -> list[list]:
    judged = load(pair)
    found = assess(judged)
    rows = [[pair, name, *map(found["single"][name].get, FIGURES)] for name in ("chrF", WINNER)]
    for size in SIZES:
        runs = [agreement(with_few(judged, size, seed), judged) for seed in range(REPEATS)]
        means = [np.mean([run[figure] for run in runs]) for figure in FIGURES]
        rows.append([pair, f"Fitted to {size:,}", *means])
    name = f"Fitted to four fifths of {found['translations']:,}"
    return [*rows, [pair, name, *map(found["fitted"].get, FIGURES)]]


def false_claims(documents: int, versions: int, metrics: int) -> float:
    """The judges follow the first metric, with noise that suits each version in each document."""
    claims = []
    for seed in range(TRIALS):
        random = np.random.RandomState(seed)
        segments = np.tile(np.arange(3 * documents), versions)
        owners = np.repeat(np.arange(versions), 3 * documents)
        scores = random.normal(size=(len(segments), metrics))
        shared = random.normal(size=(versions, documents))[owners, segments // 3]
        labels = scores[:, 0] + shared + random.normal(size=len(segments))
        lengths = random.randint(10, 200, 3 * documents)[segments]
        names = list(map(str, range(metrics)))
        judged = JudgedScores(names, scores, lengths, labels, segments // 3, segments, owners)
        claims.append(bool(assess(judged)["is_better"]))
    return 100 * float(np.mean(claims))


if __name__ == "__main__":
    headers = ["Pair", "Metric", "All segments", "Differences", "Versions in order"]
    print(tabulate(rows_of("en-de") + rows_of("he-en"), headers, "github", floatfmt=".3f"), "\n")
    designs = [(10, 2, 1), (10, 2, 4), (12, 5, 2), (40, 2, 4), (200, 3, 4)]
    rows = [[*design, false_claims(*design)] for design in designs]
    print(tabulate(rows, ["Documents", "Versions", "Metrics", "False claims, %"], "github"))

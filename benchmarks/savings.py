"""How many judgments the campaign design needs, against separate samples, on real MQM scores.

For each pair of systems, each design is replayed many times with the same number of judgments. An
interval's width goes with the estimate's standard deviation, so the ratio of variances is the ratio
of judgments needed for one width.
"""

from itertools import combinations

import numpy as np
from tabulate import tabulate

from benchmarks.common import data_folder
from evalhub.formats import mqm
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import read_ratings
from evalhub.formats.records import Reading
from evalhub.judging.protocols import BUILT_IN

SEGMENTS = 100
REPLAYS = 4000


def load() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each MT system's texts and penalties."""
    file = InputFile.open(data_folder() / "mqm-ted-en-de/mqm_ted_ende.tsv")
    rows = list(mqm.read(file, Reading()))
    ratings = list(read_ratings(file, Reading())[1])
    penalties = {(one.system, one.segment): BUILT_IN["mqm"].penalty(one.spans) for one in ratings}
    return {
        name: (
            np.array([row.translations[name] for row in rows]),
            np.array([penalties[name, row.key] for row in rows]),
        )
        for name in rows[0].translations.keys() - {"ref"}
    }


def needed(first: tuple, second: tuple, random: np.random.Generator) -> list[float]:
    def sample(scores: np.ndarray) -> np.ndarray:
        return random.choice(scores, (REPLAYS, SEGMENTS)).mean(axis=1)

    changed = first[0] != second[0]
    differences = first[1] - second[1]
    separate = (sample(first[1]) - sample(second[1])).var()
    # Identical texts are judged once, so they differ by nothing and cost one judgment, not two.
    shared = sample(differences * changed).var() * (1 + changed.mean()) / 2
    only_changed = (sample(differences[changed]) * changed.mean()).var()
    return [
        100 * variance / separate for variance in (sample(differences).var(), shared, only_changed)
    ]


if __name__ == "__main__":
    systems = load()
    random = np.random.default_rng(0)
    shares = np.array(
        [needed(systems[a], systems[b], random) for a, b in combinations(sorted(systems), 2)]
    )
    designs = [
        "The same segments for both",
        "And identical outputs once",
        "Only the segments that changed",
    ]
    rows = [
        [name, *np.percentile(column, [50, 0, 100])]
        for name, column in zip(designs, shares.T, strict=True)
    ]
    print(
        tabulate(
            rows, ["Design", "Median pair, %", "Best, %", "Worst, %"], "github", floatfmt=".0f"
        )
    )

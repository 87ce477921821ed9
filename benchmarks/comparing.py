"""A full comparison against compare-mt, and the by-item permutation test against a SciPy loop.

Set COMPARE_MT to compare-mt's program, installed with `six`; without it only EvalHub is timed.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from statistics import median
from urllib.request import Request, urlopen

import numpy as np
from scipy import stats
from tabulate import tabulate

from benchmarks.common import PROGRAMS, data_folder, run_process
from benchmarks.judging import server
from scoring.stats.correlation import permutation_by_item

SYSTEMS = ("Online-Y", "Online-A", "Online-B", "Online-G", "Online-W", "PROMT")
LOOP_RESAMPLES = 20  # the loop is timed on these, and scaled to 1,000


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def permutation_with_scipy(
    first: np.ndarray, second: np.ndarray, human: np.ndarray, resamples: int
) -> float:
    def mean_pearson(metric: np.ndarray) -> float:
        pairs = ((row[~np.isnan(h)], h[~np.isnan(h)]) for row, h in zip(metric, human, strict=True))
        return np.mean(
            [stats.pearsonr(x, y).statistic for x, y in pairs if np.ptp(x) and np.ptp(y)]
        )

    known = ~np.isnan(human)
    random = np.random.default_rng(1)
    a, b = ((table - table[known].mean()) / table[known].std() for table in (first, second))
    swaps = (random.random(a.shape) < 0.5 for _ in range(resamples))
    leads = [mean_pearson(np.where(s, b, a)) - mean_pearson(np.where(s, a, b)) for s in swaps]
    return float(np.mean(np.array(leads) >= mean_pearson(a) - mean_pearson(b)))


def permutation_row() -> list:
    tables = np.random.default_rng(0).normal(size=(3, 529, 13))
    ours = min(seconds(lambda: permutation_by_item(*tables)) for _ in range(3))
    theirs = (
        seconds(lambda: permutation_with_scipy(*tables, LOOP_RESAMPLES))
        * 1001
        / (LOOP_RESAMPLES + 1)
    )
    return ["By-item permutation test, against SciPy", ours, theirs, theirs / ours]


def comparison_row(scratch: str) -> list:
    folder = data_folder() / "wmt22/de-en"
    home = {"EVALHUB_HOME": scratch, "DATABASE_URL": ""}
    source = next(folder.glob("sources/*"))
    reference = next(folder.glob("references/*.A.*"))
    outputs = [next(folder.glob(f"system-outputs/*.{name}.*")) for name in SYSTEMS]
    files = [f"--source={source}", f"--reference={reference}", f"--docs={folder}/de-en.docs"]
    run_process("evalhub", "import", "corpus", "c", *files, "-l", "de-en", **home)
    for name, path in zip(SYSTEMS, outputs, strict=True):
        run_process("evalhub", "submit", "c", name, path, **home)
    run_process("evalhub", "user", "add", "someone", **home)
    token = subprocess.check_output(
        [PROGRAMS / "evalhub", "token", "add", "someone"], env=os.environ | home, text=True
    )
    with server([PROGRAMS / "evalhub", "serve"], **home) as port:

        def fetch(new: str) -> None:
            for path in ("compare", "changes"):
                url = f"http://127.0.0.1:{port}/api/v1/corpora/1/{path}/?old={SYSTEMS[0]}&new={new}"
                json.load(
                    urlopen(Request(url, headers={"Authorization": f"Bearer {token.strip()}"}))
                )

        ours = median(
            seconds(lambda new=new: fetch(new)) for new in SYSTEMS[1:]
        )  # each pair is new
    if not (program := os.environ.get("COMPARE_MT")):
        return ["Comparison", ours, None, None]
    command = [
        program,
        reference,
        *outputs[:2],
        "--compare_scores",
        "score_type=bleu,bootstrap=1000",
    ]
    theirs = seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))
    return ["Comparison, against compare-mt", ours, theirs, theirs / ours]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [comparison_row(scratch), permutation_row()]
    print(tabulate(rows, ["Job", "EvalHub, s", "Peer, s", "Ratio"], "github", floatfmt=".2f"))

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(sys.executable).parent


def data_folder() -> Path:
    if not os.environ.get("EVALHUB_TEST_DATA"):
        print("Skipped: EVALHUB_TEST_DATA names no public test sets.")
        sys.exit(0)
    return Path(os.environ["EVALHUB_TEST_DATA"]).resolve()


def read_lines(path: Path) -> list[str]:
    return path.read_bytes().decode().removesuffix("\n").split("\n")


def cpu_seconds(work: Callable[[], object], budget: float = 1.0) -> float:
    """The best of as many runs as fit the budget, and at least two, so that the first warms up."""
    gc.collect()
    gc.freeze()  # or a peer would pay for scanning the modules that we have loaded
    times: list[float] = []
    while len(times) < 2 or sum(times) < budget:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run_process(program: str, *arguments: object, **environment: str) -> Cost:
    """Wall time and peak resident memory of a whole command."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [PROGRAMS / program, *map(str, arguments)],
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(errors.decode())
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)

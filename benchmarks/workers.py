"""Re-scoring a large project with one worker and with two, and with nothing stale."""

import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tabulate import tabulate

from benchmarks.common import PROGRAMS
from benchmarks.project import Texts, started

SEGMENTS = 50_000
VERSIONS = 8


def seconds_to_rescore(corpus, workers: int) -> float:
    from django.db import connection

    from evalhub.jobs.models import Job
    from evalhub.scores.models import Score
    from evalhub.scores.services import queue_scoring

    Score.objects.all().delete()
    connection.cursor().execute("VACUUM")
    command = [PROGRAMS / "evalhub", "serve", "--only=worker", "--workers=1"]
    with ExitStack() as stack:
        for _ in range(workers):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
            stack.callback(process.terminate)
        time.sleep(10)  # until they are up and idle
        start = time.perf_counter()
        queue_scoring(corpus)
        while Job.objects.filter(state__in=Job.UNFINISHED).exists():
            time.sleep(0.1)
        return time.perf_counter() - start


def with_nothing_stale(corpus) -> list:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from evalhub.scores.services import queue_scoring

    with CaptureQueriesContext(connection) as queries:
        start = time.perf_counter()
        jobs = queue_scoring(corpus)
    reads = sum('"text"' in query["sql"] for query in queries)
    return [
        f"Nothing stale: {len(jobs)} jobs, {reads} reads of text",
        time.perf_counter() - start,
        None,
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, started(Path(scratch) / "home"):
        corpus = Texts(int(sys.argv[1]) if sys.argv[1:] else SEGMENTS).store(VERSIONS)
        seconds_to_rescore(corpus, 2)  # compiles the kernels, and checks the texts
        one, two = (seconds_to_rescore(corpus, workers) for workers in (1, 2))
        rows = [["One worker", one, 1], ["Two workers", two, one / two], with_nothing_stale(corpus)]
    print(tabulate(rows, ["Re-scoring", "Seconds", "Speed"], "github", ".2f"))

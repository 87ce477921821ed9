"""One corrected segment in a million: the correction, and what it takes to score a version again.

Pass a number of segments to change the size. The jobs run in this process, whose compiled code is
loaded already, as a running worker's is. Processor time leaves out PostgreSQL's.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from tabulate import tabulate

from benchmarks.project import Texts, started

CORRECTIONS = 5
Timings = dict[str, list[tuple[float, float]]]


@contextmanager
def timed(timings: Timings, step: str) -> Iterator[None]:
    wall = time.perf_counter()
    processor = time.process_time()
    yield
    spent = time.perf_counter() - wall, time.process_time() - processor
    timings.setdefault(step, []).append(spent)


def run_jobs(kind: str) -> None:
    from evalhub.jobs import runner
    from evalhub.jobs.models import Job

    for job in runner.due().filter(kind=kind):
        runner.run(job.pk)
        job.refresh_from_db()
        if job.state != Job.State.DONE:
            sys.exit(f"{job.title}: {job.reason}")


def require_current(corpus, metrics: set[str]) -> None:
    """Or the time would be that of a job which left its work to another."""
    from evalhub.scores.services import current_scores

    corpus.refresh_from_db()
    submission = corpus.submissions.get()
    current = {score.metric for score in current_scores(corpus, [submission])}
    if not metrics <= current or submission.checked_against != corpus.fingerprint:
        sys.exit(f"The warnings or some of {sorted(metrics)} are not up to date.")


def measure(size: int) -> Timings:
    from evalhub.corpora.references import correct_one
    from evalhub.jobs.services import kept_here

    timings: Timings = {}
    patched = {"bleu", "chrf", "chrf++", "ter"}
    corpus = Texts(size).store(versions=1)
    reference = corpus.references.get()
    with kept_here():
        with timed(timings, "All metrics and the warnings from scratch"):
            run_jobs("score")
        for turn in range(1, CORRECTIONS + 1):
            with timed(timings, "The correction itself"):
                correct_one(reference, turn * size // CORRECTIONS, "This is the corrected text.")
            with timed(timings, "BLEU, chrF, chrF++, TER and the warnings again"):
                run_jobs("patch")
            require_current(corpus, patched)
        with timed(timings, "LTV again"):
            run_jobs("score")
        require_current(corpus, {"ltv-p", "ltv-r", "ltv-f"})
        correct_one(reference, 1, "")
        with timed(timings, "The four and the warnings, when a segment loses its only reference"):
            run_jobs("patch")
        require_current(corpus, patched)
    return timings


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with tempfile.TemporaryDirectory() as scratch, started(Path(scratch) / "home"):
        timings = measure(size)
    rows = []
    for step, runs in timings.items():
        wall, processor = zip(*runs, strict=True)
        rows.append([step, len(runs), median(wall), max(wall), median(processor)])
    headings = [f"{size:,} segments, one version", "Runs", "Seconds", "Slowest", "Processor, s"]
    print(tabulate(rows, headings, "github", floatfmt=".2f"))

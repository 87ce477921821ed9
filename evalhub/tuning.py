"""Interpreter settings for every process of EvalHub's own: command, web server and worker."""

import gc
import os


def tune_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small: threads only spin
    gc.set_threshold(200_000)  # or a start spends much of its time scanning new modules for cycles

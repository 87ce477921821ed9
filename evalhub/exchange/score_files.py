"""A file of a metric's scores, as a number for each segment of each version that it names."""

import math
from array import array
from collections import defaultdict
from typing import cast

import numpy as np

from evalhub.corpora.models import Corpus
from evalhub.exchange.locating import Locator
from evalhub.exchange.naming import Versions
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import read_scores
from evalhub.formats.ratings.records import Ratings
from evalhub.formats.records import Reading
from evalhub.systems.models import Submission
from scoring.arrays import Array


def scores_by_version(
    corpus: Corpus,
    file: InputFile,
    reading: Reading,
    versions: Versions,
    numbering: str,
    first: int | None,
) -> dict[Submission, Array]:
    """NaN stands for a segment with no score."""
    if not (scores := Ratings(read_scores(file, reading))):
        raise file.error("it has no scores.")
    tables: dict[Submission, array[float]] = defaultdict(
        lambda: array("d", [math.nan]) * corpus.segment_count
    )
    placed = Locator(corpus, file, reading).place("table", scores, numbering, first)
    values_of: dict[str, array[float]] = {}
    for score, number in zip(scores, map(int, placed.numbers), strict=True):
        if not score.segment:
            raise file.error("it has no segment.", score.line)
        if score.system not in values_of:
            values_of[score.system] = tables[versions.scored(score.system, score.line)]
        values = values_of[score.system]
        if not math.isnan(values[number - 1]):
            version = versions.scored(score.system, score.line).version
            raise file.error(f"{version} has a second score for segment {number}.", score.line)
        values[number - 1] = cast(float, score.score)
    versions.check_all_chosen_are_used()
    return {submission: np.asarray(values) for submission, values in tables.items()}

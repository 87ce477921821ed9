"""What people found, as far as verdicts and ranks need it. Judging lies above scores, and answers
through the setting `JUDGED_FINDINGS`."""

from typing import NamedTuple

from django.conf import settings
from django.utils.module_loading import import_string

from evalhub.corpora.models import Corpus
from evalhub.scores.entries import JudgedScore
from evalhub.scores.verdicts import Evidence


class JudgedPlace(NamedTuple):
    rank: int
    cluster: int
    score: JudgedScore


class JudgedFindings(NamedTuple):
    changes: dict[tuple[int, str], list[Evidence]]
    """By a submission and the label of the version that it was compared with."""
    places: dict[str, dict[int, JudgedPlace]]
    """By criterion and submission."""


def findings_on(corpus: Corpus, *, wait: bool) -> JudgedFindings:
    """Without `wait`, judgments that are slow to sum up count only if that has been done."""
    found: JudgedFindings = import_string(settings.JUDGED_FINDINGS)(corpus, wait)
    return found

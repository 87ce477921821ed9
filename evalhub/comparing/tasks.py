from evalhub.comparing import results, segments
from evalhub.comparing.texts import VersionPair
from evalhub.corpora.models import Corpus
from evalhub.jobs.runner import Progress, get_or_fail
from evalhub.systems.models import Submission


def compare(report: Progress, corpus: int, old: int, new: int, metric: str) -> None:
    sides = get_or_fail(Submission, old), get_or_fail(Submission, new)
    pair = VersionPair.of(get_or_fail(Corpus, corpus), *sides, metric)
    results.compare(pair)
    segments.matching(pair, segments.Filter())  # what the waiting page lists first

from evalhub.comparing import results
from evalhub.comparing.texts import Pair
from evalhub.corpora.models import Corpus
from evalhub.jobs.runner import Progress, still_there
from evalhub.systems.models import Submission


def compare(report: Progress, corpus: int, old: int, new: int, metric: str) -> None:
    sides = still_there(Submission, old), still_there(Submission, new)
    results.compare(Pair.of(still_there(Corpus, corpus), *sides, metric))

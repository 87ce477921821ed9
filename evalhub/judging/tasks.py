from evalhub.corpora.models import Corpus
from evalhub.jobs.runner import Progress, still_there
from evalhub.judging import results
from evalhub.judging.models import Campaign


def sum_up(report: Progress, corpus: int, campaign: int | None) -> None:
    only = still_there(Campaign, campaign) if campaign else None
    results.judgments(still_there(Corpus, corpus), only)

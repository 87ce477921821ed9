from evalhub.corpora.models import Corpus
from evalhub.jobs.runner import Progress, get_or_fail
from evalhub.judging.analysis import results
from evalhub.judging.models import Campaign


def sum_up(report: Progress, corpus: int, campaign: int | None) -> None:
    only = get_or_fail(Campaign, campaign) if campaign else None
    results.judgments(get_or_fail(Corpus, corpus), only)

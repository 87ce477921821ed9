"""Which judgments are counted together."""

from collections.abc import Iterator

from django.db.models import Q

from evalhub.corpora.models import Corpus
from evalhub.judging.analysis.preferences import PreferenceTable
from evalhub.judging.analysis.tables import RatingTable
from evalhub.judging.models import Campaign, Criterion, Judge

WHOLE_CORPUS = Q(changed_only=False, selection="")


def tables_of(
    corpus: Corpus, campaign: Campaign | None = None, only: str = ""
) -> Iterator[RatingTable]:
    """For each judged criterion, of one campaign or of all that sampled the whole corpus."""
    campaigns = [campaign] if campaign else list(corpus.campaigns.filter(WHOLE_CORPUS))
    by_name: dict[str, list[Criterion]] = {}
    for criterion in Criterion.objects.filter(campaign__in=campaigns):
        by_name.setdefault(criterion.name, []).append(criterion)
    judges = list(Judge.objects.filter(campaign__in=campaigns))
    for name, criteria in by_name.items():
        if only in ("", name):
            kind = PreferenceTable if criteria[0].protocol.widget == "pair" else RatingTable
            if (table := kind(corpus, criteria, judges)).parts:
                yield table

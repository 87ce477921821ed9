"""The demo's campaigns: one with simulated judges, and one that anybody can try."""

import random

from django.utils import timezone

import scoring
from evalhub.corpora.models import Corpus
from evalhub.judging import counts
from evalhub.judging.models import Assignment, Campaign, Item
from evalhub.judging.setup import services

CRITERIA = ("fluency", "adequacy", "usability")
GROUPS = ("business", "business", "business", "students", "students")


def add_campaigns(corpus: Corpus) -> None:
    simulated = services.create_campaign(corpus, "simulated", CRITERIA, per_item=len(GROUPS))
    _simulate(simulated)
    services.set_state(simulated, "closed")
    trial = services.create_campaign(corpus, "try it", CRITERIA, sample=3, per_item=100, checks=0)
    services.set_open_link(trial, "on")
    services.set_state(trial, "open")


def _simulate(campaign: Campaign) -> None:
    """Each judge gives a text's chrF on five points, with a bias of their own and some noise."""
    chance = random.Random(0)
    items = list(campaign.items.order_by("position"))
    references = dict(campaign.corpus.references.get().texts.values_list("number", "text"))
    qualities = [_qualities(item, references) for item in items]
    for number, group in enumerate(GROUPS, 1):
        judge = services.add_judge(campaign, f"simulated-{number}", group, simulated=True)
        bias = chance.gauss(0, 0.3)
        scores = (
            [min(max(round(chance.gauss(q + bias, 0.6)), 1), 5) for q in row] for row in qualities
        )
        Assignment.objects.bulk_create(
            Assignment(
                item=item,
                judge=judge,
                sequence=item.position,
                state="done",
                scores=given,
                updated=timezone.now(),
            )
            for item, given in zip(items, scores, strict=True)
        )
    campaign.items.update(open=0)
    counts.recount(campaign.judges.all())


def _qualities(item: Item, references: dict[int, str]) -> list[float]:
    reference = (
        item.content["reference"][1] if "reference" in item.content else references[item.number]
    )
    texts = [passage[1] for passage in item.content["translations"]]
    chrf = scoring.score(texts, [[reference] * len(texts)], "chrf").segment_scores()
    return (0.5 + chrf / 22).tolist()

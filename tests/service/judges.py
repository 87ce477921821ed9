"""A judge's browser, without the browser."""

from django.test import Client

from evalhub.judging.analysis.results import judgments
from evalhub.judging.session import links
from evalhub.judging.setup import services
from tests.service.conftest import GOOD, POOR, submit


class Browser:
    def __init__(self, judge):
        self.judge, self.path, self.client = judge, links.judge_path(judge), Client()
        self.seen = self.client.get(self.path).text
        self.look()

    def _take(self, reply):
        self.seen += reply.text
        if reply.status_code == 200:
            self.reply = reply.json()
            self.status, self.item = self.reply["status"], self.reply.get("item")
        return reply

    def look(self, query=""):
        return self._take(self.client.get(f"{self.path}work/{query}"))

    def answer(self, **answer):
        body = {"sequence": self.item and self.item["sequence"], **answer}
        return self._take(self.client.post(f"{self.path}work/", body, "application/json"))

    def rate(self):
        """As an honest judge would: the good text high, a poor one low, a degraded one lowest."""
        texts = [passage[1].split("\n")[0] for passage in self.item["translations"]]
        scores = [5 if text in GOOD else 2 if text in POOR else 1 for text in texts]
        errors = [{"severity": "major", "category": (self.item["categories"] or [""])[0]}] * (
            5 - scores[0]
        )
        return self.answer(
            scores=scores, spans=errors, choice="first" if scores[0] > scores[-1] else "second"
        )

    def finish(self):
        while self.item:
            assert self.rate().status_code == 200


def start(corpus, criteria, judges=("a",), new=GOOD, **settings):
    """An open campaign on two versions, and each judge's browser."""
    submit(corpus, "engine@old", POOR)
    submit(corpus, "engine@new", new)
    campaign = services.create_campaign(
        corpus, "c", criteria, judges=judges, **{"checks": 0} | settings
    )
    services.set_state(campaign, "open")
    return campaign, *(Browser(judge) for judge in campaign.judges.all())


def result(campaign, name):
    return judgments(campaign.corpus, campaign)["criteria"][name]

"""Campaigns, their judges and their results."""

from typing import Any

from evalhub_client.api import Record
from evalhub_client.errors import Refused
from evalhub_client.operations.judging import CREATE_CAMPAIGN, JUDGE_ACTIONS
from evalhub_client.options import given
from evalhub_client.session import Session


class Judging(Session):
    def create_campaign(self, corpus: str, name: str, **options: Any) -> Record:
        design = given(CREATE_CAMPAIGN, {"name": name, **options})
        owner = {"corpus": self.find(corpus=corpus)["corpus"]}
        with self.observer.busy("Drawing the sample"):
            return self._overview(self.api.post("campaigns/", design | owner))

    def campaign(self, corpus: str, name: str) -> Record:
        """Its progress, and its judges with their links."""
        return self._overview(self.api.get(self._campaign_path(corpus, name)))

    def change_campaign(self, corpus: str, name: str, **changes: Any) -> Record:
        """Its `state`, `equal_shares`, `open_link` or `new_link`."""
        return self._overview(self.api.patch(self._campaign_path(corpus, name), changes))

    def add_judge(self, corpus: str, campaign: str, name: str, group: str = "") -> Record:
        number = self.find(corpus=corpus, campaign=campaign)["campaign"]
        self.api.post("judges/", {"campaign": number, "name": name, "group": group})
        return self.campaign(corpus, campaign)

    def change_judge(self, corpus: str, campaign: str, name: str, action: str) -> Record:
        if action not in JUDGE_ACTIONS:
            raise Refused(f"The action must be one of: {', '.join(JUDGE_ACTIONS)}.")
        judge = self.find(corpus=corpus, campaign=campaign, judge=name)["judge"]
        self.api.patch(f"judges/{judge}/", JUDGE_ACTIONS[action])
        return self.campaign(corpus, campaign)

    def judgments(self, corpus: str, campaign: str | None = None) -> Record:
        """Each criterion's results, of one campaign or of all."""
        path = f"{self._corpus_path(corpus)}judgments/"
        if campaign:
            path = f"{self._campaign_path(corpus, campaign)}results/"
        with self.observer.busy("Summing up"):
            return self.api.get(path)

    def _campaign_path(self, corpus: str, name: str) -> str:
        return f"campaigns/{self.find(corpus=corpus, campaign=name)['campaign']}/"

    def _overview(self, campaign: Record) -> Record:
        """Only a manager is given links."""
        progress = self.api.get(f"campaigns/{campaign['id']}/progress/")
        known = {one["name"]: one for one in self.api.rows("judges/", campaign=campaign["id"])}
        for standing in progress["judges"]:
            standing["excluded"] = standing["status"] == "excluded"
            standing["link"] = known.get(standing["judge"], {}).get("link")
        about = {name: campaign[name] for name in ("state", "equal_shares")}
        return {"campaign": campaign["name"], **about, "open_link": campaign["link"], **progress}

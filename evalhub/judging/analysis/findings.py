"""The judges' results, as evidence for verdicts and ranks."""

from typing import Any

from evalhub.corpora.models import Corpus
from evalhub.judging.analysis import results
from evalhub.judging.models import Campaign
from evalhub.scores.judged import JudgedFindings, JudgedPlace
from evalhub.scores.verdicts import Evidence, change_of


def findings_on(corpus: Corpus, wait: bool) -> JudgedFindings:
    found = JudgedFindings({}, {})
    campaigns = list(corpus.campaigns.all())
    if not campaigns:
        return found
    for campaign in [None, *(one for one in campaigns if one.changed_only)]:
        question = results.question(corpus, campaign)
        answer = question.answer() if wait else question.answer_if_quick()
        for name, criterion in answer["criteria"].items() if answer else ():
            _add_changes(found, name, criterion, campaign)
            if campaign is None:
                found.places[name] = _places(criterion)
    return found


def _add_changes(
    found: JudgedFindings, name: str, criterion: results.CriterionResult, campaign: Campaign | None
) -> None:
    title = results.title_of(name, campaign, criterion["simulated"])
    for entry in criterion["systems"]:
        if change := entry["change"]:
            outcome = change_of(change["delta"], change["p_value"], criterion["higher_is_better"])
            test: Any = {**change, "change": outcome}
            evidence = Evidence.of_judges(name, title, test)
            found.changes.setdefault((entry["submission"], change["previous"]), []).append(evidence)


def _places(criterion: results.CriterionResult) -> dict[int, JudgedPlace]:
    """Of the largest set of versions that can be compared. They come best first."""
    ranks: dict[float, int] = {}
    return {
        entry["submission"]: JudgedPlace(
            ranks.setdefault(entry["mean"], place),
            entry["cluster"],
            {
                "score": entry["mean"],
                "low": entry["low"],
                "high": entry["high"],
                "higher_is_better": criterion["higher_is_better"],
            },
        )
        for place, entry in enumerate(criterion["systems"], 1)
        if entry["league"] == 1
    }

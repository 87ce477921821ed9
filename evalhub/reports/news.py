"""What a report opens with: how a corpus differs from what an earlier report said of it."""

from collections.abc import Iterator
from typing import Any

from evalhub.calibration.services import has_stale_study
from evalhub.judging.counts import judgment_count
from evalhub.reports.contents import CorpusContents
from evalhub.scores import regressions, verdicts
from evalhub.scores.entries import Entry
from evalhub.scores.services import lacks_scores
from evalhub.systems.services import submissions_of

NEW_VERSIONS_NAMED = 3
"""The best of those with no earlier version to be measured against."""
_NOT_RECORDED = "not recorded"
"""Stands for the verdicts in a report that an earlier release made."""

Line = tuple[str, str]
"""Whether it is `better`, `worse` or neither, and a sentence."""


def state_of(contents: CorpusContents) -> dict[str, Any]:
    """What a later report is compared with."""
    corpus = contents.corpus
    return {
        "verdicts": {str(x["submission"]): _verdict(x) for x in contents.board["systems"]},
        "revision": corpus.revision,
        "judgments": sum(map(judgment_count, corpus.campaigns.all())),
    }


def _verdict(entry: Entry) -> str | None:
    return entry["verdict"]["change"] if entry["verdict"] else None


def news(contents: CorpusContents, before: dict[str, Any] | None) -> Iterator[Line]:
    """A regression is told in every report for as long as it stands."""
    now = state_of(contents)
    told = list(_of_versions(contents, now, before))
    yield from told
    for drop in regressions.standing_around(
        submissions_of(contents.corpus).select_related("corpus")
    ):
        if ("worse", drop.verdict) not in told:
            yield "worse", f"{drop.verdict} That still stands." if before else drop.verdict
    earlier = before or now | {"judgments": 0}
    if deleted := len(earlier["verdicts"].keys() - now["verdicts"].keys()):
        yield "", f"Versions that were deleted: {deleted}."
    if now["revision"] != earlier["revision"]:
        yield (
            "",
            "References or exclusions have changed, so scores differ from the last report's.",
        )
    if (added := now["judgments"] - earlier["judgments"]) > 0:
        simulated = contents.corpus.campaigns.filter(judges__simulated=True).exists()
        kind = "simulated judgment" if simulated else "judgment"
        yield "", f"There is 1 new {kind}." if added == 1 else f"There are {added:,} new {kind}s."
    elif added < 0:
        yield "", f"There are {-added:,} fewer judgments."
    if lacks_scores(contents.corpus, contents.corpus.submissions.all()):
        yield "", "Some scores are stale, and are left out until they are scored again."
    if has_stale_study(contents.corpus):
        yield "", "The study of metrics against judges is stale, and is left out."


def _of_versions(
    contents: CorpusContents, now: dict[str, Any], before: dict[str, Any] | None
) -> Iterator[Line]:
    """Those that are new, and those that have another verdict now."""

    def is_news(entry: Entry) -> bool:
        key = str(entry["submission"])
        if before is None:
            return entry["newest"]
        if key not in before["verdicts"]:
            return True
        then = before["verdicts"][key]
        return then != _NOT_RECORDED and now["verdicts"][key] not in (None, then)

    lines = [verdicts.news_of(x, contents.metric) for x in contents.board["systems"] if is_news(x)]
    left_out = [line for line in lines if not line[0]][NEW_VERSIONS_NAMED:]
    yield from (line for line in lines if line not in left_out)
    if left_out:
        yield "", f"Other new versions: {len(left_out)}."

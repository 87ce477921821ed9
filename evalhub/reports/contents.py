"""What a report says about one corpus, as sentences and tables."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from evalhub.calibration import services as calibration
from evalhub.corpora.models import Corpus
from evalhub.judging.counts import judgment_count
from evalhub.judging.results import CriterionResult, judgments
from evalhub.rankers.models import Ranker, Ranking
from evalhub.scores import charts, results
from evalhub.scores.services import metrics_for

TREND_VERSIONS = 20
NEW_VERSIONS_NAMED = 3
"""The best of those with no earlier version to be measured against."""
_CHANGES = {"better": "better", "worse": "worse", "unclear": "no clear change", "same": "the same"}


class Section(NamedTuple):
    title: str
    explanation: str
    headings: list[str]
    rows: list[list[Any]]
    chart: dict[str, Any] | None = None


def _name(entry: Any) -> str:
    return f"{entry['system']}@{entry['version']}"


class CorpusContents:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.metrics = corpus, metrics_for(corpus)
        self.board, self.judged = results.leaderboard(corpus), judgments(corpus)["criteria"]
        self.metric = self.metrics[self.board["metric"]]

    def state(self) -> dict[str, Any]:
        return {
            "submissions": [entry["submission"] for entry in self.board["systems"]],
            "revision": self.corpus.revision,
            "judgments": sum(map(judgment_count, self.corpus.campaigns.all())),
        }

    def changes(self, before: dict[str, Any] | None) -> Iterator[tuple[str, str]]:
        """Since the last report, each with whether it is `better`, `worse` or neither."""
        now = self.state()
        earlier = before or {"submissions": [], "revision": now["revision"], "judgments": 0}
        news = [
            results.news_of(entry, self.metric)
            for entry in self.board["systems"]
            if entry["submission"] not in earlier["submissions"] and (before or entry["newest"])
        ]
        plain = [one for one in news if not one[0]]
        left_out = plain[NEW_VERSIONS_NAMED:]
        yield from (one for one in news if one not in left_out)
        if left_out:
            yield "", f"Other new versions: {len(left_out)}."
        if now["revision"] != earlier["revision"]:
            yield "", "The references have changed, so scores differ from the last report's."
        if (added := now["judgments"] - earlier["judgments"]) > 0:
            simulated = "simulated " * any(one["simulated"] for one in self.judged.values())
            yield "", f"There are {added:,} new {simulated}judgments."
        if any(
            cell["stale"] for entry in self.board["systems"] for cell in entry["scores"].values()
        ):
            yield "", "Some scores are stale, and are left out until they are scored again."

    def sections(self) -> list[Section]:
        found = [self._leaderboard(), *self._trends()]
        found += [self._human(name, result) for name, result in self.judged.items()]
        return [section for section in (*found, self._correlations()) if section.rows]

    def _leaderboard(self) -> Section:
        explanation = (
            f"Each system's newest version, best first by {self.metric.label}. Scores measure "
            "likeness to a human translation, out of 100; for TER lower is better. "
            f"{self.metric.label}: {self.metric.description}"
        )
        entries = [entry for entry in self.board["systems"] if entry["newest"] and entry["scores"]]
        rows = [
            [one["rank"], _name(one), *(results.current_score(one, x) for x in self.metrics)]
            for one in entries
        ]
        for place, row in enumerate((row for row in rows if row[0]), 1):
            row[0] = place
        labels = [metric.label for metric in self.metrics.values()]
        return Section("Leaderboard", explanation, ["Rank", "Version", *labels], rows)

    def _trends(self) -> Iterator[Section]:
        changing = {entry["system_id"] for entry in self.board["systems"] if entry["previous"]}
        for system in self.corpus.project.systems.filter(pk__in=changing):
            past = results.history(system, self.corpus, latest=TREND_VERSIONS)
            cells = [(one, one["scores"].get(self.metric.name)) for one in past["systems"]]
            yield Section(
                f"Trend of {system}",
                "A change is called better or worse only if it is unlikely to be chance.",
                ["Version", "Date", self.metric.label, "Change", "Verdict", "Note"],
                [
                    [
                        one["version"],
                        one["date"],
                        cell["score"],
                        cell["delta"],
                        _CHANGES.get(cell["change"] or ""),
                        one["note"],
                    ]
                    for one, cell in cells
                    if cell and not cell["stale"]
                ],
                charts.history_chart(past),
            )

    def _human(self, name: str, result: CriterionResult) -> Section:
        better = "higher" if result["higher_is_better"] else "lower"
        return Section(
            f"Judges on {name}" + " (simulated judgments)" * result["simulated"],
            f"Here {better} is better. The true mean is very likely between low and high.",
            ["Version", "Mean", "Low", "High", "Judgments"],
            [
                [_name(one), one["mean"], one["low"], one["high"], one["n"]]
                for one in result["systems"]
            ],
        )

    def _correlations(self) -> Section:
        study = calibration.stored(self.corpus)
        found = {
            (x["criterion"], x["metric"], x["level"]): x["pearson"] for x in study["correlations"]
        }
        rows = [
            [
                name + " (simulated)" * (name in study["simulated"]),
                metric,
                found[name, metric, "system"],
            ]
            + [found.get((name, metric, level)) for level in ("document", "segment")]
            + ["recommended" * (study["recommended"][name]["metric"] == metric)]
            for name, metric, level in found
            if level == "system"
        ]
        explanation = (
            "How closely each metric follows the judges: 1 is perfectly, and 0 not at all."
        )
        explanation += (
            " Scores or judgments have changed since this was worked out." * study["stale"]
        )
        headings = ["Criterion", "Metric", "Versions", "Documents", "Segments", "Advice"]
        return Section("Metrics against judges", explanation, headings, rows)


def ranker_health(rankers: list[Ranker]) -> Section:
    explanation = (
        "Rankers pick translations that can be published unread. Gain is the share of a perfect "
        "ranking's gain that the latest evaluation reached."
    )
    headings = [
        "Ranker",
        "Predicts",
        "Trained",
        "Gain, %",
        "Latest batch",
        "Accepted",
        "Of",
        "State",
    ]
    return Section("Rankers", explanation, headings, [_health(ranker) for ranker in rankers])


def _health(ranker: Ranker) -> list[Any]:
    result = ranker.evaluations.values_list("result", flat=True).first()
    gain = (
        round(100 * result["vbleu_delta"] / result["oracle_vbleu_delta"])
        if result and result["oracle_vbleu_delta"]
        else None
    )
    latest: Ranking | None = ranker.rankings.filter(complete=True).first()
    batch = [str(latest.submission), latest.accepted, latest.size] if latest else [None] * 3
    worries = {
        "never evaluated": not result,
        "gains nothing": gain is not None and gain <= 0,
        "the batch is unlike its training data": latest and latest.shifts,
    }
    state = "; ".join(worry for worry, found in worries.items() if found) or "sound"
    return [str(ranker), ranker.summary["label"], f"{ranker.created:%Y-%m-%d}", gain, *batch, state]

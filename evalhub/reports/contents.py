"""A report's tables. Each holds the figures of the page that it stands for."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from evalhub.calibration import services as calibration
from evalhub.corpora.models import Corpus
from evalhub.judging.analysis import results as judged
from evalhub.judging.analysis.pooling import WHOLE_CORPUS
from evalhub.rankers import evaluations
from evalhub.rankers.models import Ranker, Ranking
from evalhub.rankers.rankings import as_it_stands, doubts_about_training
from evalhub.scores import charts, results
from evalhub.scores.entries import Cell, Entry, current_cell, current_score
from evalhub.scores.services import metric_named, metrics_for
from scoring.stats.units import only_on

TREND_VERSIONS = 20
_CHANGES = {"better": "better", "worse": "worse", "unclear": "no clear change", "same": "the same"}
_CLUSTERS = "Every version in a cluster is significantly better than all in later clusters."


class Section(NamedTuple):
    title: str
    explanation: str
    headings: list[str]
    rows: list[list[Any]]
    remarks: Sequence[str] = ()
    """Warnings and notes, to stand under the table."""
    chart: dict[str, Any] | None = None
    digits: Sequence[int | None] = ()
    """The decimals of each column that holds a metric's scores."""

    def without_empty(self, *optional: str) -> "Section":
        """Without those of the optional columns that hold nothing."""
        kept = [
            at
            for at, heading in enumerate(self.headings)
            if heading not in optional or any(row[at] for row in self.rows)
        ]
        headings, *rows = ([row[at] for at in kept] for row in (self.headings, *self.rows))
        return self._replace(headings=headings, rows=rows)


def _name(entry: Any) -> str:
    return f"{entry['system']}@{entry['version']}"


def _verdict(entry: Entry, cell: Cell) -> str | None:
    if (verdict := entry["verdict"]) and verdict["is_human"]:
        return verdict["sentence"]
    words = _CHANGES.get(cell["change"] or "")
    return (
        f"{words}, {only_on(cell['few_documents'])}" if words and cell["few_documents"] else words
    )


class CorpusContents:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.metrics = metrics_for(corpus)
        self.board = results.leaderboard(corpus, test_all=False)
        self.metric = metric_named(corpus, None)

    def sections(self) -> list[Section]:
        found = [self._leaderboard(), *self._trends(), *self._judgments(), self._correlations()]
        return [section for section in found if section.rows]

    def _leaderboard(self) -> Section:
        board = results.leaderboard(self.corpus, newest=True, test_all=False)
        label = self.metric.label
        is_judged = any(entry["judged"] for entry in board["systems"])
        ranked_by = f"the judges' {board['criterion']}" if is_judged else label
        judges = [f"Judges' {board['criterion']}"] if is_judged else []
        lower = [one.label for one in self.metrics.values() if not one.higher_is_better]
        directions = f"Lower is better for {', '.join(lower)}. " if lower else ""
        explanation = (
            f"Each system's newest version, best first by {ranked_by}. The true {label} is very "
            f"likely between low and high. {_CLUSTERS} {board['reason']} {directions}"
            f"{label}: {self.metric.description}"
        )
        labels = [metric.label for metric in self.metrics.values()]
        digits = [metric.digits for metric in self.metrics.values()]
        entries = [entry for entry in board["systems"] if entry["scores"]]
        warnings = [f"{_name(entry)}: {text}" for entry in entries for text in entry["warnings"]]
        return Section(
            "Leaderboard",
            explanation,
            ["Rank", "Cluster", "Version", *judges, *labels, f"{label} low", f"{label} high"],
            [self._row(entry, is_judged) for entry in entries],
            warnings + board["notes"],
            digits=[
                None,
                None,
                None,
                *(2 for _ in judges),
                *digits,
                self.metric.digits,
                self.metric.digits,
            ],
        )

    def _row(self, entry: Entry, is_judged: bool) -> list[Any]:
        scores = [current_score(entry, name) for name in self.metrics]
        if is_judged:
            scores.insert(0, entry["judged"]["score"] if entry["judged"] else None)
        cell = current_cell(entry, self.metric.name)
        interval = [cell["low"], cell["high"]] if cell else [None, None]
        name = f"{_name(entry)} (human)" if entry["human"] else _name(entry)
        return [entry["rank"], entry["cluster"], name, *scores, *interval]

    def _trends(self) -> Iterator[Section]:
        changing = {entry["system_id"] for entry in self.board["systems"] if entry["previous"]}
        for system in self.corpus.project.systems.filter(pk__in=changing):
            past = results.history(system, self.corpus, latest=TREND_VERSIONS, test_all=False)
            cells = [(one, current_cell(one, self.metric.name)) for one in past["systems"]]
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
                        _verdict(one, cell),
                        one["note"],
                    ]
                    for one, cell in cells
                    if cell
                ],
                chart=charts.history_chart(past["systems"], self.metric),
                digits=[None, None, self.metric.digits, self.metric.digits, None, None],
            )

    def _judgments(self) -> Iterator[Section]:
        for campaign in [None, *self.corpus.campaigns.exclude(WHOLE_CORPUS)]:
            for name, result in judged.judgments(self.corpus, campaign)["criteria"].items():
                title = f"Judges on {name}"
                if campaign:
                    title += f" in {campaign}, of only {campaign.selection or 'what changed'}"
                if result["simulated"]:
                    title += " (simulated judgments)"
                yield _judged(title, result)

    def _correlations(self) -> Section:
        study = calibration.stored(self.corpus)
        current = [] if study["stale"] else study["correlations"]
        found = {(x["criterion"], x["metric"], x["level"]): x["pearson"] for x in current}
        rows = [
            [
                f"{name} (simulated)" if name in study["simulated"] else name,
                metric,
                found[name, metric, "system"],
                found.get((name, metric, "document")),
                found.get((name, metric, "segment")),
                "recommended" if study["recommended"][name]["metric"] == metric else "",
            ]
            for name, metric, level in found
            if level == "system"
        ]
        explanation = (
            "How closely each metric follows the judges: 1 is perfectly, and 0 not at all."
        )
        headings = ["Criterion", "Metric", "Versions", "Documents", "Segments", "Advice"]
        return Section(
            "Metrics against judges", explanation, headings, rows, _advice(study) if rows else []
        )


def _advice(study: dict[str, Any]) -> list[str]:
    """A recommendation goes by the correlation within items, which the table does not have."""
    remarks = []
    for criterion, advice in study["recommended"].items():
        remarks.append(f"{criterion}: {advice['reason']}")
        if advice["as_good"]:
            remarks.append(f"{criterion}: not clearly worse are {', '.join(advice['as_good'])}.")
    return remarks


def _judged(title: str, result: judged.CriterionResult) -> Section:
    better = "higher" if result["higher_is_better"] else "lower"
    explanation = f"Here {better} is better. The true mean is very likely between low and high."
    several = any(one["league"] > 1 for one in result["systems"])
    rows = [
        [
            one["league"] if several else None,
            one["cluster"],
            _name(one),
            one["mean"],
            one["low"],
            one["high"],
            one["n"],
            judged.in_words(one["change"]),
        ]
        for one in result["systems"]
    ]
    return Section(
        title,
        f"{explanation} {_CLUSTERS}",
        ["Set", "Cluster", "Version", "Mean", "Low", "High", "Judgments", "Change"],
        rows,
        judged.remarks_on(result),
    ).without_empty("Set", "Change")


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
    made = list(ranker.evaluations.defer("points"))
    result = next((one.result for one in made if evaluations.is_current(one)), None)
    gain = (
        round(100 * result["vbleu_delta"] / result["oracle_vbleu_delta"])
        if result and result["oracle_vbleu_delta"]
        else None
    )
    latest: Ranking | None = ranker.rankings.filter(complete=True).first()
    latest = latest and as_it_stands(latest)
    batch = [str(latest.submission), latest.accepted, latest.size] if latest else [None] * 3
    worries = {
        "never evaluated": not made,
        "its evaluation is stale": made and not result,
        "its training references have changed": any(doubts_about_training(ranker)),
        "gains nothing": gain is not None and gain <= 0,
        "the batch is unlike its training data": latest and latest.shifts,
    }
    state = "; ".join(worry for worry, found in worries.items() if found) or "sound"
    return [str(ranker), ranker.summary["label"], f"{ranker.created:%Y-%m-%d}", gain, *batch, state]

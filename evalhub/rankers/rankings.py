"""Reads a stored ranking, and sets its threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, TypedDict

import numpy as np
from django.db.models import Q, QuerySet

from evalhub.core.bulk import in_batches, number_columns
from evalhub.core.changes import record
from evalhub.corpora.columns import Counted, at_numbers
from evalhub.rankers import decisions, evaluations, files
from evalhub.rankers.decisions import Rule
from evalhub.rankers.inputs import Inputs
from evalhub.rankers.models import Prediction, Ranker, Ranking
from evalhub.scores.services import computed_inputs
from scoring import InputError
from scoring.ranking.features import FAULTS
from scoring.ranking.ranker import Reason

_WITHDRAWN = (
    "Nothing is accepted. The evaluation that the promise went by has been deleted or is stale. "
    "Evaluate again, or set another threshold."
)


class Ranked(TypedDict):
    document: str
    number: int
    """Of the document, or of the segment where segments are ranked."""
    predicted: float
    rank: int
    accepted: bool
    fault: str | None
    seen: bool
    why: list[Reason]


def has_lost_evidence(ranking: Ranking) -> bool:
    """Whether the evaluation that its rule goes by has been deleted, or is stale."""
    if ranking.rule.get("evaluation") is None:
        return False
    evaluation = (
        ranking.ranker.evaluations.defer("points").filter(pk=ranking.rule["evaluation"]).first()
    )
    return evaluation is None or not evaluations.is_current(evaluation)


def as_it_stands(ranking: Ranking) -> Ranking:
    """Whatever shows a decision passes here. What rests on lost evidence is taken out of this copy,
    and not out of the stored row, since the evidence may come back."""
    if ranking.complete and has_lost_evidence(ranking):
        ranking.trade_off = [point | {"quality": None} for point in ranking.trade_off]
        if ranking.rule["quality"] is not None:
            ranking.threshold = None
            ranking.accepted = 0
            ranking.decision = _WITHDRAWN
    return ranking


def doubts_about(ranking: Ranking) -> Iterator[str]:
    """What has changed since it was made."""
    ranker = ranking.ranker
    try:
        if not Inputs.for_ranker(ranker, ranking.submission).are_those_of(ranking):
            yield "This ranking is stale: its pseudo-references or features changed. Rank again."
    except InputError as lack:
        yield f"This ranking is stale, and cannot be made again. {lack}"
    if ranking.rule.get("evaluation") is None:
        yield from doubts_about_training(ranker)


def doubts_about_training(ranker: Ranker) -> Iterator[str]:
    then = {one["corpus"]: one["fingerprints"][0] for one in ranker.trained_on if one["version"]}
    for corpus in ranker.project.corpora.filter(name__in=then):
        if corpus.fingerprint != then[corpus.name] and ranker.recipe["label"] in computed_inputs(
            corpus
        ):
            yield (
                f"The references of {corpus} have changed since {ranker} was trained. Its "
                "predictions, and any promise, go by the earlier ones. Train it again."
            )


def require_complete(ranking: Ranking) -> None:
    if not as_it_stands(ranking).complete:
        raise InputError(f"{ranking} is not finished.")


def set_rule(ranking: Ranking, rule: Rule) -> None:
    """Until the ranking is complete the rule only waits."""
    ranker = ranking.ranker
    ranking.rule = asdict(rule)
    decisions.Evidence.of(ranker, rule)  # refuses an evaluation that is not there
    if ranking.complete:
        merits = number_columns(ranking.predictions.values("merit"), ["merit"])[0]
        ranking.threshold, ranking.decision = decisions.decide(
            ranker, rule, merits, bool(ranking.shifts) or _is_another_system(ranking)
        )
        ranking.accepted = ranking.predictions.filter(_accepts(ranking)).count()
        ranking.trade_off = decisions.trade_off(ranker, rule, merits)
        record("Set the threshold of", ranking, ranking.decision)
    ranking.save(update_fields=["rule", "threshold", "decision", "accepted", "trade_off"])


def _is_another_system(ranking: Ranking) -> bool:
    known = {str(one["version"]).partition("@")[0] for one in ranking.ranker.trained_on}
    return ranking.submission.version.system.name not in known


def pageable(ranking: Ranking) -> Any:
    return Counted(predictions(ranking), ranking.size, numbered=False)


def predictions(ranking: Ranking, accepted: bool | None = None) -> QuerySet[Prediction]:
    """Best first, so the accepted come before all others."""
    require_complete(ranking)
    rows = ranking.predictions.order_by("fault", "-merit", "number")
    if accepted is None:
        return rows
    return rows.filter(_accepts(ranking)) if accepted else rows.exclude(_accepts(ranking))


def _accepts(ranking: Ranking) -> Q:
    lowest = np.inf if ranking.threshold is None else ranking.ranker.sign * ranking.threshold
    return Q(fault=0, merit__gte=lowest)


def described(
    ranking: Ranking, rows: Sequence[Prediction], first_rank: int, why: bool = True
) -> list[Ranked]:
    """Consecutive rows of `predictions`."""
    accepted = ranking.accepted
    names = _document_names(ranking, [x.number for x in rows])
    reasons: list[Any] = [[]] * len(rows)
    if why and rows:
        features = np.array([np.frombuffer(row.features, "<f8") for row in rows])
        reasons = files.learner_of(ranking.ranker).explain(features)
    return [
        {
            "document": names[row.number],
            "number": row.number,
            "predicted": ranking.ranker.sign * row.merit,
            "rank": rank,
            "accepted": rank <= accepted,
            "fault": FAULTS.get(row.fault),
            "seen": row.seen,
            "why": [] if row.fault else reasons[rank - first_rank],
        }
        for rank, row in enumerate(rows, first_rank)
    ]


def in_order(
    ranking: Ranking, accepted: bool | None = None, why: bool = False
) -> Iterator[list[Ranked]]:
    skipped = ranking.accepted if accepted is False else 0
    rows = predictions(ranking, accepted).defer(*[] if why else ["features"])
    for batch in in_batches(rows.iterator(5000)):
        yield described(ranking, [row for _, row in batch], skipped + batch[0][0], why)


def _document_names(ranking: Ranking, numbers: list[int]) -> dict[int, str]:
    owners = document_numbers_of(ranking, numbers)
    documents = at_numbers(ranking.submission.corpus.documents.all(), list(set(owners.values())))
    names = dict(documents.values_list("number", "name"))
    return {number: names[owner] for number, owner in owners.items()}


def document_numbers_of(ranking: Ranking, numbers: list[int]) -> dict[int, int]:
    if ranking.ranker.level == "document":
        return dict(zip(numbers, numbers, strict=True))
    segments = at_numbers(ranking.submission.corpus.segments.all(), numbers)
    return dict(segments.values_list("number", "document_number"))


def notes_on(ranking: Ranking) -> list[str]:
    things = f"{ranking.ranker.level}s"
    counted = ranking.predictions
    found = [unusual(ranking.shifts)] if ranking.shifts else []
    if _is_another_system(ranking):
        found.append("The ranker was trained on another system's output.")
    if faulty := counted.filter(fault__gt=0).count():
        found.append(
            f"{faulty:,} {things} are partly empty or copy their source, and are rejected."
        )
    if seen := counted.filter(seen=True).count():
        found.append(
            f"The ranker was trained on {seen:,} of these {things}, so it flatters itself."
        )
    return found


def unusual(shifts: Sequence[Any]) -> str:
    told = [f"{s['feature']} is {s['batch']:.3g} against {s['training']:.3g}" for s in shifts[:3]]
    return (
        f"This batch is unlike the training data, so trust its predictions less: {'; '.join(told)}."
    )

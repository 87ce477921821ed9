"""The jobs that train, evaluate and rank."""

import math
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from django.db import transaction

from evalhub.accounts.models import Project
from evalhub.core.bulk import copy_rows
from evalhub.core.locks import advisory_lock
from evalhub.jobs.runner import Progress, get_or_fail
from evalhub.rankers import evaluations, files, labels, rankings, services
from evalhub.rankers.decisions import Rule
from evalhub.rankers.inputs import Inputs
from evalhub.rankers.models import Prediction, Ranker, Ranking
from evalhub.rankers.promotion import contest
from evalhub.rankers.recipes import Recipe
from evalhub.rankers.shapes import EvaluationPoints, EvaluationResult
from evalhub.rankers.training import Plan, add_version
from evalhub.systems.models import Submission
from scoring import InputError
from scoring.ranking import HeldOut

_ROWS_FOR_SHIFTS = 20_000


def train(
    report: Progress, owner: int, name: str, recipe: dict[str, Any], request: str, must_win: bool
) -> str:
    if Ranker.objects.filter(request=request).exists():
        return ""
    project = get_or_fail(Project, owner)
    plan = Plan(project, Recipe(**recipe))
    if must_win and project.rankers.filter(name=name, trained_on=plan.provenance()).exists():
        return "Nothing that it learns from has changed, so there is no new version."
    trained, fields = plan.train(report)
    promoted = True
    verdict = ""
    if must_win:
        promoted, verdict = contest(services.find_ranker(project, name), trained, plan)
    for inputs in plan.inputs:  # text that was deleted meanwhile was read as empty
        get_or_fail(Submission, inputs.submission.pk)
    add_version(project, name, request=request, promoted=promoted, verdict=verdict, **fields)
    return verdict


def evaluate(report: Progress, ranker: int, submission: int) -> None:
    stored = get_or_fail(Ranker, ranker)
    output = get_or_fail(Submission, submission)
    labels.bring_up_to_date(output, stored.recipe["label"])
    inputs = evaluations.inputs_of(stored, output)  # first, so that a change meanwhile shows
    quality = labels.quality_of(output, stored.recipe["label"], stored.level)
    model = files.loaded(stored)
    documents = Inputs.for_ranker(stored, output).documents()
    held_out = HeldOut(model, model.measure(documents, lambda share: report(share / 2)), quality)
    oracle = held_out.oracle()
    result: EvaluationResult = {
        **held_out.measures(),
        "oracle_vbleu_delta": oracle["vbleu_delta"],
        "label": stored.summary["label"],
        "documents": len(held_out.rows),
        "left_out": len(documents) - len(held_out.rows),
        "baseline": held_out.baseline(),
        "oracle": oracle,
        "families": held_out.families(),
        "learning_curve": held_out.learning_curve(),
        "shifts": model.shifts(held_out.table.values),
    }
    points: EvaluationPoints = {
        "number": (held_out.rows + 1).tolist(),
        "predicted": held_out.predicted.tolist(),
        "actual": held_out.quality.values.tolist(),
    }
    with transaction.atomic():
        evaluation, _ = stored.evaluations.update_or_create(
            submission=output, defaults={"inputs": inputs, "result": result, "points": points}
        )
        if evaluations.is_current(evaluation):
            promised = stored.rankings.filter(rule__evaluation=evaluation.pk)
            for ranking in promised.select_for_update():
                rankings.set_rule(ranking, Rule(**ranking.rule))


def rank(report: Progress, ranking: int, part: int, parts: int) -> None:
    """Each part stores its predictions, and whichever ends last completes the ranking."""
    with advisory_lock(f"ranking part {part}", ranking):  # it may have been asked for twice
        _predict(report, get_or_fail(Ranking, ranking), part, parts)
    _complete(ranking)


def _predict(report: Progress, found: Ranking, part: int, parts: int) -> None:
    inputs = Inputs.for_ranker(found.ranker, found.submission)
    if not inputs.are_those_of(found):
        raise InputError("Its pseudo-references or features have changed since. Rank it again.")
    documents = inputs.documents()
    model = files.loaded(found.ranker)
    batches = documents.layout.batches[part::parts]
    for done, positions in enumerate(batches, 1):
        units = np.unique(documents.units[positions])
        if not found.predictions.filter(number=units[0] + 1).exists():
            table = model.measure_batch(documents, positions)
            merits = model.sign * model.predict(table)
            features = table.values.astype("<f8")
            columns = (units + 1, merits, table.faults, table.seen)
            rows = zip(*(x.tolist() for x in columns), map(bytes, features), strict=True)
            fields = "ranking_id number merit fault seen features"
            copy_rows(Prediction, fields, ((found.pk, *row) for row in rows))
        report(done / len(batches))


@transaction.atomic
def _complete(ranking_id: int) -> None:
    ranking = Ranking.objects.select_for_update().get(pk=ranking_id)
    if ranking.complete or ranking.predictions.count() < ranking.size:
        return
    spread = range(1, ranking.size + 1, math.ceil(ranking.size / _ROWS_FOR_SHIFTS))
    stored = ranking.predictions.filter(number__in=spread).order_by("number")
    rows = np.array([np.frombuffer(x, "<f8") for x in stored.values_list("features", flat=True)])
    ranking.shifts = files.learner_of(ranking.ranker).shifts(rows)
    ranking.complete = True
    ranking.notes = rankings.notes_on(ranking)
    ranking.save()
    rule = Rule(**ranking.rule)
    if rankings.has_lost_evidence(ranking):  # the slider needs its figures, and the rule must stay
        rankings.set_rule(ranking, replace(rule, evaluation=None))
        Ranking.objects.filter(pk=ranking_id).update(rule=asdict(rule))
    else:
        rankings.set_rule(ranking, rule)

import math
import uuid
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from evalhub.accounts.models import Project
from evalhub.core.validation import check_fields, named
from evalhub.corpora.services import document_numbers
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.judging.models import Campaign
from evalhub.judging.setup.services import create_campaign
from evalhub.rankers import files, labels, rankings
from evalhub.rankers.decisions import Rule
from evalhub.rankers.inputs import Inputs
from evalhub.rankers.models import Ranker, Ranking, RegisteredModel
from evalhub.rankers.recipes import Recipe
from evalhub.rankers.training import Plan
from evalhub.systems.models import Submission
from scoring import InputError
from scoring.text.languages import standard_tag

PART_SEGMENTS = 50_000
"""A larger batch is ranked in parts of at least this size, which workers share."""
MOST_PARTS = 4  # each reads the outline of the whole corpus


def find_ranker(project: Project, name: str) -> Ranker:
    """`NAME@VERSION`, or the version of a bare `NAME` that is in use."""
    bare, at, version = name.partition("@")
    current = named(project.rankers.order_by("-promoted", "-version"), bare)
    versions = {str(one.version): one for one in project.rankers.filter(name=bare)}
    if at and version not in versions:
        raise InputError(f"{bare} has no version {version!r}. It has: {', '.join(versions)}.")
    return versions[version] if at else current


def in_use(project: Project) -> QuerySet[Ranker]:
    return project.rankers.filter(promoted=True).order_by("name", "-version").distinct("name")


def train(project: Project, name: str, recipe: Recipe, must_win: bool = False) -> Job:
    """Queue a new version. With `must_win` it takes over only if it beats the one in use."""
    check_fields(Ranker, name=name)
    first = recipe.submissions(project)[:1]
    if first and recipe.label not in labels.labels_of(first[0].corpus):
        recipe = replace(recipe, label=recipe.label.lower())
    Plan(project, recipe)
    arguments = {"owner": project.pk, "name": name, "recipe": asdict(recipe), "must_win": must_win}
    return jobs.enqueue(
        project, "train", f"Train {name}", False, request=uuid.uuid4().hex, **arguments
    )


def retrain(ranker: Ranker) -> Job:
    return train(ranker.project, ranker.name, Recipe(**ranker.recipe), must_win=True)


def evaluate(ranker: Ranker, submission: Submission) -> Job:
    Inputs.for_ranker(ranker, submission)
    labels.check_label(submission.corpus, ranker.recipe["label"])
    title = f"Evaluate {ranker} on {submission}"
    return jobs.enqueue(
        ranker.project, "evaluate", title, ranker=ranker.pk, submission=submission.pk
    )


@transaction.atomic
def rank(
    ranker: Ranker, submission: Submission, rule: Rule | None = None
) -> tuple[Ranking, list[Job]]:
    """The same inputs are ranked once. Without a `rule`, that of an earlier ranking holds."""
    corpus = submission.corpus
    inputs = Inputs.for_ranker(ranker, submission).fingerprint
    size = corpus.document_count if ranker.level == "document" else corpus.segment_count
    earlier = ranker.rankings.filter(submission=submission).values_list("rule", flat=True).first()
    ranking, _ = Ranking.objects.select_for_update().get_or_create(
        ranker=ranker,
        submission=submission,
        inputs=inputs,
        defaults={"size": size, "rule": earlier or {}},
    )
    if rule:
        rankings.set_rule(ranking, rule)
    if ranking.complete:
        return ranking, []
    most = 1 if jobs.are_kept_here() else MOST_PARTS
    parts = min(math.ceil(corpus.segment_count / PART_SEGMENTS), most)
    title = f"Rank {submission}"
    return ranking, [
        jobs.enqueue(
            ranker.project,
            "rank",
            f"{title}, part {part + 1} of {parts}" if parts > 1 else title,
            quick=corpus.is_small,
            ranking=ranking.pk,
            part=part,
            parts=parts,
        )
        for part in range(parts)
    ]


def review_rejected(
    ranking: Ranking, name: str, criteria: Sequence[Any], **design: Any
) -> Campaign:
    """A draft campaign on what the ranking rejects."""
    submission = ranking.submission
    rejected = list(rankings.predictions(ranking, accepted=False).values_list("number", flat=True))
    numbers = document_numbers(submission.corpus)
    units = numbers if ranking.ranker.level == "document" else np.arange(1, len(numbers) + 1)
    return create_campaign(
        submission.corpus,
        name,
        criteria,
        versions=[str(submission.version)],
        among=np.isin(units, rejected),
        selection=f"what {ranking.ranker} rejected",
        **design,
    )


def register_model(name: str, path: Path, language: str, cased: bool = False) -> RegisteredModel:
    """A copy is stored, so that every worker and backup has it."""
    check_fields(RegisteredModel, name=name)
    fields = {"language": standard_tag(language), "cased": cased, "file": files.keep_path(path)}
    files.open_model(str(fields["file"]), cased)
    return RegisteredModel.objects.update_or_create(name=name, defaults=fields)[0]

"""From a recipe to a stored ranker."""

import tempfile
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Max

from evalhub.accounts.models import Project
from evalhub.core.changes import record
from evalhub.core.fingerprints import fingerprint
from evalhub.core.validation import named
from evalhub.corpora.columns import StoredColumn
from evalhub.corpora.models import Corpus
from evalhub.jobs.runner import Progress
from evalhub.rankers import files, labels
from evalhub.rankers.inputs import Inputs, require_languages
from evalhub.rankers.models import BackTranslation, Ranker, RegisteredModel
from evalhub.rankers.recipes import ALL, Recipe
from evalhub.rankers.shapes import RankerSummary, TrainedOn
from evalhub.systems.models import Submission
from scoring import InputError, ranking
from scoring.ranking import Labelled
from scoring.ranking.documents import LEVELS
from scoring.ranking.learners import METHODS
from scoring.text.languages import same_language


class Plan:
    """A recipe with its names looked up, and checked."""

    def __init__(self, project: Project, recipe: Recipe) -> None:
        if not recipe.on or recipe.level not in LEVELS or recipe.method not in METHODS:
            raise InputError("A ranker needs a version to train on, a level and a method.")
        self.project = project
        self.recipe = recipe
        submissions = recipe.submissions(project)
        first = submissions[0].corpus
        self.languages = {"source": first.source_language, "output": first.target_language}
        for submission in submissions:
            require_languages(submission, *self.languages.values())
            labels.check_label(submission.corpus, recipe.label)
        self.columns = self._columns(submissions)
        round_trip = self._round_trip(submissions)
        self.inputs = [Inputs(one, recipe, self.columns, round_trip) for one in submissions]
        self.outside = [named(project.corpora.all(), name) for name in recipe.training_data]
        for corpus in self.outside:
            if not _text_in(corpus, self.languages):
                raise InputError(f"{corpus} has no text in the ranker's languages.")
        self.registered = self._registered()

    def _columns(self, submissions: list[Submission]) -> list[str]:
        names = [name for name in self.recipe.features if name != ALL]
        if self.recipe.label in map(str.lower, names):
            raise InputError(f"{self.recipe.label} is the label, so it cannot be a feature too.")
        if ALL in self.recipe.features:
            stored = list(submissions[0].feature_columns.values_list("name", flat=True))
            if not stored:
                raise InputError(f"{submissions[0]} has no columns of features. Import some.")
            names += stored
        return list(dict.fromkeys(names))

    def _round_trip(self, submissions: list[Submission]) -> bool:
        count = BackTranslation.objects.filter(submission__in=submissions).count()
        return count == len(submissions) and not self.recipe.time_constrained

    def _registered(self) -> dict[str, RegisteredModel]:
        names = {"source": self.recipe.source_model, "output": self.recipe.target_model}
        found = {side: named(RegisteredModel.objects.all(), x) for side, x in names.items() if x}
        for side, model in found.items():
            if not same_language(model.language, self.languages[side]):
                raise InputError(f"{model} is for {model.language}, not {self.languages[side]}.")
        return found

    def train(self, report: Progress) -> tuple[ranking.Ranker, dict[str, Any]]:
        """With the fields of its row. Its files are stored."""
        registered = self.registered.items()
        given = {side: files.open_model(model.file, model.cased) for side, model in registered}
        with tempfile.TemporaryDirectory() as folder:
            trained = ranking.train(
                self._corpora,
                Path(folder),
                method=self.recipe.method,
                training_data=[_text_in(corpus, self.languages) for corpus in self.outside],
                language_models=given,
                report=report,
            )
            stored = {given[side].path: model.file for side, model in registered}
            return trained, files.keep_ranker(trained, stored) | self._fields(trained)

    @cached_property
    def _corpora(self) -> list[ranking.Labelled]:
        return list(map(self._labelled, self.inputs))

    def _labelled(self, inputs: Inputs) -> ranking.Labelled:
        quality = labels.quality_of(inputs.submission, self.recipe.label, self.recipe.level)
        return Labelled(inputs.documents(), quality, _reference(inputs.corpus))

    def _fields(self, trained: ranking.Ranker) -> dict[str, Any]:
        label = self.recipe.label
        own = {one.corpus.pk for one in self.inputs}
        summary: RankerSummary = {
            "label": labels.labels_of(self.inputs[0].corpus)[label],
            "simulated": any(labels.is_simulated(one.submission, label) for one in self.inputs),
            "higher_is_better": trained.sign > 0,
            "documents": len(trained.held_out),
            "learner": trained.learner,
            "trials": list(trained.trials.items()),
            "families": list(dict.fromkeys(trained.families)),
            "columns": self.columns,
            "outside_corpora": [corpus.pk for corpus in self.outside if corpus.pk not in own],
            "tree": trained.tree(),
        }
        return {
            "source_language": self.languages["source"],
            "target_language": self.languages["output"],
            "recipe": asdict(self.recipe),
            "summary": summary,
            "trained_on": self.provenance(),
        }

    def provenance(self) -> list[TrainedOn]:
        versions: list[TrainedOn] = [
            {
                "corpus": one.corpus.name,
                "version": str(one.submission.version),
                "pseudo_references": [str(other.version) for other in one.others],
                "back_translator": one.back.system if one.back else "",
                "fingerprints": [one.corpus.fingerprint, one.submission.digest, one.fingerprint],
                "labels": fingerprint(labelled.quality.values.round(9).tolist()),
            }
            for one, labelled in zip(self.inputs, self._corpora, strict=True)
        ]
        texts: list[TrainedOn] = [
            {"corpus": one.name, "version": None, "fingerprints": [one.fingerprint]}
            for one in self.outside
        ]
        return versions + texts


def _text_in(corpus: Corpus, languages: dict[str, str]) -> dict[str, StoredColumn]:
    """The corpus's human text for each of the ranker's sides, whichever way round it is."""
    source = (corpus.source_language, _source(corpus))
    target = (corpus.target_language, _reference(corpus))
    candidates = {"source": (source, target), "output": (target, source)}
    found = {}
    for side, wanted in languages.items():
        for language, column in candidates[side]:
            if column is not None and same_language(language, wanted):
                found[side] = column
                break
    return found


def _source(corpus: Corpus) -> StoredColumn | None:
    return StoredColumn(corpus.segments.all(), corpus.segment_count) if corpus.has_source else None


def _reference(corpus: Corpus) -> StoredColumn | None:
    first = corpus.references.first() if corpus.has_references else None
    return StoredColumn(first.texts.all(), corpus.segment_count) if first else None


@transaction.atomic
def add_version(project: Project, name: str, **fields: Any) -> Ranker:
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    latest = project.rankers.filter(name=name).aggregate(n=Max("version"))["n"] or 0
    ranker = project.rankers.create(name=name, version=latest + 1, **fields)
    record("Trained", ranker)
    return ranker

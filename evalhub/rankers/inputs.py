"""Gathers what a ranker reads of a stored version: its text, other systems' and extra columns."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from django.db import transaction

from evalhub.core.bulk import in_batches
from evalhub.core.changes import record
from evalhub.core.fingerprints import fingerprint
from evalhub.core.validation import check_fields
from evalhub.corpora.columns import ColumnWriter, StoredColumn
from evalhub.corpora.services import document_numbers
from evalhub.rankers.models import BackTranslation, FeatureColumn, Ranker, Ranking
from evalhub.rankers.recipes import ALL, Recipe
from evalhub.scores import imported
from evalhub.systems.models import Submission
from evalhub.systems.services import find_submission, submissions_of
from scoring import InputError, Options
from scoring.arrays import Array
from scoring.ranking import Documents
from scoring.text.languages import same_language


@transaction.atomic
def store_back_translation(
    submission: Submission, texts: Iterable[str | None], system: str = ""
) -> None:
    Submission.objects.select_for_update(no_key=True).get(pk=submission.pk)
    BackTranslation.objects.filter(submission=submission).delete()
    back = BackTranslation.objects.create(submission=submission, system=system)
    writer = ColumnWriter(back.texts)
    for batch in in_batches(text or "" for text in texts):
        writer.write(batch)
    if not writer.digest.has_text:
        raise InputError("The back-translation has no text.")
    back.digest = str(writer.digest)
    back.save()
    record("Stored a back-translation of", submission)


@transaction.atomic
def store_columns(submission: Submission, columns: Mapping[str, Sequence[float] | Array]) -> None:
    for name, values in columns.items():
        check_fields(FeatureColumn, name=name)
        data = np.asarray(values, "<f8").tobytes()
        submission.feature_columns.update_or_create(name=name, defaults={"values": data})
    record("Stored features of", submission, ", ".join(columns)[:200])


class Inputs:
    """Whatever is lacking is refused when this is made, before any job is queued."""

    def __init__(
        self, submission: Submission, recipe: Recipe, columns: Sequence[str], round_trip: bool
    ) -> None:
        self.submission = submission
        self.corpus = submission.corpus
        self.level = recipe.level
        if not self.corpus.has_source:
            raise InputError(f"A ranker reads the source text, and {self.corpus} has none.")
        self.others = self._others(recipe.pseudo_references)
        self.back = BackTranslation.objects.filter(submission=submission).first()
        if round_trip and self.back is None:
            raise InputError(
                f"The ranker uses a back-translation, and {submission} has none. Import one, or "
                "train with the time-constrained setting."
            )
        self.back = self.back if round_trip else None
        self.columns = {name: self._column(name) for name in columns}

    @classmethod
    def for_ranker(cls, ranker: Ranker, submission: Submission) -> "Inputs":
        corpus = submission.corpus
        summary = ranker.summary
        if corpus.project_id != ranker.project_id:
            raise InputError(f"{ranker} and {corpus} are in different projects.")
        require_languages(submission, ranker.source_language, ranker.target_language)
        if corpus.pk in summary["outside_corpora"]:
            raise InputError(f"{corpus} is {ranker}'s training data, which holds its references.")
        round_trip = "back-translation" in summary["families"]
        return cls(submission, Recipe(**ranker.recipe), summary["columns"], round_trip)

    def _others(self, names: Sequence[str]) -> list[Submission]:
        found = {find_submission(self.corpus, name) for name in names if name != ALL}
        for other in found:
            if reason := self._unfit(other):
                raise InputError(f"{other.version} cannot be a pseudo-reference: {reason}.")
        if ALL in names:
            newest = {one.version.system_id: one for one in submissions_of(self.corpus)}
            found |= {one for one in newest.values() if not (self._unfit(one) or one.untranslated)}
        if names and not found:
            raise InputError(f"No other MT system has translated {self.corpus}.")
        return sorted(found, key=lambda one: str(one.version))

    @cached_property
    def _reference_digests(self) -> set[str]:
        return set(self.corpus.references.values_list("digest", flat=True))

    def _unfit(self, other: Submission) -> str:
        if other.version.system_id == self.submission.version.system_id:
            return "it is the ranked system"
        human = other.version.system.is_human or other.digest in self._reference_digests
        return "it is a human translation" if human else ""

    def _column(self, name: str) -> Array:
        if column := self.submission.feature_columns.filter(name=name).first():
            return np.frombuffer(column.values, "<f8")
        if (values := imported.values_of(self.submission, name.lower())) is not None:
            return np.where(np.isnan(values), np.nanmean(values), values)  # a gap says nothing
        raise InputError(f"{self.submission} has no column or imported score {name!r}.")

    @property
    def fingerprint(self) -> str:
        """No name is part of it, so that renaming changes nothing."""
        return self._fingerprint(sorted(self.others, key=lambda one: one.digest))

    def are_those_of(self, ranking: Ranking) -> bool:
        """Rankings of the first release took the pseudo-references in the order of their names."""
        return ranking.inputs in (self.fingerprint, self._fingerprint(self.others))

    def _fingerprint(self, others: list[Submission]) -> str:
        texts = [one.digest for one in (*others, self.back) if one]
        columns = [fingerprint(name, values.tobytes()) for name, values in self.columns.items()]
        return fingerprint(*texts, *columns)

    def documents(self) -> Documents:
        corpus = self.corpus
        size = self.corpus.segment_count
        names = [
            f"{name!r} (number {n})" for n, name in corpus.documents.values_list("number", "name")
        ]
        return Documents(
            StoredColumn(corpus.segments.all(), size),
            StoredColumn(self.submission.texts.all(), size),
            documents=np.array(names, object)[document_numbers(corpus) - 1].tolist(),
            pseudo_references={
                str(x.version): StoredColumn(x.texts.all(), size) for x in self.others
            },
            back_translation=StoredColumn(self.back.texts.all(), size) if self.back else None,
            columns=self.columns,
            level=self.level,
            options=Options(corpus.target_language),
        )


def require_languages(submission: Submission, source: str, target: str) -> None:
    corpus = submission.corpus
    if not (
        same_language(corpus.source_language, source)
        and same_language(corpus.target_language, target)
    ):
        raise InputError(
            f"The ranker is for {source} → {target}, but {corpus} is {corpus.languages}."
        )

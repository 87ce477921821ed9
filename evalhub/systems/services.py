from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import QuerySet

from evalhub.accounts.models import Project
from evalhub.accounts.validation import check_fields
from evalhub.corpora.columns import ColumnWriter, copy_rows, packed_columns
from evalhub.corpora.models import Corpus
from evalhub.formats.records import Term
from evalhub.systems.models import GlossaryEntry, Submission, System, Translation, Version
from scoring import InputError
from scoring.arrays import Array

FIRST_LABEL = "1"


def ensure_version(
    project: Project, name: str, *, is_human: bool = False, **details: Any
) -> Version:
    """The version `SYSTEM@VERSION`, made if it is new. A bare `SYSTEM` is its newest version.

    `details` set its date, note and metadata.
    """
    system_name, at, label = (part.strip() for part in name.partition("@"))
    check_fields(System, name=system_name)
    check_fields(Version, **details, **({"label": label} if at else {}))
    system, _ = System.objects.get_or_create(project=project, name=system_name)
    if is_human and not system.is_human:
        system.is_human = True
        system.save(update_fields=["is_human"])
    label = label or system.versions.values_list("label", flat=True).last() or FIRST_LABEL
    return system.versions.update_or_create(label=label, defaults=details)[0]


def attach_glossary(version: Version, terms: Sequence[Term]) -> None:
    """A glossary is part of what a version is, so a second one must be the same."""
    terms = list(dict.fromkeys(terms))
    stored = set(version.glossary.values_list("source", "target"))
    if not stored:
        copy_rows(GlossaryEntry, "version_id source target", ((version.pk, *t) for t in terms))
    elif stored != set(terms):
        raise InputError(f"{version} has another glossary. Submit this one as a new version.")


def submissions_of(corpus: Corpus) -> QuerySet[Submission]:
    """Oldest first."""
    return corpus.submissions.select_related("version__system")


def find_submission(corpus: Corpus, name: str) -> Submission:
    """Of `SYSTEM@VERSION`, or of a bare `SYSTEM`'s newest version on this corpus."""
    system, at, label = name.partition("@")
    found = submissions_of(corpus).filter(version__system__name=system)
    if submission := (found.filter(version__label=label) if at else found).last():
        return submission
    known = ", ".join(str(other.version) for other in submissions_of(corpus)[:20]) or "none yet"
    raise InputError(f"{name} has not been submitted on {corpus}. There are: {known}.")


def changed_segments(old: Submission, new: Submission) -> Array:
    """Their numbers. The database compares the texts, so that none is sent here."""
    # An empty translation has no row. A full join is also never run as a nested loop, which the
    # planner would choose for versions that are newer than its statistics.
    side = f"(SELECT number, text FROM {Translation._meta.db_table} WHERE submission_id = %s)"
    query = f"""SELECT number FROM {side} earlier FULL JOIN {side} later USING (number)
                WHERE earlier.text IS DISTINCT FROM later.text"""
    return packed_columns(query, [old.pk, new.pk], ["number"])[0].astype(np.int64)


class SubmissionWriter(ColumnWriter):
    """Stores a version's output, or checks it against the one stored. Needs a transaction."""

    def __init__(self, corpus: Corpus, version: Version) -> None:
        self.submission, self.is_new = corpus.submissions.get_or_create(version=version)
        super().__init__(self.submission.texts if self.is_new else None)

    def finish(self) -> Submission:
        if self.is_new:
            self.submission.digest = str(self.digest)
            self.submission.save(update_fields=["digest"])
        elif self.submission.digest != str(self.digest):
            version = self.submission.version
            raise InputError(
                f"{version} exists on {self.submission.corpus} with other text. "
                f"Submit new output as a new version: {version.system}@LABEL."
            )
        return self.submission

from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from evalhub.accounts.models import Project
from evalhub.core.bulk import packed_columns
from evalhub.core.validation import check_fields, named
from evalhub.corpora.columns import ColumnWriter
from evalhub.corpora.models import Corpus
from evalhub.systems import glossaries, order
from evalhub.systems.models import Submission, System, Translation, Version
from scoring import InputError
from scoring.arrays import Array

FIRST_LABEL = "1"


def full_name(project: Project, name: str) -> tuple[str, str]:
    """The system and label of `SYSTEM@VERSION`. A bare `SYSTEM` is its newest version."""
    system, at, label = (part.strip() for part in name.partition("@"))
    check_fields(System, name=system)
    if at:
        check_fields(Version, label=label)
        return system, label
    versions = Version.objects.filter(system__project=project, system__name=system)
    return system, versions.values_list("label", flat=True).last() or FIRST_LABEL


@transaction.atomic
def ensure_version(
    project: Project, name: str, *, is_human: bool = False, **details: Any
) -> Version:
    """The version, made with the `details` of date, note and metadata if it is new."""
    system_name, label = full_name(project, name)
    check_fields(Version, **details)
    system, _ = System.objects.get_or_create(project=project, name=system_name)
    if is_human and not system.is_human:
        _mark_as_human(system)
    ordered_by = Version.OrderedBy.DATE if "date" in details else Version.OrderedBy.LABEL
    version, is_new = system.versions.get_or_create(
        label=label, defaults=details | {"ordered_by": ordered_by}
    )
    if is_new:
        version.position = version.pk  # which is after all others
        version.save(update_fields=["position"])
        order.place(version)
    return version


def _mark_as_human(system: System) -> None:
    if Submission.objects.filter(version__system=system).exists():
        raise InputError(
            f"{system} is a machine system. Give a human translation a name of its own, or mark "
            f"all of it as human in its settings, or with: evalhub edit system {system} --human"
        )
    system.is_human = True
    system.save(update_fields=["is_human"])


def find_version(project: Project, name: str) -> Version:
    system_name, label = full_name(project, name)
    versions = named(project.systems.all(), system_name).versions
    if version := versions.filter(label=label).first():
        return version
    known = ", ".join(versions.values_list("label", flat=True)[:20]) or "none"
    raise InputError(f"{system_name} has no version {label!r}. It has: {known}.")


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


def all_carry_codes(submissions: Iterable[Submission]) -> bool:
    """Only then are codes compared or shown. Plain text has not lost those that it cannot hold."""
    return all(submission.codes_digest for submission in submissions)


def changed_segments(old: Submission, new: Submission) -> Array:
    """Their numbers. The database compares the texts, so that none is sent here."""
    # An empty translation has no row. A full join is also never run as a nested loop, which the
    # planner would choose for versions that are newer than its statistics.
    compared = "text"
    if all_carry_codes([old, new]) and old.codes_digest != new.codes_digest:
        # A code's place, kind and name. Two tools may spell its markup differently.
        compared = "ROW(text, jsonb_path_query_array(codes, '$[*][0 to 2]'))"
    side = f"""(SELECT number, {compared} AS content FROM {Translation._meta.db_table}
                WHERE submission_id = %s)"""
    query = f"""SELECT number FROM {side} earlier FULL JOIN {side} later USING (number)
                WHERE earlier.content IS DISTINCT FROM later.content"""
    return packed_columns(query, [old.pk, new.pk], ["number"])[0].astype(np.int64)


class SubmissionWriter(ColumnWriter):
    """Stores a version's output, or checks it against the one stored. Needs a transaction."""

    def __init__(self, corpus: Corpus, version: Version) -> None:
        self.submission, is_new = corpus.submissions.get_or_create(version=version)
        self.gained_codes = False
        super().__init__(self.submission.texts, is_new)

    def finish(self, carries_codes: bool = False) -> Submission:
        """`carries_codes` says that its format has inline codes, even if this text has none."""
        submission = self.submission
        codes = str(self.codes_digest) if carries_codes or self.codes_digest.has_text else ""
        if self.is_new:
            submission.digest = str(self.digest)
            submission.codes_digest = codes
            submission.save(update_fields=["digest", "codes_digest"])
            glossaries.offer(submission)
        elif submission.digest != str(self.digest):
            raise self._conflict("text")
        elif codes and not submission.codes_digest:
            self.gained_codes = self.codes_digest.has_text
            submission.codes_digest = codes
            submission.checked_against = ""
            submission.save(update_fields=["codes_digest", "checked_against"])
        elif codes and codes != submission.codes_digest:
            raise self._conflict("inline codes")
        return submission

    def _conflict(self, difference: str) -> InputError:
        version = self.submission.version
        return InputError(
            f"{version} exists on {self.submission.corpus} with other {difference}. "
            f"Submit new output as a new version: {version.system}@LABEL."
        )

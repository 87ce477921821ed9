"""A submission's warnings, and the counts behind them."""

import io
from dataclasses import dataclass
from typing import Self

import numpy as np

from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.columns import StoredColumn
from evalhub.corpora.models import Corpus
from evalhub.corpora.revisions import EarlierRevision
from evalhub.systems import codes
from evalhub.systems.models import StoredInspection, Submission
from scoring import TestSet
from scoring.checks.tally import RULE, Tally


def output_of(submission: Submission) -> StoredColumn:
    return StoredColumn(submission.texts.all(), submission.corpus.segment_count)


@dataclass(frozen=True)
class Inspection:
    submission: Submission
    tally: Tally
    code_warnings: list[str]
    """These do not depend on the references."""

    @classmethod
    def of(cls, submission: Submission, testset: TestSet) -> Self:
        """It reads all of the text."""
        tally = Tally.of(testset, output_of(submission))
        inspection = cls(submission, tally, codes.warnings_of(submission))
        inspection.lend_counts(testset)
        return inspection

    @classmethod
    def stored(cls, submission: Submission, corpus: Corpus) -> Self | None:
        """The one that was made of the corpus in this state, if it is still kept."""
        rows = StoredInspection.objects.filter(submission=submission)
        row = rows.filter(inputs=_inputs(submission, corpus)).first()
        if row is None:
            return None
        return cls(submission, Tally(**np.load(io.BytesIO(row.tally))), row.code_warnings)

    def follow(self, earlier: EarlierRevision, testset: TestSet) -> None:
        """Count again only around the segments that have been corrected since."""
        self.tally.recount(testset, output_of(self.submission), earlier.corrected)

    def lend_counts(self, testset: TestSet) -> None:
        """It would otherwise read every reference to learn which segments have one."""
        testset.reference_counts = self.tally.reference_counts

    def store(self) -> None:
        """Needs a transaction."""
        submission = self.submission
        corpus = submission.corpus
        findings = self.tally.findings()
        submission.checked_against = corpus.fingerprint
        submission.warnings = findings.warnings() + self.code_warnings
        submission.untranslated = findings.untranslated
        submission.save(update_fields=["checked_against", "warnings", "untranslated"])
        arrays = io.BytesIO()
        np.savez(arrays, **vars(self.tally))
        StoredInspection.objects.filter(submission=submission).delete()
        StoredInspection.objects.create(
            submission=submission,
            inputs=_inputs(submission, corpus),
            tally=arrays.getvalue(),
            code_warnings=self.code_warnings,
        )


def _inputs(submission: Submission, corpus: Corpus) -> str:
    return fingerprint(
        corpus.fingerprint, corpus.normalise, corpus.has_codes, submission.codes_digest, RULE
    )

"""Checks a stored version's inline codes against its source's."""

from evalhub.core.bulk import spans
from evalhub.corpora.columns import coded_texts_at
from evalhub.corpora.services import excluded_numbers
from evalhub.systems.models import Submission
from scoring.text.codes import code_warnings


def is_checkable(submission: Submission) -> bool:
    return submission.corpus.has_codes and bool(submission.codes_digest)


def warnings_of(submission: Submission) -> list[str]:
    corpus = submission.corpus
    if not is_checkable(submission):
        return []
    excluded = set(excluded_numbers(corpus).tolist())
    return code_warnings(
        (number, source, output)
        for span in spans(corpus.segment_count)
        for number, source, output in zip(
            span,
            coded_texts_at(corpus.segments.all(), span),
            coded_texts_at(submission.texts.all(), span),
            strict=True,
        )
        if number not in excluded
    )

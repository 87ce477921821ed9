"""Imports a metric's scores for each segment."""

from django.db import transaction

from evalhub.accounts.changes import record
from evalhub.accounts.validation import check_fields
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import as_testset
from evalhub.exchange.locating import Locator
from evalhub.formats.files import InputFile
from evalhub.formats.ratings import read_scores
from evalhub.formats.records import Reading
from evalhub.scores import services
from evalhub.scores.drafts import Draft
from evalhub.scores.models import ImportedMetric
from evalhub.systems.services import find_submission
from scoring import Batch, InputError, TestSet, metric_classes


@transaction.atomic
def import_scores(
    corpus: Corpus, metric: str, file: InputFile, lower_is_better: bool = False
) -> list[str]:
    """From a table of system, segment and score. It replaces those versions' earlier scores."""
    name = metric.strip().lower()
    check_fields(ImportedMetric, name=name)
    if name in (*metric_classes(), "ltv", "terms"):
        raise InputError(f"{name} is computed by EvalHub. Import these scores under another name.")
    tables = _by_version(corpus, file)
    corpus.imported_metrics.update_or_create(
        name=name, defaults={"higher_is_better": not lower_is_better}
    )
    stored, chosen = as_testset(corpus), services.metrics_for(corpus)[name]
    # Every segment counts, with a reference or without.
    domains = [stored.domain_names[index] for index in stored.domains] or None
    testset = TestSet(
        [["-"] * stored.size],
        documents=stored.documents,
        domains=domains,
        real_documents=stored.real_documents,
    )
    for version, values in tables.items():
        submission = find_submission(corpus, version)
        submission.scores.filter(metric=name).delete()
        draft = Draft(submission, chosen, services.current_inputs(corpus)[name], testset)
        for positions in testset.batches:
            draft.add(Batch(testset, positions, values))
        draft.publish()
    record("Imported scores into", corpus, name)
    return list(tables)


def _by_version(corpus: Corpus, file: InputFile) -> dict[str, list[str | None]]:
    if not (scores := read_scores(file, Reading())):
        raise file.error("it has no scores.")
    tables: dict[str, list[str | None]] = {}
    for score, number in zip(
        scores, Locator(corpus).numbers(file, "table", scores, None), strict=True
    ):
        if score.system not in tables:
            tables[score.system] = [None] * corpus.segment_count
        if tables[score.system][number - 1] is not None:
            raise file.error(f"{score.system} has a second score for segment {number}.", score.line)
        tables[score.system][number - 1] = repr(score.score)
    for system, values in tables.items():
        if None in values:
            raise file.error(f"{system} has no score for segment {values.index(None) + 1}.")
    return tables

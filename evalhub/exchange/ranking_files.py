"""Files for and from rankers: back-translations, columns of features, and ranked documents."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evalhub.corpora.columns import at_numbers, texts_at
from evalhub.corpora.services import as_segments, document_numbers, members_of
from evalhub.exchange.exports import Export, table
from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading
from evalhub.formats.score_tables import read_number_columns
from evalhub.formats.targets import Targets
from evalhub.rankers import inputs, rankings
from evalhub.rankers.models import Ranking
from evalhub.systems.models import Submission

PARTS = {"all": None, "accepted": True, "rejected": False}


def import_back_translation(submission: Submission, file: InputFile) -> str:
    corpus = submission.corpus
    targets = Targets(file, Reading(corpus.target_language, corpus.source_language), is_output=True)
    texts = targets.in_order(targets.translation(), as_segments(corpus))
    inputs.store_back_translation(submission, texts)
    return f"Stored the back-translation of {submission}."


def import_features(submission: Submission, file: InputFile) -> str:
    columns = read_number_columns(file, submission.corpus.segment_count)
    inputs.store_columns(submission, columns)
    return f"Stored for {submission}: {', '.join(columns)}."


IMPORTS = {"back-translation": import_back_translation, "features": import_features}


def ranking_file(ranking: Ranking, kind: str, part: str = "all") -> Export:
    """A row for each segment, the best document's first."""
    rankings.require_complete(ranking)
    headings = ["rank", "predicted", "decision", "id", "document", "source", "translation"]
    return table(f"{ranking.submission} {part}", kind, headings, _rows(ranking, PARTS[part]))


def _rows(ranking: Ranking, accepted: bool | None) -> Iterator[list[Any]]:
    submission = ranking.submission
    corpus = ranking.submission.corpus
    units = document_numbers(corpus)
    units = units if ranking.ranker.level == "document" else np.arange(1, len(units) + 1)
    members = members_of(units)
    for batch in rankings.in_order(ranking, accepted):
        numbers = np.concatenate([members[one["number"] - 1] for one in batch]).tolist()
        sources = at_numbers(corpus.segments.all(), numbers).values_list("number", "key", "text")
        given = {number: (key or str(number), text) for number, key, text in sources}
        outputs = dict(zip(numbers, texts_at(submission.texts.all(), numbers), strict=True))
        for one in batch:
            verdict = one["rank"], one["predicted"], "accepted" if one["accepted"] else "rejected"
            for number in members[one["number"] - 1].tolist():
                key, source = given[number]
                yield [*verdict, key, one["document"], source, outputs[number]]

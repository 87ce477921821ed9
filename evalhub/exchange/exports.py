"""A corpus with all its translations, streamed."""

import json
from collections.abc import Iterator

from evalhub.corpora.models import Corpus
from evalhub.corpora.services import segment_batches
from evalhub.scores.details import segment_details
from evalhub.systems.services import submissions_of


def export_corpus(corpus: Corpus) -> Iterator[bytes]:
    """JSON Lines, one segment a line."""
    submissions = list(submissions_of(corpus))
    for segments in segment_batches(corpus):
        records = (
            {
                "document": row["document"],
                "domain": row["domain"],
                "source": row["source"],
                "references": list(row["references"].values()),
                "translations": row["translations"],
            }
            for row in segment_details(corpus, segments, submissions, scored=False)
        )
        yield "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()

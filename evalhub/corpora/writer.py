"""Stores a corpus as its rows arrive. Use it inside a transaction."""

from collections.abc import Sequence
from itertools import accumulate

import orjson

from evalhub.accounts.models import Project
from evalhub.core.bulk import copy_rows
from evalhub.core.fingerprints import fingerprint
from evalhub.core.validation import check_fields
from evalhub.corpora import exclusions
from evalhub.corpora.columns import ColumnWriter, Digest, codes_json, update_json
from evalhub.corpora.models import Corpus, Document, Reference, Segment
from evalhub.corpora.outline import Outline
from evalhub.corpora.references import check_room
from evalhub.corpora.revisions import fingerprint_of
from evalhub.formats import limits
from evalhub.formats.records import Reading, Row
from scoring import InputError
from scoring.text.codes import CodedText


class CorpusWriter:
    """If the corpus exists, `finish` refuses rows whose text differs from it. Their attributes
    and inline codes are still added to it."""

    def __init__(self, project: Project, name: str) -> None:
        check_fields(Corpus, name=name)
        self.corpus, self.is_new = Corpus.objects.get_or_create(project=project, name=name)
        self.outline = Outline()
        self.source = Digest()
        self.layout = Digest()
        self.references: dict[str, ColumnWriter] = {}
        self.count = 0
        self.attributes = dict.fromkeys(self.corpus.attributes)
        self.has_codes = self.corpus.has_codes
        self.excluded: list[int] = []
        self.changed: dict[str, None] = {}
        """What a corpus that exists has gained."""

    def write(self, batch: list[tuple[int, Row]]) -> None:
        self.count += len(batch)
        self.source.add([(number, row.source) for number, row in batch])
        owner = self.corpus.pk
        place = self.outline.place
        segments: list[tuple[object, ...]] = [
            (owner, n, row.source, row.key, *place(n, row)) for n, row in batch
        ]
        self.layout.add([(n, f"{row.domain}\0{row.document}") for n, row in batch])
        self.excluded += [number for number, row in batch if row.excluded]
        extras = self._extras(batch)
        if self.is_new:
            for values in extras.values():
                segments = [(*row, value) for row, value in zip(segments, values, strict=True)]
            columns = " ".join(["corpus_id number text key document_number place", *extras])
            copy_rows(Segment, columns, segments)
        else:
            self._add_to_stored([number for number, _ in batch], extras)
        for name in dict.fromkeys(name for _, row in batch for name in row.references):
            self._reference(name).write([(n, row.references.get(name, "")) for n, row in batch])

    def _extras(self, batch: list[tuple[int, Row]]) -> dict[str, list[str | None]]:
        """As JSON, by column. Most corpora have neither, and are stored faster without."""
        extras: dict[str, list[str | None]] = {}
        if any(isinstance(row.source, CodedText) for _, row in batch):
            self.has_codes = True
            extras["codes"] = [codes_json(row.source) for _, row in batch]
        if any(row.attributes for _, row in batch):
            self.attributes |= {name: None for _, row in batch for name in row.attributes}
            if len(self.attributes) > limits.COLUMNS:
                raise InputError(f"A corpus can have {limits.COLUMNS:,} attributes at most.")
            extras["attributes"] = [
                orjson.dumps(row.attributes).decode() if row.attributes else None
                for _, row in batch
            ]
        return extras

    def _add_to_stored(self, numbers: list[int], extras: dict[str, list[str | None]]) -> None:
        for column, values in extras.items():
            given = [pair for pair in zip(numbers, values, strict=True) if pair[1]]
            if update_json(self.corpus.segments, column, given):
                self.changed[column] = None

    def _reference(self, name: str) -> ColumnWriter:
        if name not in self.references:
            check_fields(Reference, name=name)
            check_room(len(self.references))
            references = self.corpus.references
            found = (
                references.create(name=name)
                if self.is_new
                else references.filter(name=name).first()
            )
            self.references[name] = ColumnWriter(found and found.texts, self.is_new)
        return self.references[name]

    def finish(self, reading: Reading, left_out: Sequence[int] = ()) -> Corpus:
        if not self.count:
            raise InputError("There are no segments to import.")
        if not (reading.source and reading.target):
            side = "target" if reading.source else "source"
            raise InputError(f"Nothing names the {side} language. Give the pair, such as de-en.")
        source_digest = fingerprint(self.source, self.layout)
        digests = [writer.digest for writer in self.references.values()]
        identity = {
            "source_language": reading.source,
            "target_language": reading.target,
            "fingerprint": fingerprint_of(source_digest, digests, self.corpus.exclusion_digest),
        }
        corpus = Corpus.objects.filter(pk=self.corpus.pk)
        if self.is_new:
            corpus.update(
                **identity, **self._summary(), source_digest=source_digest, left_out=list(left_out)
            )
            self._store_parts()
        elif not corpus.filter(**identity).exists():
            raise InputError(
                f"The corpus {self.corpus.name!r} exists with other text, documents or languages. "
                "Import this one under a new name, or correct that one's references."
            )
        corpus.update(attributes=list(self.attributes), has_codes=self.has_codes)
        self.corpus.refresh_from_db()
        if self.is_new and self.excluded:
            exclusions.begin_with(self.corpus, self.excluded)
        return self.corpus

    def _summary(self) -> dict[str, object]:
        return {
            "segment_count": self.count,
            "document_count": len(self.outline.documents),
            "documents_marked": self.outline.marked,
            "domains": sorted(self.outline.domains.values()),
            "has_source": self.source.has_text,
            "has_references": any(writer.digest.has_text for writer in self.references.values()),
        }

    def _store_parts(self) -> None:
        for name, writer in self.references.items():
            self.corpus.references.filter(name=name).update(digest=str(writer.digest))
        parts = self.outline.documents
        offsets = accumulate((part.size for part in parts), initial=0)
        rows = (
            (self.corpus.pk, p.number, p.name, p.domain, p.size, p.first, p.last, offset)
            for p, offset in zip(parts, offsets, strict=False)
        )
        copy_rows(Document, "corpus_id number name domain size first last offset", rows)

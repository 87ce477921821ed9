"""Stores a corpus as its rows arrive. Use it inside a transaction."""

from itertools import accumulate

from evalhub.accounts.models import Project
from evalhub.accounts.validation import check_fields
from evalhub.corpora.columns import ColumnWriter, Digest, copy_rows
from evalhub.corpora.models import Corpus, Document, Reference, Segment
from evalhub.corpora.outline import Outline
from evalhub.corpora.references import check_room
from evalhub.corpora.services import fingerprint
from evalhub.formats.records import Reading, Row
from scoring import InputError


class CorpusWriter:
    """If the corpus exists, nothing is stored, and `finish` refuses rows that differ from it."""

    def __init__(self, project: Project, name: str) -> None:
        check_fields(Corpus, name=name)
        self.corpus, self.is_new = Corpus.objects.get_or_create(project=project, name=name)
        self.outline, self.source, self.layout = Outline(), Digest(), Digest()
        self.references: dict[str, ColumnWriter] = {}
        self.count = 0

    def write(self, batch: list[tuple[int, Row]]) -> None:
        self.count += len(batch)
        self.source.add([(number, row.source) for number, row in batch])
        owner, place = self.corpus.pk, self.outline.place
        segments = [(owner, n, row.source, row.key, *place(n, row)) for n, row in batch]
        self.layout.add([(n, f"{row.domain}\0{row.document}") for n, row in batch])
        if self.is_new:
            copy_rows(Segment, "corpus_id number text key document_number place", segments)
        for name in dict.fromkeys(name for _, row in batch for name in row.references):
            self._reference(name).write([(n, row.references.get(name, "")) for n, row in batch])

    def _reference(self, name: str) -> ColumnWriter:
        if name not in self.references:
            check_fields(Reference, name=name)
            check_room(len(self.references))
            texts = self.corpus.references.create(name=name).texts if self.is_new else None
            self.references[name] = ColumnWriter(texts)
        return self.references[name]

    def finish(self, reading: Reading) -> Corpus:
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
            "fingerprint": fingerprint(source_digest, *digests),
        }
        corpus = Corpus.objects.filter(pk=self.corpus.pk)
        if self.is_new:
            corpus.update(**identity, **self._summary(), source_digest=source_digest)
            self._store_parts()
        elif not corpus.filter(**identity).exists():
            raise InputError(
                f"The corpus {self.corpus.name!r} exists with other text, documents or languages. "
                "Import this one under a new name, or correct that one's references."
            )
        self.corpus.refresh_from_db()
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

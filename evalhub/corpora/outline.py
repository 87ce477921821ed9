"""Sorts a stream of rows into documents."""

import unicodedata
from dataclasses import dataclass

from evalhub.formats import limits
from evalhub.formats.records import Row
from scoring import InputError
from scoring.testset import BLOCK_SIZE


@dataclass(slots=True)
class DocumentOutline:
    number: int
    name: str
    domain: str
    first: int
    last: int = 0
    size: int = 0


class Outline:
    def __init__(self) -> None:
        self.documents: list[DocumentOutline] = []
        self.domains: dict[str, str] = {}
        """Each domain's first spelling, under the form that its other spellings share."""
        self._spellings: set[str] = set()
        self._named: dict[tuple[str, str], DocumentOutline] = {}
        self._open_blocks: dict[str, DocumentOutline] = {}

    @property
    def marked(self) -> bool:
        return bool(self._named)

    def place(self, number: int, row: Row) -> tuple[int, int]:
        """The number of the segment's document, and the segments before it there."""
        if row.domain and row.domain not in self._spellings:
            row.domain = self._domain(row.domain)
        part = self._document(number, row) if row.document else self._block(number, row.domain)
        part.last = number
        part.size += 1
        if part.size > limits.DOCUMENT_SEGMENTS:
            limit = f"{limits.DOCUMENT_SEGMENTS:,} segments"
            raise InputError(f"The document {part.name!r} is longer than the limit of {limit}.")
        return part.number, part.size - 1

    def _domain(self, spelling: str) -> str:
        """`News` and `news.` are one domain."""
        shared = unicodedata.normalize("NFKC", spelling).casefold().rstrip(".")
        domain = self.domains.setdefault(shared, spelling)
        self._spellings.add(domain)
        if len(self.domains) > limits.DOMAINS:
            raise InputError(
                f"The domain {spelling[:60]!r} passes the limit of {limits.DOMAINS} domains. "
                "Are document and domain the wrong way round?"
            )
        return domain

    def _document(self, number: int, row: Row) -> DocumentOutline:
        key = row.domain, row.document
        if key not in self._named:
            self._named[key] = self._begin(number, row.document, row.domain)
        return self._named[key]

    def _block(self, number: int, domain: str) -> DocumentOutline:
        block = self._open_blocks.get(domain)
        if block is None or block.size == BLOCK_SIZE:
            block = self._begin(number, f"block-{len(self.documents) + 1}", domain)
            self._open_blocks[domain] = block
        return block

    def _begin(self, number: int, name: str, domain: str) -> DocumentOutline:
        self.documents.append(DocumentOutline(len(self.documents) + 1, name, domain, number))
        return self.documents[-1]

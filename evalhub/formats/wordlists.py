"""Glossaries, and the word frequencies that LTV can take as its background."""

from evalhub.formats.files import InputFile
from evalhub.formats.records import Term
from scoring import Background


def read_glossary(file: InputFile) -> list[Term]:
    terms = []
    for number, line in enumerate(file.lines(), 1):
        fields = [field.strip() for field in line.split("\t")]
        if not any(fields) or [field.lower() for field in fields] == ["source", "target"]:
            continue
        if len(fields) != 2 or not all(fields):
            raise file.error("each line must be a source term, a tab and a target term.", number)
        terms.append(Term(*fields))
    return terms


def read_background(file: InputFile) -> Background:
    """A table of word, count and documents. The row `*` gives the totals."""
    words: dict[str, tuple[int, int]] = {}
    for number, line in enumerate(file.lines(), 1):
        word, *counts = line.split("\t")
        if len(counts) == 2 and all(count.strip().isdecimal() for count in counts):
            words[word] = int(counts[0]), int(counts[1])
        elif words and line.strip():
            raise file.error("each line must be a word, its count and its documents.", number)
    if "*" not in words:
        raise file.error("it needs a row * with the total words and documents.")
    total_words, total_documents = words.pop("*")
    return Background(words, total_words, total_documents)

"""Line-aligned text: one file a column, one line a segment."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from evalhub.formats.files import InputFile
from evalhub.formats.records import Row, reference_name
from scoring import InputError


def read_aligned(
    source: InputFile | None, references: Sequence[InputFile], docs: InputFile | None
) -> Iterator[Row]:
    names = [reference_name(index) for index in range(len(references))]
    files = [file for file in (source, *references, docs) if file]
    first_reference = 1 if source else 0
    for number, lines in enumerate(_in_step(files), 1):
        domain, document = split_label(docs, lines[-1], number) if docs else ("", "")
        texts = dict(zip(names, lines[first_reference:], strict=False))
        yield Row(lines[0] if source else "", texts, {}, document, domain, line=number)


def split_label(docs: InputFile, label: str, line: int) -> tuple[str, str]:
    """The domain and document of a line in a documents file."""
    fields = label.rstrip().split("\t")
    if len(fields) > 2 or not fields[-1]:
        raise docs.error("each line must be a document, or a domain, a tab and a document.", line)
    return fields[0].strip() if len(fields) == 2 else "", fields[-1].strip()


def _in_step(files: Sequence[InputFile]) -> Iterator[tuple[str, ...]]:
    for lines in zip_longest(*(file.lines() for file in files)):
        if None in lines:
            raise unequal_lengths({file.name: sum(1 for _ in file.lines()) for file in files})
        yield lines


def unequal_lengths(counts: dict[str, int]) -> InputError:
    listed = ", ".join(f"{name} has {count}" for name, count in counts.items())
    return InputError(f"The files must have the same number of lines, but {listed}.")

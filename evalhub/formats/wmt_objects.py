"""The JSON Lines of WMT25, and of WMT24++."""

from typing import Any

from evalhub.formats.files import InputFile
from evalhub.formats.headings import Meaning
from evalhub.formats.json_values import Fields, Objects, is_text, leaves
from evalhub.formats.language_pairs import LanguagePair, pair_for, take_pair
from evalhub.formats.records import Reading

_SEPARATOR = "_#_"
_PARAGRAPH_BREAK = "\n\n"
_NOT_ABOUT_THE_TEXT = {"scores", "prompt_instruction", "metadata", "video", "screenshot"}
_TEXT_FIELDS = ("src_text", "tgt_text", "refs", "hypothesis")

WMT24PP_MEANINGS = {"original_target": Meaning("ignore")}
"""That is the reference before it was post-edited."""


def is_wmt25(fields: Fields) -> bool:
    """Its `doc_id` joins a language pair, a domain, a document and perhaps a segment's number."""
    return is_text(fields.get("doc_id")) and fields["doc_id"].count(_SEPARATOR) >= 2


def take_wmt25_pair(fields: Fields) -> LanguagePair | None:
    named = take_pair(fields)
    fields.pop("tgt_lang", None)  # a submission has it alone
    return pair_for(str(fields.get("doc_id")).partition(_SEPARATOR)[0]) or named


def wmt25_segments(file: InputFile, objects: Objects) -> Objects:
    """The test set and submissions have a line for each document. Its paragraphs are the segments,
    and get the ids that they have in the files of human evaluation."""
    for line, fields in objects:
        if not is_wmt25(fields):
            raise file.error(f"its doc_id lacks the {_SEPARATOR} of those before it.", line)
        doc_id = fields.pop("doc_id")
        _, domain, document, *rest = doc_id.split(_SEPARATOR)
        is_segment = bool(rest) and rest[-1].isdecimal()
        document = _SEPARATOR.join([document, *(rest[:-1] if is_segment else rest)])
        labels = {"id": doc_id, "document": document, "domain": domain}
        own = {
            name: value
            for name, value in fields.items()
            if name not in _NOT_ABOUT_THE_TEXT and name not in labels
        }
        own.setdefault("refs", {})  # the blind test set has none
        if is_segment:
            yield line, labels | own
            continue
        texts = {name: own[name] for name in _TEXT_FIELDS if name in own}
        for index, paragraph in enumerate(_paragraphs(file, line, texts)):
            key = {"id": f"{doc_id}{_SEPARATOR}{index}"}
            yield line, labels | key | own | paragraph


def _paragraphs(file: InputFile, line: int, texts: Fields) -> list[Fields]:
    """For each paragraph, the same fields with only that paragraph of each text."""
    split: dict[str, list[Any]] = {}
    for name, value in texts.items():
        if isinstance(value, dict) and any(text for _, text in leaves(name, value)):
            split[name] = _paragraphs(file, line, value)
        elif is_text(value) and value:
            split[name] = value.split(_PARAGRAPH_BREAK)
    if len({len(parts) for parts in split.values()}) > 1:
        counts = ", ".join(f"{name} has {len(parts)}" for name, parts in split.items())
        raise file.error(f"its texts must have the same number of paragraphs, but {counts}.", line)
    rows = zip(*split.values(), strict=True)
    return [texts | dict(zip(split, parts, strict=True)) for parts in rows] or [texts]


def without_bad_sources(file: InputFile, reading: Reading, objects: Objects) -> Objects:
    """WMT24++ marks its canary so, and sources that are only markup or noise."""
    for place, (line, fields) in enumerate(objects, 1):
        if str(fields.pop("is_bad_source", None)).lower() not in ("true", "1"):
            yield line, fields
            continue
        reading.notice(file, "the rows that are marked is_bad_source are left out.")
        places = reading.left_out.setdefault(file.name, [])
        if not places or places[-1] < place:  # a file is read more than once
            places.append(place)

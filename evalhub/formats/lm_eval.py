"""The samples that lm-evaluation-harness saves with `--log_samples`."""

import ast
import re
from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from evalhub.formats.files import InputFile
from evalhub.formats.headings import Meaning, common_language, meaning_of
from evalhub.formats.json_values import Fields, Objects, is_text, leaves
from evalhub.formats.records import UNNAMED_SYSTEM
from evalhub.formats.spool import sorted_on_disk

_Sample = tuple[int, Fields]
_PRINTED_LIST = re.compile(r"""\[(['"]).*['"]\]""", re.DOTALL)


def is_sample(fields: Fields) -> bool:
    return "filtered_resps" in fields and "doc_id" in fields


def segments(file: InputFile, samples: Objects) -> tuple[Objects, dict[str, Meaning]]:
    """An object for each sentence, and the meanings of its fields. A run on several devices saves
    them out of order, and one with several filters saves each once for every filter."""
    ordered = sorted_on_disk(
        (_place(file, line, fields), (line, fields)) for line, fields in samples
    )
    groups = ([sample for _, sample in group] for _, group in groupby(ordered, itemgetter(0)))
    first = next(groups)
    has_filters = len(first) > 1
    merged = (_merged(file, group, has_filters) for group in chain([first], groups))
    return merged, _meanings(file, first, has_filters)


def _place(file: InputFile, line: int, fields: Fields) -> int:
    if not (whole := re.fullmatch(r"([0-9]{1,15})(\.0)?", str(fields.get("doc_id")))):
        raise file.error("its doc_id is not a whole number.", line)
    return int(whole[1])


def _merged(file: InputFile, group: list[_Sample], has_filters: bool) -> _Sample:
    outputs: dict[str, Any] = {}
    for line, fields in group:
        name = str(fields.get("filter")) if has_filters else ""
        if name in outputs:
            raise file.error("its doc_id is repeated. Give each task a file of its own.", line)
        outputs[name] = _stripped(fields.get("filtered_resps"))
    line, fields = group[0]
    return line, {
        "doc": fields.get("doc"),
        "target": _stripped(_references(fields.get("target"))),
        "resps": _stripped(fields.get("resps")),
        "filtered_resps": outputs if has_filters else outputs[""],
    }


def _references(target: Any) -> Any:
    """Several are saved as Python prints a list."""
    if not (is_text(target) and _PRINTED_LIST.fullmatch(target)):
        return target
    try:
        listed = ast.literal_eval(target)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return target
    return listed if isinstance(listed, list) and all(map(is_text, listed)) else target


def _stripped(value: Any) -> Any:
    """A text follows its prompt after a space."""
    if isinstance(value, list):
        return [_stripped(inner) for inner in value]
    return value.strip() if is_text(value) else value


def _meanings(file: InputFile, group: list[_Sample], has_filters: bool) -> dict[str, Meaning]:
    line, sample = group[0]
    _, merged = _merged(file, group, has_filters)
    outputs = dict(_outputs(merged["filtered_resps"], has_filters))
    if not outputs:
        raise file.error("its filtered_resps is not a generated text.", line)
    found = dict.fromkeys(merged, Meaning("ignore")) | outputs
    targets = dict(leaves("target", merged["target"]))
    texts = {name: x.strip() for name, x in leaves("doc", sample.get("doc")) if is_text(x)}
    copies = [name for name, text in texts.items() if text in targets.values()]
    language = next(filter(None, map(_language_of, copies)), None)
    found |= dict.fromkeys(targets, Meaning("reference", language=language))
    sources = [name for name in texts if name not in copies and _may_be_source(name)]
    if len(sources) > 1:
        prompt = "".join(x for _, x in leaves("", sample.get("arguments")) if is_text(x))
        sources = [name for name in sources if texts[name] and texts[name] in prompt]
    if len(sources) == 1:
        found[sources[0]] = Meaning("source", language=_language_of(sources[0]))
    return found


def _outputs(filtered: Any, has_filters: bool) -> Iterator[tuple[str, Meaning]]:
    """A task that only scores given answers has a likelihood and a truth value in each place."""
    for name, responses in filtered.items() if has_filters else [(UNNAMED_SYSTEM, filtered)]:
        texts = list(
            leaves(f"filtered_resps.{name}" if has_filters else "filtered_resps", responses)
        )
        if texts and str(texts[-1][1]) not in ("True", "False"):
            yield texts[0][0], Meaning("system", name)


def _may_be_source(name: str) -> bool:
    return meaning_of(name.rpartition(".")[2]).kind == "source" or bool(_language_of(name))


def _language_of(name: str) -> str | None:
    """As in `doc.translation.de`, or FLORES's `doc.sentence_deu_Latn`."""
    last = name.rpartition(".")[2]
    if meaning_of(last).kind == "id" and not name.startswith("doc.translation."):
        return None
    return common_language(last.removeprefix("sentence_"))

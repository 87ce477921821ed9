"""A criterion's protocol as one cell of an export."""

import json
import math
from dataclasses import asdict, replace
from typing import Any

from evalhub.formats.files import InputFile
from evalhub.formats.records import is_storable
from evalhub.judging.protocols import BUILT_IN, WIDGETS, Protocol


def write(protocol: Protocol) -> str:
    """The scale, and what else differs from the built-in of that name: every row repeats it."""
    usual = asdict(_usual(protocol.name))
    differing = {
        name: value
        for name, value in asdict(protocol).items()
        if name in ("low", "high") or value != usual[name]
    }
    return json.dumps(differing, ensure_ascii=False)


def read(file: InputFile, name: str, text: str, line: int) -> Protocol:
    try:
        protocol = replace(_usual(name), **json.loads(text) | {"name": name})
        if _is_sound(protocol):
            return protocol
    except (ValueError, TypeError, OverflowError, RecursionError):
        pass
    raise file.error("its protocol is not as EvalHub wrote it.", line)


def _usual(name: str) -> Protocol:
    return BUILT_IN.get(name, Protocol(name))


def _is_sound(protocol: Protocol) -> bool:
    """Less strict than for a new campaign, since an imported criterion was never on a screen."""
    values: dict[str, Any] = asdict(protocol)
    low = values.pop("low")
    high = values.pop("high")
    blank = asdict(Protocol(""))
    if not all(isinstance(value, type(blank[name])) for name, value in values.items()):
        return False
    texts = [x for x in values.values() if isinstance(x, str)]
    texts += [*protocol.anchors, *protocol.categories, *protocol.weights]
    is_finite = all(map(math.isfinite, [low, high, *protocol.weights.values()]))
    return is_finite and low < high and protocol.widget in WIDGETS and is_storable("".join(texts))

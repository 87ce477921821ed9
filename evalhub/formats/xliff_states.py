"""How far an XLIFF target has come, in the standard's words and in those of each tool."""

import re
from collections.abc import Mapping
from enum import Enum, auto

TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
MEMOQ = "{MQXliff}"
PHRASE = "{http://www.memsource.com/mxlf/2.0}"
Attributes = Mapping[str, str]

_MEMOQ_STATUS = f"{MEMOQ}status"
_PHRASE_CONFIRMED = f"{PHRASE}confirmed"
_REVIEWED = {"final", "signed-off", "reviewed"}
_BY_MACHINE = re.compile(r"(?<![a-z])(n?mt|ai)(?![a-z])|machine", re.IGNORECASE)
_TRADOS_CONFIRMED = {"Translated", "ApprovedTranslation", "ApprovedSignOff"}
_MEMOQ_INSERTED = {"PreTranslated", "MachineTranslated", "AssembledFromFragments"}


class State(Enum):
    UNSTATED = auto()
    CONFIRMED = auto()
    DRAFT = auto()
    """A person's, and not confirmed."""
    PRETRANSLATED = auto()
    """Put there by an engine or from a memory, and confirmed by nobody."""
    NEEDS_WORK = auto()
    """Marked as new, or as needing translation or review, whoever made it."""
    REJECTED = auto()


def state_of(unit: Attributes, segment: Attributes, target: Attributes) -> State:
    """`segment` is XLIFF 2's element of that name, or Trados's `sdl:seg`."""
    if status := unit.get(_MEMOQ_STATUS):
        return _in_memoq(status)
    if confirmed := unit.get(_PHRASE_CONFIRMED):
        return _in_phrase(confirmed, unit.get(f"{PHRASE}trans-origin", ""))
    if "conf" in segment or "origin" in segment:
        return _in_trados(segment.get("conf", ""), segment.get("origin", ""))
    state = target.get("state") or segment.get("state", "")
    detail = target.get("state-qualifier") or segment.get("subState", "")
    if state in _REVIEWED or unit.get("approved") == "yes":
        return State.CONFIRMED
    return _in_standard(state, detail) if state or detail else State.UNSTATED


def _in_standard(state: str, detail: str) -> State:
    if "rejected" in state or "rejected" in detail:
        return State.REJECTED
    if _BY_MACHINE.search(f"{state} {detail}"):
        return State.PRETRANSLATED
    if state in ("new", "initial") or state.startswith("needs-"):
        return State.NEEDS_WORK
    if state == "translated":
        return State.CONFIRMED
    return State.PRETRANSLATED if detail == "fuzzy-match" else State.UNSTATED


def _in_trados(level: str, origin: str) -> State:
    if level in _TRADOS_CONFIRMED:
        return State.CONFIRMED
    if level.startswith("Rejected"):
        return State.REJECTED
    if origin in ("source", "not-translated"):
        return State.NEEDS_WORK
    return State.DRAFT if origin in ("", "interactive", "unknown") else State.PRETRANSLATED


def _in_memoq(status: str) -> State:
    if "Confirmed" in status or status == "Proofread":
        return State.CONFIRMED
    if status in _MEMOQ_INSERTED:
        return State.PRETRANSLATED
    return {"NotStarted": State.NEEDS_WORK, "Rejected": State.REJECTED}.get(status, State.DRAFT)


def _in_phrase(confirmed: str, origin: str) -> State:
    """`confirmed` is the number of the workflow step that confirmed it."""
    if confirmed not in ("0", "false"):
        return State.CONFIRMED
    return State.DRAFT if origin in ("", "null") else State.PRETRANSLATED

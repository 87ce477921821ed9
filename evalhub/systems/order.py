"""The order of a system's versions, which says what each verdict is against."""

import re

from django.db import transaction

from evalhub.core.changes import record
from evalhub.core.edits import locked
from evalhub.systems.models import System, Version
from scoring import InputError

_NUMBER = re.compile(r"([0-9]+(?:\.[0-9]+)*)")
_HASH = re.compile(r"(?<![0-9a-z])(?=[0-9]*[a-f])[0-9a-f]{7,}(?![0-9a-z])")
_YEAR_LAST = re.compile(r"[0-9][-./ _]20[1-3][0-9]$")  # as in 28.12.2026 or Q4-2026


def _by_label(first: str, second: str) -> int:
    """Below 0 if the first is earlier, above if it is later, and 0 if the labels cannot tell."""
    labels = first.casefold(), second.casefold()
    if any(_HASH.search(label) or _YEAR_LAST.search(label) for label in labels):
        return 0
    one, other = (_NUMBER.split(label) for label in labels)
    if one[::2] != other[::2]:
        return 0
    return _compared(_numbers(one[1::2]), _numbers(other[1::2]))


def _numbers(texts: list[str]) -> list[list[int]]:
    return [[int(part) for part in text.split(".")] for text in texts]


def _compared(first: object, second: object) -> int:
    if first == second:
        return 0
    return 1 if first > second else -1  # type: ignore[operator]


def _against(version: Version, other: Version) -> int:
    """As `_by_label`. A date that was only the day of the upload says less than a label does."""
    by_date = _compared(version.date, other.date)
    by_label = _by_label(version.label, other.label)
    if version.ordered_by == Version.OrderedBy.DATE:
        return by_date or by_label
    return by_label or (min(by_date, 0) if other.ordered_by == Version.OrderedBy.DATE else 0)


@transaction.atomic
def place(version: Version) -> None:
    """Move it only as far as its date or label demands. The others keep their order."""
    if version.ordered_by == Version.OrderedBy.HAND:
        return
    versions = _in_order(version)
    index = versions.index(version)
    others = versions[:index] + versions[index + 1 :]
    relations = [_against(version, other) for other in others]
    back = _steps([-relation for relation in reversed(relations[:index])])
    index = index - back if back else index + _steps(relations[index:])
    _store([*others[:index], version, *others[index:]], versions)


def _steps(relations: list[int]) -> int:
    """How many neighbours to pass: those above 0, and none beyond the first that is below."""
    steps = 0
    for count, relation in enumerate(relations, 1):
        if relation < 0:
            break
        if relation > 0:
            steps = count
    return steps


@transaction.atomic
def move(version: Version, after: Version | None) -> None:
    """To just after another version of its system or, with none, to the start."""
    versions = _in_order(version)
    others = [other for other in versions if other != version]
    if after is not None and after not in others:
        raise InputError(f"{version} can come only after another version of {version.system}.")
    index = others.index(after) + 1 if after else 0
    version.ordered_by = Version.OrderedBy.HAND
    version.save(update_fields=["ordered_by"])
    _store([*others[:index], version, *others[index:]], versions)
    record("Moved", version, f"after {after}" if after else "to the start")


def previous(version: Version) -> Version | None:
    return version.system.versions.filter(position__lt=version.position).last()


def _in_order(version: Version) -> list[Version]:
    versions = list(locked(version.system).versions.all())
    if version not in versions:
        raise InputError(f"{version} has been deleted.")
    return versions


def _store(wanted: list[Version], before: list[Version]) -> None:
    """A system's versions trade the positions that they have, so other systems' are untouched."""
    if wanted != before:
        System.objects.filter(pk=before[0].system_id).update(reordered=True)
    positions = [version.position for version in before]
    for version, position in zip(wanted, positions, strict=True):
        if version.position != position:
            version.position = position
            version.save(update_fields=["position"])

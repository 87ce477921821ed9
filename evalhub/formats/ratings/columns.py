"""Decides what each column of a table of judgments holds."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from evalhub.formats.files import InputFile
from evalhub.formats.records import Column, Reading
from scoring import InputError

_JUDGE = "judge, rater, annotator, worker, user"
_USUAL = {
    "system": "system, sys id, engine, model",
    "version": "version",
    "segment": "segment, segment id, seg id, sid, seg, line",
    "document": "document, doc",
    "judge": f"{_JUDGE}, judge id, workerid",
    "criterion": "criterion, aspect",
    "score": "score, rating, value",
    "kind": "kind, type",
    **{name: name for name in ("group", "comment", "seconds", "spans", "simulated", "excluded")},
}
# These count only where no column has one of the usual headings.
_RARER = {
    "system": "system id, system name",
    "segment": "segid, segment number, segment no",
    "document": "doc id, docid, document id, document name",
    "judge": "judge name, rater id, annotator id, worker id, evaluator",
    "comment": "comments",
}
ROLES = (*_USUAL, "ignore")
_USUAL_ROLES, _RARER_ROLES = (
    {word: role for role, words in headings.items() for word in words.split(", ")}
    for headings in (_USUAL, _RARER)
)
_ONE_JUDGE = re.compile(rf"({_JUDGE.replace(', ', '|')}|evaluator)( ?\d+| [a-z])")


class ScoreColumn(NamedTuple):
    at: int
    judge: str = ""
    criterion: str = ""
    """Either is set if the heading says it, and no other column does."""


def plain(heading: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading.strip().rstrip(":.*")).lower()
    return " ".join(re.split(r"[\s_-]+", words.strip()))


def usual_role(heading: str) -> str:
    word = plain(heading)
    return _USUAL_ROLES.get(word) or _RARER_ROLES.get(word, "")


def header_score(cells: list[str]) -> int:
    """How many different roles the row names."""
    short = [cell for cell in cells if len(cell) < 100]
    roles = set(map(usual_role, short)) - {""}
    names_a_judge = any(_ONE_JUDGE.fullmatch(plain(cell)) for cell in short)
    return len(roles) + 1 if names_a_judge else len(roles)


class Columns:
    def __init__(self, file: InputFile, headings: Sequence[str], roles: list[str]) -> None:
        self.file = file
        self.headings = list(headings)
        self.roles = roles
        self.scores = [ScoreColumn(at) for at, role in enumerate(roles) if role == "score"]

    @classmethod
    def of_judgments(
        cls, file: InputFile, reading: Reading, headings: Sequence[str], criteria: Container[str]
    ) -> "Columns":
        roles = _roles(headings, _chosen(file, headings))
        if "score" not in roles:
            for at, heading in enumerate(headings):
                if not roles[at] and _heads_scores(heading, "judge" in roles, criteria):
                    roles[at] = "score"
        # Said first, so that a preview can show them beside a refusal.
        reading.columns = list(map(Column, headings, roles))
        columns = cls(file, headings, roles)
        columns._check(["score"] if "document" in roles else ["segment", "score"])
        columns._name_scores(criteria)
        if unused := [x for x, role in zip(headings, roles, strict=True) if x.strip() and not role]:
            reading.notice(file, f"these columns are not used: {_listed(unused)}.")
        return columns

    @classmethod
    def of_metric(cls, file: InputFile, headings: Sequence[str]) -> "Columns":
        used = ("system", "version", "segment", "document", "score", "kind")
        roles = _roles(headings, _chosen(file, headings))
        columns = cls(file, headings, [role if role in used else "" for role in roles])
        columns._check(["segment", "score"])
        if len(columns.scores) > 1:
            raise columns._either("score")
        return columns

    def _check(self, required: list[str]) -> None:
        if missing := [role for role in required if role not in self.roles]:
            advice = f"Choose it in the preview, or as with --column {missing[0]}=HEADING."
            if missing == ["score"] and "judge" not in self.roles:
                advice = (
                    "If each judge has a column, mark each as a score in the preview, or as with "
                    "--column score=HEADING."
                )
            raise self.file.error(
                f"it has no column for: {', '.join(missing)}. "
                f"Its columns are {_listed(self.headings)}. {advice}"
            )
        for role in _USUAL:
            if role != "score" and self.roles.count(role) > 1:
                raise self._either(role)

    def _either(self, role: str) -> InputError:
        return self.file.error(
            f"two of its columns could each be the {role}. "
            f"Choose one in the preview, or as with --column {role}=HEADING."
        )

    def _name_scores(self, criteria: Container[str]) -> None:
        """A score's heading is its judge where no column names judges, and else its criterion."""
        names = {one.at: self.headings[one.at].strip() for one in self.scores}
        are_names = all(name and plain(name) not in _USUAL_ROLES for name in names.values())
        are_criteria = any(name.lower() in criteria for name in names.values())
        if len(names) > 1 and not (are_names and len(set(names.values())) == len(names)):
            raise self._either("score")
        if "judge" not in self.roles:
            if are_criteria or not are_names:
                raise self.file.error(
                    "it has no column for: judge. "
                    "Choose it in the preview, or as with --column judge=HEADING."
                )
            self.scores = [ScoreColumn(at, judge=name) for at, name in names.items()]
        elif "criterion" in self.roles:
            if len(names) > 1:
                raise self._either("score")
        elif len(names) > 1 or are_criteria:
            self.scores = [ScoreColumn(at, criterion=name.lower()) for at, name in names.items()]


def _heads_scores(heading: str, has_judges: bool, criteria: Container[str]) -> bool:
    """Any other column of numbers could be a mean or a count, so it is taken only if chosen."""
    if has_judges:
        return heading.strip().lower() in criteria
    return bool(_ONE_JUDGE.fullmatch(plain(heading)))


def _roles(headings: Sequence[str], chosen: dict[int, str]) -> list[str]:
    roles = [chosen.get(at, "") for at in range(len(headings))]
    for known in (_USUAL_ROLES, _RARER_ROLES):
        taken = set(roles)
        for at, heading in enumerate(headings):
            role = known.get(plain(heading)) or known.get(heading.strip().lower(), "")
            if not roles[at] and role not in taken:
                roles[at] = role
    return roles


def _chosen(file: InputFile, headings: Sequence[str]) -> dict[int, str]:
    """The roles that `hints.columns` gives, each to a heading, a number or a range of numbers."""
    folded = [heading.strip().casefold() for heading in headings]
    chosen = {}
    for choice in file.hints.columns:
        role, _, column = (part.strip().casefold() for part in choice.partition("="))
        if role not in ROLES or not column:
            raise InputError(
                f"A column is chosen as ROLE=COLUMN, not {choice!r}. "
                f"The roles are: {', '.join(ROLES)}."
            )
        if numbers := re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", column):
            places = list(range(int(numbers[1]) - 1, int(numbers[2] or numbers[1])))
        else:
            places = [folded.index(column)] if column in folded else []
        if not places or places[0] < 0 or places[-1] >= len(headings):
            raise file.error(f"{choice} names none of its columns: {_listed(headings)}.")
        chosen.update(dict.fromkeys(places, role))
    return chosen


def _listed(headings: Sequence[str]) -> str:
    shown = ", ".join(repr(heading.strip()[:40]) for heading in headings[:12])
    return f"{shown} and {len(headings) - 12} more" if len(headings) > 12 else shown

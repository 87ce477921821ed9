"""Parses a format code into its sections: for positive numbers, negative ones and zero."""

import operator
import re
from dataclasses import dataclass, field
from functools import lru_cache

_LONGEST_CODE = 255  # as in Excel
_BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: "$#,##0;($#,##0)",
    6: "$#,##0;($#,##0)",
    7: "$#,##0.00;($#,##0.00)",
    8: "$#,##0.00;($#,##0.00)",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: "m/d/yyyy",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "m/d/yyyy h:mm",
    37: "#,##0;(#,##0)",
    38: "#,##0;(#,##0)",
    39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)",
    41: "#,##0;(#,##0);-",
    42: "$#,##0;$(#,##0);$-",
    43: "#,##0.00;(#,##0.00);-",
    44: "$#,##0.00;$(#,##0.00);$-",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
}
_SYSTEM_DATE = re.compile(r"\[\$-(F800|x-sysdate)\]", re.IGNORECASE)
_SYSTEM_TIME = re.compile(r"\[\$-(F400|x-systime)\]", re.IGNORECASE)
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|.', re.IGNORECASE | re.DOTALL)
_CODE_CHARACTER = re.compile(r"[0-9#?.,%/@+\- abdeghmpsy]", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d*\.?\d+)\]")
_COLOUR = re.compile(r"\[(black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\]")
# Two bytes before a Windows id choose the digits and the calendar. 0 and 1 are the usual ones.
_OTHER_CALENDAR_OR_DIGITS = re.compile(r"(?!(0?[01]){1,2}\w{4}$)[0-9A-Fa-f]{5,8}|.*,.*")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
GENERAL = "G"


class UnknownFormat(ValueError):
    """Such as another calendar's, or a date's for a number that is no date."""


@dataclass
class Section:
    pattern: str = ""
    """In lower case, with `{}` for each literal, and `GENERAL` for the unformatted number."""
    literals: list[str] = field(default_factory=list)
    condition: tuple[str, float] | None = None
    locale: str = ""
    """A language tag or a hexadecimal Windows id, for the names of months and days."""
    is_date: bool = False

    def takes(self, value: float) -> bool:
        return not self.condition or _COMPARISONS[self.condition[0]](value, self.condition[1])

    @property
    def only_negatives(self) -> bool:
        """If so, the section writes its own sign."""
        comparison, bound = self.condition or ("", 0)
        return comparison in ("<", "<=", "=") and bound <= 0

    def add(self, token: str) -> None:
        if _CODE_CHARACTER.fullmatch(token):
            self.pattern += token.lower()
            self.is_date |= token.lower() in "ymdhs"
        elif token.lower() == "general":
            self.pattern += GENERAL
        elif len(token) == 1:
            self._add_literal(token)
        elif token[0] == "[":
            self._add_bracket(token)
        elif token[0] == "_":  # a space as wide as the next character
            self.pattern += " "
        elif token[0] != "*":  # which repeats a character to fill the cell
            self._add_literal(token[1:-1] if token[0] == '"' else token[-1])

    def _add_bracket(self, token: str) -> None:
        if token.startswith("[$"):
            currency, _, self.locale = token[2:-1].partition("-")
            if _OTHER_CALENDAR_OR_DIGITS.fullmatch(self.locale):
                raise UnknownFormat
            self._add_literal(currency)
        elif condition := _CONDITION.fullmatch(token):
            self.condition = condition[1], float(condition[2])
        elif re.fullmatch(r"\[(h+|m+|s+)\]", token.lower()):
            self.pattern += token.lower()
            self.is_date = True
        elif not _COLOUR.fullmatch(token.lower()):
            raise UnknownFormat

    def _add_literal(self, text: str) -> None:
        self.pattern += "{}"
        self.literals.append(text)


@lru_cache(maxsize=1024)
def sections_of(code: str | int) -> list[Section]:
    """The first that takes a number formats it."""
    sections = [Section()]
    for token in _TOKEN.findall(_spelled_out(code)):
        if token == ";":
            sections.append(Section())
        else:
            sections[-1].add(token)
    sections = [one for one in sections[:3] if "@" not in one.pattern] or [Section(GENERAL)]
    if len(sections) == 3:
        sections[0].condition = sections[0].condition or (">", 0)
        sections[1].condition = sections[1].condition or ("<", 0)
    elif len(sections) == 2 and not sections[0].condition:
        sections[0].condition = (">=", 0)
        sections[1].condition = sections[1].condition or ("<", 0)
    return sections


def _spelled_out(code: str | int) -> str:
    spelled = _BUILT_IN.get(code) if isinstance(code, int) else code
    if spelled is None or len(spelled) > _LONGEST_CODE:
        raise UnknownFormat
    if _SYSTEM_DATE.match(spelled):
        return "dddd, mmmm d, yyyy"
    return "h:mm:ss AM/PM" if _SYSTEM_TIME.match(spelled) else spelled

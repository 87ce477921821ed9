"""Fills the places of a number's pattern: `0` shows a zero, `?` a space and `#` nothing."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

from evalhub.formats.number_formats.sections import GENERAL, UnknownFormat

_UNFILLED = {"0": "0", "?": " ", "#": ""}
_PLACE = re.compile("[0#?]")
_THOUSANDS = re.compile(r"(?<=[0#?]),+(?![0#?,])")  # each divides by a thousand
_GROUPING = re.compile(r"(?<=[0#?]),+(?=[0#?])")
_EXPONENT = re.compile(r"(.*)e([+-])(.*)", re.DOTALL)
_FRACTION = re.compile(r"(.*?)([0#?]+)/([1-9]\d*|[0#?]+)(.*)", re.DOTALL)


def format_digits(value: float, pattern: str) -> str:
    """`value` is not negative."""
    number = Decimal(f"{value:.15g}")  # a spreadsheet's precision, at which 1.005 rounds up
    if GENERAL in pattern:
        return pattern.replace(GENERAL, f"{number:f}")
    if re.search("[abeg]", pattern.replace("e+", "").replace("e-", "")):  # of other calendars
        raise UnknownFormat
    number = number.scaleb(2 * pattern.count("%") - 3 * len("".join(_THOUSANDS.findall(pattern))))
    pattern = _THOUSANDS.sub("", pattern)
    if "/" in pattern and (fraction := _FRACTION.fullmatch(pattern)):
        return _fraction(Fraction(number), *fraction.groups())
    if "e" in pattern and (exponent := _EXPONENT.fullmatch(pattern)):
        return _scientific(number, *exponent.groups())
    return _decimal(number, pattern)


def _places(pattern: str) -> int:
    return len(_PLACE.findall(pattern))


def _rounded(number: Decimal, decimals: int) -> str:
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{number:.{decimals}f}"


def _decimal(number: Decimal, pattern: str) -> str:
    before, point, after = pattern.partition(".")
    whole, _, part = _rounded(number, _places(after)).partition(".")
    if point and not _places(before):
        before += "#"
    digits = iter(part.rstrip("0"))
    decimals = _PLACE.sub(lambda place: next(digits, _UNFILLED[place[0]]), after)
    if part and not re.search(r"\d", decimals):
        point = ""
    return _whole(int(whole), before) + point + decimals


def _whole(number: int, pattern: str) -> str:
    """Filled from the right. The first place takes all digits that have no place of their own."""
    pattern, is_grouped = _GROUPING.subn("", pattern)
    places = _PLACE.findall(pattern)
    if not places:
        return pattern
    digits = list(str(number)) if number else []
    missing = max(len(places) - len(digits), 0)
    filled = [_UNFILLED[place] for place in places[:missing]] + digits
    if is_grouped:
        for index in range(len(filled) - 4, -1, -3):
            if filled[index].isdigit():
                filled[index] += ","
    extra = len(filled) - len(places)
    pieces = iter(["".join(filled[: extra + 1]), *filled[extra + 1 :]])
    return _PLACE.sub(lambda _: next(pieces), pattern)


def _scientific(number: Decimal, mantissa: str, sign: str, exponent: str) -> str:
    """With several places before the point, the power is a multiple of their count."""
    before, _, after = mantissa.partition(".")
    step = max(_places(before), 1)
    power = number.adjusted() // step * step if number else 0
    if Decimal(_rounded(number.scaleb(-power), _places(after))) >= 10**step:
        power += step
    sign = "-" if power < 0 else sign.strip("-")
    return f"{_decimal(number.scaleb(-power), mantissa)}E{sign}{_whole(abs(power), exponent)}"


def _fraction(number: Fraction, before: str, above: str, below: str, after: str) -> str:
    if below[0] in _UNFILLED:
        denominator = number.limit_denominator(10 ** len(below) - 1).denominator
    else:
        denominator = int(below)
    numerator = int(number * denominator + Fraction(1, 2))
    if not _places(before):
        return f"{before}{numerator}/{denominator}{after}"
    whole, numerator = divmod(numerator, denominator)
    if not numerator:
        return _whole(whole, re.sub("[#?](?=[^0#?]*$)", "0", before)) + after
    return f"{_whole(whole, before)}{_whole(numerator, above)}/{denominator}{after}"

"""Dates, times and durations, which a spreadsheet stores as days since its epoch."""

import locale
import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from evalhub.formats.number_formats.sections import Section, UnknownFormat

_FIELD = re.compile(r"(am/pm|a/p|\[\w+\]|y+|m+|d+|h+|s+|(?<=[s\]])\.0+|a{3,4}|[begG/])")
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_NAME_WIDTHS = {3: "abbreviated", 4: "wide", 5: "narrow"}
_MINUTE = "n"


def format_date(days: float, section: Section, from_1904: bool) -> str:
    pieces = list(_pieces(section.pattern))
    fields = pieces[1::2]
    decimals = max((len(one) - 1 for one in fields if one[0] == "."), default=0)
    is_duration = "[" in section.pattern
    try:
        elapsed = timedelta(seconds=round((abs(days) if is_duration else days) * 86400, decimals))
        moment = _epoch(days, from_1904) + elapsed
    except OverflowError as error:
        raise UnknownFormat from error
    pieces[1::2] = [_field(one, fields, moment, elapsed, section.locale) for one in fields]
    has_sign = is_duration and days < 0 and not section.only_negatives
    return ("-" if has_sign else "") + "".join(pieces)


def _epoch(days: float, from_1904: bool) -> datetime:
    if from_1904:
        return datetime(1904, 1, 1)
    # Excel counts a 29 February 1900, which never was.
    return datetime(1899, 12, 31) if 0 <= days < 60 else datetime(1899, 12, 30)


@lru_cache(maxsize=1024)
def _pieces(pattern: str) -> tuple[str, ...]:
    """Text and fields in turn. An `m` after hours or before seconds is the minute."""
    pieces = _FIELD.split(pattern)
    units = ["", *(field.lstrip("[")[0] for field in pieces[1::2]), ""]
    for number, field in enumerate(pieces[1::2], 1):
        if field in ("m", "mm") and (units[number - 1] == "h" or units[number + 1] == "s"):
            pieces[2 * number - 1] = _MINUTE * len(field)
    return tuple(pieces)


def _field(field: str, fields: list[str], moment: datetime, elapsed: timedelta, tag: str) -> str:
    width = len(field)
    match field[0]:
        case "y":
            return f"{moment.year:04}" if width > 2 else f"{moment:%y}"
        case "m" if width > 2:
            # Russian and Polish, among others, inflect a month that stands beside a day.
            context = "format" if {"d", "dd"} & set(fields) else "stand-alone"
            return str(_locale(tag).months[context][_NAME_WIDTHS.get(width, "wide")][moment.month])
        case "a" if "/" in field:
            return field.upper().split("/")[moment.hour // 12]
        case "d" | "a" if width > 2:
            return str(_locale(tag).days["format"][_NAME_WIDTHS[min(width, 4)]][moment.weekday()])
        case "[":
            return str(int(elapsed.total_seconds()) // _SECONDS_IN[field[1]]).zfill(width - 2)
        case "/":  # stands for the locale's own separator
            return _date_separator(tag) if tag else "/"
        case ".":
            return f".{moment:%f}"[:width]
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(fields) else moment.hour
    numbers = {
        "m": moment.month,
        "d": moment.day,
        "h": hour,
        _MINUTE: moment.minute,
        "s": moment.second,
    }
    if field[0] not in numbers:  # an era, or the year of another calendar
        raise UnknownFormat
    return str(numbers[field[0]]).zfill(min(width, 2))


def _date_separator(tag: str) -> str:
    return str(re.findall("[./-]|$", _locale(tag).date_formats["short"].pattern)[0] or "/")


@lru_cache(maxsize=64)
def _locale(tag: str) -> Any:
    from babel import Locale, UnknownLocaleError

    try:
        if re.fullmatch("[0-9A-Fa-f]+", tag):
            tag = locale.windows_locale[int(tag, 16) & 0xFFFF]
        return Locale.parse(tag.replace("-", "_") or "en_US")
    except (KeyError, ValueError, UnknownLocaleError) as error:
        raise UnknownFormat from error

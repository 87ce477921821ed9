"""A number as a spreadsheet shows it, by its format code (ECMA-376, part 1, 18.8.30 and 31).

Separators, and the formats that follow the viewer's settings, are those of US English.
"""

import re

from evalhub.formats.number_formats.dates import format_date
from evalhub.formats.number_formats.digits import format_digits
from evalhub.formats.number_formats.sections import UnknownFormat, sections_of

__all__ = ["UnknownFormat", "format_number"]


def format_number(value: float, code: str | int, from_1904: bool = False) -> str:
    """`code` can be the number of a built-in format. Spaces that only align are left out.

    >>> format_number(-1234.5, '#,##0.00 "€"'), format_number(45356, "[$-407]d. mmmm yyyy")
    ('-1,234.50 €', '5. März 2024')
    """
    section = next((one for one in sections_of(code) if one.takes(value)), None)
    if section is None:
        raise UnknownFormat
    if section.is_date:
        text = format_date(value, section, from_1904)
    else:
        text = format_digits(abs(value), section.pattern)
        if value < 0 and not section.only_negatives and re.search("[1-9]", text):
            text = f"-{text}"
    return re.sub("  +", " ", text.format(*section.literals)).strip(" ")

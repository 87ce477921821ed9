"""Numbers as people read them. Sentences, commands and reports round as the pages do."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext


def figure(value: float, digits: int = 2) -> str:
    """Halves go up, as in Django's `floatformat`. Python's own formatting gives 3.00 here.

    >>> figure(3.005), figure(-0.001)
    ('3.01', '0.00')
    """
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{Decimal(str(value)):z.{digits}f}"


def signed(value: float, digits: int = 2) -> str:
    """A change, which keeps its direction however small it is.

    >>> signed(3.005), signed(-0.001)
    ('+3.01', '-0.00')
    """
    return ("-" if value < 0 else "+") + figure(abs(value), digits)


def rough_digits(digits: int, scale: Sequence[float] | None) -> int:
    """The decimals of an interval or of a part's score. Only points out of 100 can spare one.

    >>> rough_digits(2, (0, 100)), rough_digits(3, (0, 1)), rough_digits(2, None)
    (1, 3, 2)
    """
    if scale and scale[1] - scale[0] >= 100:
        return max(digits - 1, 0)
    return digits

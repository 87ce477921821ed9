"""Numbers as people read them. Sentences, commands and reports round as the pages do."""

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

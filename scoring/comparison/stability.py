"""How evenly a system does across domains."""


def growth_across(domain_scores: list[float]) -> float | None:
    """By how much the highest domain's score passes the lowest's, as a share of it.

    >>> round(growth_across([18.74, 32.57]), 6)  # Babych, Elliott and Hartley (2004), Table 3
    0.737994
    """
    low = min(domain_scores, default=0)
    return max(domain_scores) / low - 1 if len(domain_scores) > 1 and low > 0 else None

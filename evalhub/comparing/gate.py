"""Which of the named measures a new version fails by."""

from collections.abc import Iterable, Iterator

from evalhub.comparing.results import Comparison
from scoring import InputError
from scoring.stats.units import only_on


def failures(comparison: Comparison, names: Iterable[str]) -> Iterator[str]:
    """A sentence for each. A name is a key of the comparison, in any case, or a criterion, which
    stands for all of its campaigns. An empty one is the comparison's own measure."""
    differences = [*comparison["metrics"].items(), *comparison["criteria"].items()]
    for name in names:
        wanted = (name.strip() or comparison["criterion"] or comparison["metric"]).casefold()
        named = [
            (key, one)
            for key, one in differences
            if wanted in (key.casefold(), one["measure"].casefold())
        ]
        if not named:
            known = ", ".join(key for key, _ in differences) or "nothing"
            cause = ", as a score is stale or missing" if wanted in comparison["measures"] else ""
            if wanted == comparison["criterion"].casefold():
                cause = ", as nobody has judged both"
            raise InputError(
                f"The versions cannot be compared by {wanted}{cause}. They can by: {known}."
            )
        for key, one in named:
            if one["change"] == "worse":
                scope = f", {only_on(one['few_documents'])}" if one["few_documents"] else ""
                yield f"{comparison['new']} is significantly worse by {key}{scope}."

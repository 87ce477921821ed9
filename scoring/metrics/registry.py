"""The metrics by name: the built-in ones, and those that other packages add."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points

from scoring.errors import InputError
from scoring.metrics.base import Metric
from scoring.metrics.bleu import Bleu
from scoring.metrics.chrf import Chrf, ChrfPlusPlus
from scoring.metrics.ltv import LtvF, LtvPrecision, LtvRecall
from scoring.metrics.ter import Ter
from scoring.metrics.terms import Terms
from scoring.options import Options

ENTRY_POINT_GROUP = "evalhub.metrics"
_BUILT_IN = (Bleu, Chrf, ChrfPlusPlus, Ter, LtvPrecision, LtvRecall, LtvF)
_FAMILIES = {"ltv": ["ltv-p", "ltv-r", "ltv-f"]}


@cache
def metric_classes() -> dict[str, type[Metric]]:
    classes: dict[str, type[Metric]] = {metric.name: metric for metric in _BUILT_IN}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        metric = entry.load()
        if classes.setdefault(metric.name, metric) is not metric:
            raise InputError(f"{entry.value} cannot be added: the name {metric.name} is taken.")
    return classes


def create_metrics(names: Iterable[str], options: Options) -> list[Metric]:
    classes = metric_classes() | {Terms.name: Terms}  # apart from the rest: it needs a glossary
    wanted = [member for name in names for member in _FAMILIES.get(name.lower(), [name.lower()])]
    for name in wanted:
        if name not in classes:
            known = ", ".join([*classes, *_FAMILIES])
            raise InputError(f"Unknown metric {name!r}. Choose from: {known}.")
    return [classes[name](options) for name in dict.fromkeys(wanted)]

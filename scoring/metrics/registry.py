"""The metrics by name: the built-in ones, and those that other packages add."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from scoring.errors import InputError
from scoring.metrics.base import Metric
from scoring.metrics.bleu import Bleu
from scoring.metrics.chrf import Chrf, ChrfPlusPlus
from scoring.metrics.declarations import Cost, Value
from scoring.metrics.ltv import LtvF, LtvPrecision, LtvRecall
from scoring.metrics.ter import Ter
from scoring.metrics.terms import Terms
from scoring.options import Options

ENTRY_POINT_GROUP = "evalhub.metrics"
_BUILT_IN = (Bleu, Chrf, ChrfPlusPlus, Ter, LtvPrecision, LtvRecall, LtvF)
FAMILIES = {"ltv": ["ltv-p", "ltv-r", "ltv-f"]}
_OPTIONS_THAT_SETTINGS_REPLACE = ("tokeniser", "lowercase")
logger = logging.getLogger(__name__)


@cache
def metric_classes() -> dict[str, type[Metric]]:
    classes: dict[str, type[Metric]] = {metric.name: metric for metric in _BUILT_IN}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            metric = entry.load()
            Cost(metric.cost)  # refuses a cost that has no queue
        except Exception as error:  # one broken package must not take the other metrics with it
            logger.warning("The metric %s cannot be loaded: %r", entry.name, error)
            continue
        if classes.setdefault(metric.name, metric) is not metric:
            raise InputError(f"{entry.value} cannot be added: the name {metric.name} is taken.")
    return classes


def metric_kinds() -> dict[str, type[Metric]]:
    """With `terms`, which is apart from the rest as it needs a glossary."""
    return metric_classes() | {Terms.name: Terms}


def create_metrics(names: Iterable[str], options: Options) -> list[Metric]:
    classes = metric_kinds()
    wanted = [member for name in names for member in FAMILIES.get(name.lower(), [name.lower()])]
    for name in wanted:
        if name not in classes:
            known = ", ".join([*classes, *FAMILIES])
            raise InputError(f"Unknown metric {name!r}. Choose from: {known}.")
    return [classes[name](options) for name in dict.fromkeys(wanted)]


def checked_settings(kind: type[Metric], given: Mapping[str, object]) -> dict[str, Value]:
    for name in given:
        if name not in kind.accepts:
            known = ", ".join(kind.accepts) or "none"
            raise InputError(f"{kind.name} has no setting {name!r}. Its settings are: {known}.")
    for name, setting in kind.accepts.items():
        if setting.required and given.get(name) is None:
            raise InputError(f"{kind.name} needs the setting {name}.")
    return {
        name: kind.accepts[name].parse(name, value)
        for name, value in given.items()
        if value is not None
    }


def set_up(kind: type[Metric], name: str, settings: Mapping[str, Any], options: Options) -> Metric:
    """A metric of that kind, under a name and with checked settings of its own."""
    if settings:
        replaced = {key: settings[key] for key in _OPTIONS_THAT_SETTINGS_REPLACE if key in settings}
        options = replace(options, settings=settings, **replaced)
    metric = kind(options)
    if name != kind.name:
        metric.name = metric.label = name
    return metric

"""Lets each metric of a job fail alone."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import Error

from scoring import InputError


class MetricCrashed(Exception):
    """A fault in a metric, where an `InputError` is one in what it was given."""


class Failures(dict[str, Exception]):
    """By the metric's name."""

    @contextmanager
    def caught(self, metric: str) -> Iterator[None]:
        try:
            yield
        except Error:  # the database's, which is no metric's fault
            raise
        except Exception as error:
            self[metric] = error

    def raise_any(self) -> None:
        if not self:
            return
        reasons = []
        crashes = []
        for metric, error in self.items():
            if isinstance(error, InputError):
                reasons.append(f"No {metric} score: {error}")
            else:
                reasons.append(f"No {metric} score: {error!r}.")
                crashes.append(error)
        message = " ".join([*reasons, "Other metrics are not affected, and one can be disabled."])
        if crashes:
            raise MetricCrashed(message) from ExceptionGroup("Metrics crashed", crashes)
        raise InputError(message)

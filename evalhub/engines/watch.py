"""Keeps a waiting job's row up to date, which is also how it learns that it is cancelled."""

import time

from django.db.models import Model

from evalhub.jobs.runner import Progress, get_or_fail, tell

_QUIET_SECONDS = 0.25


class Watch:
    def __init__(self, report: Progress, *needed: Model) -> None:
        """The job also ends when a `needed` row is deleted."""
        self._report = report
        self._needed = needed
        self._news = ""
        self._next_report = 0.0

    def show(self, share: float, news: str = "") -> None:
        if news != self._news:
            self._news = news
            tell(news)
        elif share < 1 and time.monotonic() < self._next_report:
            return
        self._next_report = time.monotonic() + _QUIET_SECONDS
        self._report(share)
        for row in self._needed:
            get_or_fail(type(row), row.pk)

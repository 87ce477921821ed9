"""The job that has an engine translate, and stores its output."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from itertools import chain

from django.db import transaction

from evalhub.core.bulk import in_batches
from evalhub.core.locks import advisory_lock
from evalhub.corpora.columns import Digest
from evalhub.corpora.models import Corpus
from evalhub.engines.fetching import Fetcher, resumed
from evalhub.engines.models import Engine, Fetch
from evalhub.engines.trial import try_out
from evalhub.engines.watch import Watch
from evalhub.exchange import imports
from evalhub.formats.spool import Spool
from evalhub.jobs.runner import Progress, get_or_fail
from evalhub.rankers.inputs import store_back_translation
from evalhub.systems.models import Submission
from evalhub.systems.services import ensure_version
from scoring import InputError

_NOTE = "fetched from its engine"


def translate(
    report: Progress,
    engine: int,
    corpus: int,
    back_from: int | None = None,
    discard: int | None = None,
    accept_faults: bool = False,
    trial: bool = False,
) -> str:
    """`discard` names an unfinished run. Were it a flag, a job that runs twice would pay twice."""
    subject = get_or_fail(Engine, engine), get_or_fail(Corpus, corpus)
    watch = Watch(report, *subject)
    if trial:
        return try_out(*subject, watch)
    with _turn_of(engine, watch):
        if discard:
            Fetch.objects.filter(pk=discard).delete()
        output = get_or_fail(Submission, back_from) if back_from else None
        # Read again, since they may have changed during the wait.
        fetch = resumed(get_or_fail(Engine, engine), get_or_fail(Corpus, corpus), output)
        fetcher = Fetcher(fetch, watch, accept_faults)
        batches = Spool(fetcher.batches())
        watch.show(1)
        with transaction.atomic():
            _require_same_languages(fetch.corpus)
            outcome = _store(fetch, batches)
            fetch.delete()
        return f"{outcome} {fetcher.audit.gaps}".strip()


@contextmanager
def _turn_of(engine: int, watch: Watch) -> Iterator[None]:
    """One run at a time, so that the engine's rate limit holds."""
    while True:
        with advisory_lock("engine", engine, wait=False) as mine:
            if mine:
                watch.show(0)
                yield
                return
        watch.show(0, "Waiting for another run of this engine.")
        time.sleep(0.5)


def _require_same_languages(corpus: Corpus) -> None:
    if get_or_fail(Corpus, corpus.pk).languages != corpus.languages:
        raise InputError(f"The languages of {corpus} changed during the run. Run it again.")


def _store(fetch: Fetch, batches: Spool[list[str]]) -> str:
    system = fetch.engine.system
    corpus = fetch.corpus
    if fetch.back_from:
        store_back_translation(fetch.back_from, chain.from_iterable(batches), system.name)
        return "Stored the back-translation."
    digest = Digest()
    newest = corpus.submissions.filter(version__system=system).last()
    for batch in in_batches(chain.from_iterable(batches)):
        digest.add(batch)
    if newest and newest.digest == str(digest):
        return f"The output is the same as {newest.version}'s."
    version = ensure_version(system.project, f"{system}@{_label(fetch)}", note=_NOTE)
    imports.store_output(corpus, version, chain.from_iterable(batches))
    return f"Stored {version}."


def _label(fetch: Fetch) -> str:
    """Today's date. Corpora that an engine translates in one day share a version if they can."""
    versions = fetch.engine.system.versions
    today = date.today()
    newest = versions.last()
    fetched_today = newest and (newest.date, newest.note) == (today, _NOTE)
    if newest and fetched_today and not newest.submissions.filter(corpus=fetch.corpus).exists():
        return newest.label
    # A label that was deleted is not used again, or the newest output would be placed earlier.
    labels = versions.filter(label__regex=rf"^{today}(\.[0-9]{{1,9}})?$").values_list(
        "label", flat=True
    )
    taken = [int(label.partition(".")[2] or 1) for label in labels]
    return f"{today}.{max(taken) + 1}" if taken else str(today)

"""The job that has an engine translate. Each distinct text is sent once, and kept at once."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import chain, count

from django.db import transaction
from django.utils import timezone

from evalhub.corpora.columns import Among, Digest, copy_rows, in_batches, spans, texts_at
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import fingerprint
from evalhub.engines.connectors import CONNECTORS
from evalhub.engines.dispatch import Dispatcher
from evalhub.engines.models import Engine, Fetch, Fetched
from evalhub.exchange import imports
from evalhub.formats.spool import Spool
from evalhub.jobs.locks import held
from evalhub.jobs.runner import Progress, still_there
from evalhub.outbound import config
from evalhub.rankers.inputs import store_back_translation
from evalhub.systems.models import Submission
from evalhub.systems.services import ensure_version

RESUMABLE_FOR = timedelta(days=7)
"""After that the engine may have changed, and one version must not mix two engines' output."""
_NOTE = "fetched from its engine"


def translate(report: Progress, engine: int, corpus: int, back_from: int | None) -> str:
    with held("engine", engine):  # one run at a time, so that its rate limit holds
        output = still_there(Submission, back_from) if back_from else None
        fetch = _resumed(still_there(Engine, engine), still_there(Corpus, corpus), output)
        batches = Spool(_translated(fetch, report))
        with transaction.atomic():
            outcome = _store(fetch, batches)
            fetch.delete()
        return outcome


def _resumed(engine: Engine, corpus: Corpus, back_from: Submission | None) -> Fetch:
    command = config.commands().get(engine.command)
    settings = fingerprint(engine.kind, command, engine.url, engine.model, engine.prompt)
    engine.fetches.exclude(settings=settings, created__gt=timezone.now() - RESUMABLE_FOR).delete()
    return engine.fetches.get_or_create(corpus=corpus, back_from=back_from, settings=settings)[0]


def _translated(fetch: Fetch, report: Progress) -> Iterator[list[str]]:
    """A batch at a time. What an earlier run fetched is not sent again."""
    corpus = fetch.corpus
    rows = fetch.back_from.texts.all() if fetch.back_from else corpus.segments.all()
    pair = [corpus.source_language, corpus.target_language][:: -1 if fetch.back_from else 1]
    dispatcher = Dispatcher(CONNECTORS[fetch.engine.kind](fetch.engine, *pair))
    for span in spans(corpus.segment_count):
        texts = texts_at(rows, span)
        keys = {text: fingerprint(text) for text in texts if text.strip()}
        known = dict(fetch.texts.filter(Among("key", keys.values())).values_list("key", "text"))
        for reply in dispatcher.translate([text for text in keys if keys[text] not in known]):
            new = {keys[sent]: text for sent, text in reply.items()}
            copy_rows(Fetched, "fetch_id key text", ((fetch.pk, *row) for row in new.items()))
            known |= new
            report((span.start - 1 + len(span) * len(known) / len(keys)) / corpus.segment_count)
        yield [known[keys[text]] if text in keys else "" for text in texts]


def _store(fetch: Fetch, batches: Spool[list[str]]) -> str:
    system, corpus = fetch.engine.system, fetch.corpus
    if fetch.back_from:
        store_back_translation(fetch.back_from, chain.from_iterable(batches), system.name)
        return "Stored the back-translation."
    digest, newest = Digest(), corpus.submissions.filter(version__system=system).last()
    for batch in in_batches(chain.from_iterable(batches)):
        digest.add(batch)
    if newest and newest.digest == str(digest):
        return f"The output is the same as {newest.version}'s."
    version = ensure_version(system.project, f"{system}@{_label(fetch)}", note=_NOTE)
    imports.store_output(corpus, version, chain.from_iterable(batches))
    return f"Stored {version}."


def _label(fetch: Fetch) -> str:
    """Today's date. Corpora that an engine translates in one day share a version if they can."""
    versions, today = fetch.engine.system.versions, date.today()
    newest = versions.last()
    fetched_today = newest and (newest.date, newest.note) == (today, _NOTE)
    if newest and fetched_today and not newest.submissions.filter(corpus=fetch.corpus).exists():
        return newest.label
    taken = set(versions.values_list("label", flat=True))
    labels = (f"{today}" + f".{number}" * (number > 1) for number in count(1))
    return next(label for label in labels if label not in taken)

"""The job that has an engine translate. Each distinct text is sent once, and kept at once."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import count

from django.db import transaction
from django.utils import timezone

from evalhub.corpora.columns import Digest, copy_rows, in_batches, spans, texts_at
from evalhub.corpora.models import Corpus
from evalhub.corpora.services import fingerprint
from evalhub.engines.connectors import CONNECTORS
from evalhub.engines.dispatch import Dispatcher
from evalhub.engines.models import Engine, Fetch, Fetched
from evalhub.exchange import imports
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
        _complete(fetch, report)
        with transaction.atomic():
            outcome = _store(fetch)
            fetch.delete()
        return outcome


def _resumed(engine: Engine, corpus: Corpus, back_from: Submission | None) -> Fetch:
    command = config.commands().get(engine.command)
    settings = fingerprint(engine.kind, command, engine.url, engine.model, engine.prompt)
    engine.fetches.exclude(settings=settings, created__gt=timezone.now() - RESUMABLE_FOR).delete()
    return engine.fetches.get_or_create(corpus=corpus, back_from=back_from, settings=settings)[0]


def _batches(fetch: Fetch) -> Iterator[tuple[list[str], dict[str, str]]]:
    """The texts to translate, with the translations that are in hand."""
    rows = fetch.back_from.texts.all() if fetch.back_from else fetch.corpus.segments.all()
    for span in spans(fetch.corpus.segment_count):
        texts = texts_at(rows, span)
        keys = {fingerprint(text): text for text in texts}
        stored = fetch.texts.filter(key__in=list(keys)).values_list("key", "text")
        yield texts, {keys[key]: text for key, text in stored}


def _complete(fetch: Fetch, report: Progress) -> None:
    corpus, done = fetch.corpus, 0
    pair = [corpus.source_language, corpus.target_language][:: -1 if fetch.back_from else 1]
    dispatcher = Dispatcher(CONNECTORS[fetch.engine.kind](fetch.engine, *pair))
    for texts, known in _batches(fetch):
        wanted = [text for text in dict.fromkeys(texts) if text.strip() and text not in known]
        done += len(texts) - len(wanted)
        for translated in dispatcher.translate(wanted):
            rows = ((fetch.pk, fingerprint(sent), text) for sent, text in translated.items())
            copy_rows(Fetched, "fetch_id key text", rows)
            done += len(translated)
            report(done / corpus.segment_count)


def _output(fetch: Fetch) -> Iterator[str]:
    return (known.get(text, "") for texts, known in _batches(fetch) for text in texts)


def _store(fetch: Fetch) -> str:
    system, corpus = fetch.engine.system, fetch.corpus
    if fetch.back_from:
        store_back_translation(fetch.back_from, _output(fetch), system.name)
        return "Stored the back-translation."
    digest, newest = Digest(), corpus.submissions.filter(version__system=system).last()
    for batch in in_batches(_output(fetch)):
        digest.add(batch)
    if newest and newest.digest == str(digest):
        return f"The output is the same as {newest.version}'s."
    version = ensure_version(system.project, f"{system}@{_label(fetch)}", note=_NOTE)
    imports.store_output(corpus, version, _output(fetch))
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

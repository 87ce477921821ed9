"""Tests an engine on a corpus's first few texts, and stores nothing."""

import time

from evalhub.corpora.models import Corpus
from evalhub.engines.audit import Audit
from evalhub.engines.connectors import CONNECTORS
from evalhub.engines.dispatch import Dispatcher
from evalhub.engines.models import Engine
from evalhub.engines.replies import Replies
from evalhub.engines.watch import Watch
from scoring import InputError

TRIAL_SECONDS = 30
_TEXTS = 3


def try_out(engine: Engine, corpus: Corpus, watch: Watch) -> str:
    """Each text has one try, since somebody is waiting for the answer."""
    connector = CONNECTORS[engine.kind](engine, corpus.source_language, corpus.target_language)
    rows = corpus.segments.filter(text__regex=r"\S").order_by("number")[:_TEXTS]
    numbers = {text: number for number, text in rows.values_list("number", "text")}
    started = time.monotonic()
    replies = _replies(Dispatcher(connector, tries=1), list(numbers), watch)
    seconds = time.monotonic() - started
    answered = [text for text in numbers if text in replies]  # a paced engine has time for fewer
    audit = Audit(len(answered))
    for text in answered:
        audit.add([numbers[text]], text, replies[text])
    try:
        audit.check_whole()
        audit.require_some_text()
    except InputError as fault:
        raise InputError(connector.without_key(str(fault))) from None
    text, reply = next((one, replies[one]) for one in answered if isinstance(replies[one], str))
    return (
        f"It answered in {seconds:.1f} s, from {connector.source} into {connector.target}: "
        f"{text[:100]!r} became {connector.without_key(str(reply))[:100]!r}. {audit.gaps}"
    ).strip()


def _replies(dispatcher: Dispatcher, texts: list[str], watch: Watch) -> Replies:
    found: Replies = {}
    deadline = time.monotonic() + TRIAL_SECONDS
    try:
        for replies in dispatcher.translate(texts):
            found |= replies
            watch.show(len(found) / len(texts), dispatcher.news)
            if time.monotonic() > deadline:
                break
    finally:
        found |= dispatcher.stop()
    if not found:
        raise InputError(f"The engine did not answer in {TRIAL_SECONDS:g} seconds.")
    return found

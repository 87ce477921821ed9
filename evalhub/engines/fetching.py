"""Fetches a corpus's translations. Each distinct text is sent once, and its reply kept at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta

from django.db.models import Count, QuerySet
from django.utils import timezone

from evalhub.core.bulk import InArray, copy_rows, spans
from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.columns import texts_at
from evalhub.corpora.models import Corpus
from evalhub.engines.audit import Audit, Suspect
from evalhub.engines.connectors import CONNECTORS
from evalhub.engines.dispatch import Dispatcher, Stuck
from evalhub.engines.models import Engine, Fetch, Fetched
from evalhub.engines.replies import Replies
from evalhub.engines.watch import Watch
from evalhub.outbound import config
from evalhub.systems.models import Submission
from scoring import InputError

RESUMABLE_FOR = timedelta(days=7)
"""After that the engine may have changed, and one version must not mix two engines' output."""


def _settings_of(engine: Engine, corpus: Corpus) -> str:
    """A fingerprint of all that a reply depends on, other than its text."""
    command = config.commands().get(engine.command)
    asking = engine.model, engine.prompt, engine.language_codes
    languages = corpus.source_language, corpus.target_language
    return fingerprint(engine.kind, command, engine.url, *asking, *languages)


def resumed(engine: Engine, corpus: Corpus, back_from: Submission | None) -> Fetch:
    """The unfinished run that can go on, or else a new one."""
    settings = _settings_of(engine, corpus)
    engine.fetches.filter(created__lte=timezone.now() - RESUMABLE_FOR).delete()
    engine.fetches.filter(corpus=corpus).exclude(settings=settings).delete()
    fetch = engine.fetches.get_or_create(corpus=corpus, back_from=back_from, settings=settings)[0]
    # The very rows that the fingerprint is of.
    fetch.engine = engine
    fetch.corpus = corpus
    # One reply for several texts may be an error message, from before the engine was mended.
    repeated = fetch.texts.values("text").annotate(uses=Count("key")).filter(uses__gt=1)
    fetch.texts.filter(InArray("text", repeated.values_list("text", flat=True))).delete()
    return fetch


class Fetcher:
    def __init__(self, fetch: Fetch, watch: Watch, accept_faults: bool) -> None:
        corpus = fetch.corpus
        source = corpus.source_language
        target = corpus.target_language
        self._rows: QuerySet = corpus.segments.all()
        if fetch.back_from:
            source, target = target, source
            self._rows = fetch.back_from.texts.all()
        self._connector = CONNECTORS[fetch.engine.kind](fetch.engine, source, target)
        self._dispatcher = Dispatcher(self._connector, skip_failing=accept_faults)
        self._fetch = fetch
        self._watch = watch
        self._accept_faults = accept_faults
        self.audit = Audit(corpus.segment_count)

    def batches(self) -> Iterator[list[str]]:
        """A segment that has no translation is empty."""
        try:
            for span in spans(self._fetch.corpus.segment_count):
                yield self._translated(span)
            self.audit.require_some_text()
            if not self._accept_faults:
                self.audit.check_whole()
        except Suspect as suspicion:
            raise InputError(
                f"{self._connector.without_key(str(suspicion))} The run stopped there and stored "
                "nothing, and the next one asks for these again. If this is the engine's real "
                'output, choose "Accept faults" (--accept-faults).'
            ) from None
        finally:
            late = self._dispatcher.stop()
            if late and Fetch.objects.filter(pk=self._fetch.pk).exists():
                self._keep(late)

    def _translated(self, span: range) -> list[str]:
        texts = texts_at(self._rows, span)
        numbers: dict[str, list[int]] = defaultdict(list)
        for number, text in zip(span, texts, strict=True):
            if text.strip():
                numbers[text].append(number)
        done = self._kept(numbers)
        self._inspect(done, numbers)
        try:
            for replies in self._dispatcher.translate([one for one in numbers if one not in done]):
                self._keep(replies)
                self._inspect(replies, numbers)
                done |= replies
                position = span.start - 1 + len(span) * len(done) / len(numbers)
                self._watch.show(position / self._fetch.corpus.segment_count, self._dispatcher.news)
        except Stuck as failure:
            first = numbers[failure.texts[0]][0]
            raise InputError(
                f"{failure} This was at segment {first}. Another run sends only what is missing."
            ) from failure
        return [reply if isinstance(reply := done.get(text), str) else "" for text in texts]

    def _kept(self, texts: Iterable[str]) -> Replies:
        by_key = {fingerprint(text): text for text in texts}
        rows = self._fetch.texts.filter(InArray("key", by_key)).values_list("key", "text")
        return {by_key[key]: reply for key, reply in rows}

    def _keep(self, replies: Replies) -> None:
        """A gap is not kept, so a later run asks again."""
        rows = [
            (self._fetch.pk, fingerprint(text), reply)
            for text, reply in replies.items()
            if isinstance(reply, str)
        ]
        if rows:
            copy_rows(Fetched, "fetch_id key text", rows)

    def _inspect(self, replies: Replies, numbers: dict[str, list[int]]) -> None:
        for text, reply in replies.items():
            self.audit.add(numbers[text], text, reply)
        if not self._accept_faults:
            self.audit.check()

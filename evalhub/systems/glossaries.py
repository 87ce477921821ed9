"""Versions' glossaries, and the one that a corpus holds all its versions to, for Terms."""

from collections.abc import Sequence

from django.db import transaction

from evalhub.accounts.changes import record
from evalhub.corpora.columns import copy_rows
from evalhub.corpora.models import Corpus
from evalhub.formats.records import Term
from evalhub.systems.models import GlossaryEntry, Submission, Version
from scoring import InputError


def attach(version: Version, terms: Sequence[Term]) -> bool:
    """Whether it is new. A glossary is part of what a version is, so a second must be the same."""
    terms = list(dict.fromkeys(terms))
    stored = set(version.glossary.values_list("source", "target"))
    if stored == set(terms):
        return False
    if stored and version.submissions.exists():
        raise InputError(f"{version} has another glossary. Submit this one as a new version.")
    version.glossary.all().delete()
    copy_rows(GlossaryEntry, "version_id source target", ((version.pk, *t) for t in terms))
    return True


def chosen_for(corpus: Corpus) -> Version | None:
    if not corpus.has_source:
        return None
    newest = corpus.submissions.filter(sets_terms=True).select_related("version__system").last()
    return newest.version if newest else None


def offer(submission: Submission) -> None:
    """A corpus follows the glossaries of one system: the first to bring one, or the chosen."""
    version, followed = submission.version, submission.corpus.submissions.filter(sets_terms=True)
    if version.glossary.exists() and not followed.exclude(version__system=version.system).exists():
        submission.sets_terms = True
        submission.save(update_fields=["sets_terms"])


@transaction.atomic
def choose(submission: Submission) -> None:
    corpus = submission.corpus
    if not submission.version.glossary.exists():
        raise InputError(f"{submission.version} has no glossary.")
    corpus.submissions.update(sets_terms=False)
    corpus.submissions.filter(pk=submission.pk).update(sets_terms=True)
    record("Changed", corpus, f"Terms goes by the glossary of {submission.version}")

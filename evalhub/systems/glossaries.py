"""Versions' glossaries, and the one that a corpus holds all its versions to, for Terms."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from evalhub.core.bulk import copy_rows
from evalhub.core.changes import record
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
    if stored:
        raise InputError(
            f"{version} has another glossary. Submit this as a new version, or delete that one."
        )
    copy_rows(GlossaryEntry, "version_id source target", ((version.pk, *t) for t in terms))
    return True


def submissions_with_one(corpus: Corpus) -> QuerySet[Submission]:
    has_glossary = Exists(GlossaryEntry.objects.filter(version=OuterRef("version")))
    return corpus.submissions.filter(has_glossary).select_related("version__system")


def chosen_for(corpus: Corpus) -> Version | None:
    """If all that set it have been deleted, the first glossary that the corpus got stands in."""
    candidates = list(submissions_with_one(corpus)) if corpus.has_source else []
    if marked := [one for one in candidates if one.sets_terms]:
        return marked[-1].version
    return min(candidates, key=lambda one: one.pk).version if candidates else None


def offer(submission: Submission) -> None:
    """A corpus follows the glossaries of one system: the first to bring one, or the chosen."""
    version = submission.version
    followed = chosen_for(submission.corpus)
    if followed and followed.system == version.system and version.glossary.exists():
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

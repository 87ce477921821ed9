"""The home page: what needs attention, and what has changed."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.db.models import BigIntegerField, Count, Exists, OuterRef, Q
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.urls import reverse
from django.utils import timezone

from evalhub.accounts.models import Role, User
from evalhub.core.console import Request
from evalhub.corpora.models import Corpus
from evalhub.engines.models import Engine
from evalhub.jobs.models import Job
from evalhub.jobs.services import STALLED_AFTER, are_stalled
from evalhub.rankers.models import Ranking
from evalhub.reports.models import Notice, Report
from evalhub.scores import regressions, results, verdicts
from evalhub.scores.services import lacks_scores
from evalhub.systems.models import Submission

CORPORA_SHOWN = 12
LINES_SHOWN = 6
ALERTS_CHECKED = 20
RECENT = timedelta(days=14)
Line = tuple[str, str, str]
"""A tone, a sentence, and the page with more."""


def home_context(request: Request, context: dict[str, Any]) -> dict[str, Any]:
    user = request.user
    corpora = Corpus.objects.allowed(user).select_related("project").order_by("-id")
    shown = list(corpora.annotate(versions=Count("submissions"))[:CORPORA_SHOWN])
    jobs = list(Job.objects.allowed(user).filter(state__in=Job.UNFINISHED)[:LINES_SHOWN])
    news = sorted([*_versions(user), *_events(user)], reverse=True)[:LINES_SHOWN]
    busy = {job.project_id for job in jobs}
    stale = (_stale(corpus) for corpus in shown if corpus.project_id not in busy)
    return context | {
        "attention": [
            *_stalled(jobs),
            *_regressions(user),
            *_failures(user),
            *filter(None, stale),
            *_unusual(user),
        ],
        "news": news,
        "corpora": shown,
        "jobs": jobs,
        "may_upload": user.has_role(Role.MANAGER),
    }


def _stalled(jobs: list[Job]) -> Iterator[Line]:
    if any(job.created < timezone.now() - STALLED_AFTER for job in jobs) and are_stalled():
        text = "Jobs are waiting, and no worker or no beat is running."
        yield "worse", text, reverse("admin:jobs_job_changelist")


def _recent(rows: Any, user: User) -> Any:
    return rows.allowed(user).filter(created__gt=timezone.now() - RECENT)


def _regressions(user: User) -> Iterator[Line]:
    """Those that still stand, of the systems that were lately submitted to or alerted about."""
    alerts = _recent(Notice.objects, user).filter(kind=Notice.Kind.REGRESSION)
    alerted = list(alerts.values_list("about", flat=True)[:ALERTS_CHECKED])
    latest = list(
        _recent(Submission.objects, user).order_by("-id").values_list("pk", flat=True)[:LINES_SHOWN]
    )
    submissions = Submission.objects.filter(pk__in=alerted + latest).order_by("-id")
    drops = regressions.standing_around(submissions.select_related("corpus", "version__system"))
    for drop in drops[:LINES_SHOWN]:
        yield "worse", str(drop), drop.path


def _failures(user: User) -> Iterator[Line]:
    """Until the same work is tried again, or what it was on is deleted."""
    again = Job.objects.filter(
        project=OuterRef("project"), title=OuterRef("title"), pk__gt=OuterRef("pk")
    )
    failed = _recent(Job.objects, user).filter(~Exists(again), state__in=Job.WENT_WRONG)
    for name, model in {"corpus": Corpus, "submission": Submission, "engine": Engine}.items():
        subject = Cast(KeyTextTransform(name, "arguments"), BigIntegerField())
        failed = failed.alias(**{name: subject}).filter(
            Q(**{f"{name}__isnull": True}) | Q(**{f"{name}__in": model.objects.values("pk")})
        )
    for job in failed[:LINES_SHOWN]:
        yield (
            "worse",
            f"{job} failed: {job.reason}",
            reverse("admin:jobs_job_change", args=[job.pk]),
        )


def _stale(corpus: Corpus) -> Line | None:
    if lacks_scores(corpus, corpus.submissions.all()):
        return (
            "warning",
            f"Some scores of {corpus} are stale.",
            reverse("leaderboard", args=[corpus.pk]),
        )
    return None


def _unusual(user: User) -> Iterator[Line]:
    rankings = _recent(Ranking.objects, user).exclude(shifts=[])
    for one in rankings.select_related(
        "ranker", "submission__corpus", "submission__version__system"
    )[:2]:
        text = f"{one.submission} is unlike what {one.ranker} was trained on."
        yield "warning", text, reverse("ranking", args=[one.pk])


def _versions(user: User) -> Iterator[tuple[datetime, str, str, str]]:
    """The newest version of the systems that were last submitted to."""
    latest = (
        Submission.objects.allowed(user).select_related("corpus", "version__system").order_by("-id")
    )
    by_pair = {
        (one.corpus, one.version.system): one.created for one in list(latest[:LINES_SHOWN])[::-1]
    }
    for (corpus, system), time in by_pair.items():
        table = results.history_table(system, corpus, latest=2)
        metric = table.metric
        [newest] = table.entries(table.submissions[-1:], [metric.name], tested=[metric.name])
        tone, text = verdicts.news_of(newest, metric)
        query = verdicts.comparison_query(newest) if tone else ""
        path = reverse("compare" if tone else "leaderboard", args=[corpus.pk])
        yield time, tone, f"{corpus}: {text}", f"{path}?{query}"


def _events(user: User) -> Iterator[tuple[datetime, str, str, str]]:
    for notice in Notice.objects.allowed(user).filter(kind=Notice.Kind.FINISHED_CAMPAIGN)[:2]:
        yield notice.created, "", notice.text, notice.path
    for pk, title, time in Report.objects.allowed(user).values_list("pk", "title", "created")[:1]:
        yield time, "", f"{title}.", reverse("report", args=[pk])

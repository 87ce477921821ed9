"""Finds what the team must hear of. It goes by stored rows, so a crash loses no alert."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import CharField, Exists, OuterRef, Q
from django.db.models.functions import Cast
from django.urls import reverse

from evalhub.core.fingerprints import fingerprint
from evalhub.corpora.models import Corpus
from evalhub.jobs.models import Job
from evalhub.judging.counts import judgment_count
from evalhub.judging.models import Assignment, Campaign, Item
from evalhub.reports.models import Notice
from evalhub.reports.services import announce
from evalhub.scores import regressions
from evalhub.scores.services import SCORING_JOBS
from evalhub.systems.models import Submission, System

_JOBS_AT_A_TIME = 20


def look_around() -> None:
    finished = Job.objects.filter(reviewed=False).exclude(state__in=Job.UNFINISHED).order_by("pk")
    for _ in range(_JOBS_AT_A_TIME):
        with transaction.atomic():
            if not (job := finished.select_for_update(skip_locked=True).first()):
                break
            _review(job)
            Job.objects.filter(pk=job.pk).update(reviewed=True)
    _review_reordered()
    _finished_campaigns()


def _review_reordered() -> None:
    """An upload may hold a system's row for long, and the chores must not wait for it."""
    reordered = System.objects.filter(reordered=True)
    for _ in range(_JOBS_AT_A_TIME):
        # A transaction each: one that stored several systems' tests could deadlock with a page.
        with transaction.atomic():
            if not (system := reordered.select_for_update(skip_locked=True, no_key=True).first()):
                break
            System.objects.filter(pk=system.pk).update(reordered=False)
            for corpus in Corpus.objects.filter(submissions__version__system=system).distinct():
                _announce_regressions(system, corpus)


def _review(job: Job) -> None:
    is_a_trial = job.arguments.get("trial")  # whoever pressed Test is watching
    if job.went_wrong and job.kind != "deliver" and not is_a_trial:
        about = fingerprint(job.group, job.reason) if job.group else job.pk  # once for a whole run
        path = reverse("admin:jobs_job_change", args=[job.pk])
        announce(
            job.project, Notice.Kind.FAILED_JOB, about, f"{job.title} failed: {job.reason}", path
        )
    if job.kind in SCORING_JOBS and (  # one metric may fail, and the others tell of a drop
        scored := Submission.objects.filter(pk=job.arguments["submission"]).first()
    ):
        _announce_regressions(scored.version.system, scored.corpus)
    if job.kind == "calibrate":  # judgments have come, and the primary measure may have changed
        for corpus in Corpus.objects.filter(pk=job.arguments["corpus"]):
            _announce_all_regressions(corpus)


def _announce_all_regressions(corpus: Corpus) -> None:
    for system in System.objects.filter(versions__submissions__corpus=corpus).distinct():
        _announce_regressions(system, corpus)


def _announce_regressions(system: System, corpus: Corpus) -> None:
    for drop in regressions.standing(system, corpus):
        if drop.is_human and corpus.campaigns.filter(state="open").exclude(_finished()).exists():
            continue  # a test that is repeated as judgments come in would raise false alarms
        announce(corpus.project, Notice.Kind.REGRESSION, drop.submission.pk, str(drop), drop.path)


def bring_up_to_date(notices: Iterable[Notice]) -> None:
    """Gives each alert of a regression today's words and figures or, if it no longer holds, marks
    it. The stored rows stay as they were sent."""
    alerts = {int(one.about): one for one in notices if one.kind == Notice.Kind.REGRESSION}
    named = Submission.objects.filter(pk__in=alerts).select_related("corpus", "version__system")
    drops = {drop.submission.pk: drop for drop in regressions.standing_around(named)}
    for submission, notice in alerts.items():
        notice.outdated = submission not in drops
        if drop := drops.get(submission):
            notice.text = str(drop)
            notice.path = drop.path


def _finished() -> Q:
    unjudged = Exists(Item.objects.filter(campaign=OuterRef("pk"), open__gt=0))
    in_hand = Exists(Assignment.objects.filter(judge__campaign=OuterRef("pk"), state="leased"))
    return Q(state="closed") | Q(~unjudged, ~in_hand, state="open")


def _finished_campaigns() -> None:
    kind = Notice.Kind.FINISHED_CAMPAIGN
    told = Notice.objects.filter(
        project=OuterRef("corpus__project"), kind=kind, about=Cast(OuterRef("pk"), CharField())
    )
    for campaign in Campaign.objects.filter(_finished(), ~Exists(told)):
        _announce_all_regressions(campaign.corpus)
        simulated = "simulated " if campaign.judges.filter(simulated=True).exists() else ""
        count = f"{judgment_count(campaign):,} {simulated}judgments"
        text = f"{campaign.corpus}: the campaign {campaign} is finished, with {count}."
        announce(
            campaign.corpus.project,
            kind,
            campaign.pk,
            text,
            reverse("campaign", args=[campaign.pk]),
        )

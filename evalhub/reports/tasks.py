"""The job that makes a report."""

from typing import Any

from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from evalhub.accounts.models import Project
from evalhub.corpora.models import Corpus
from evalhub.jobs.runner import Progress, still_there
from evalhub.rankers.models import Ranker
from evalhub.rankers.services import in_use
from evalhub.reports import services
from evalhub.reports.contents import CorpusContents, ranker_health
from evalhub.reports.models import Notice, Report


def make_report(report: Progress, owner: int, scope: list[int], request: str, send: bool) -> None:
    if Report.objects.filter(request=request).exists():
        return
    project = still_there(Project, owner)
    corpora = project.corpora.filter(
        **{"pk__in": scope} if scope else {"submissions__isnull": False}
    )
    last = project.reports.filter(scope=scope).only("state", "created").first()
    fields = _contents(project, list(corpora.distinct()), last, report)
    subject = ", ".join(map(str, corpora)) if scope else project.name
    fields["title"] = f"Report on {subject}, {timezone.now():%Y-%m-%d}"
    html = render_to_string("reports/report.html", fields | {"last": last, "made": timezone.now()})
    for section in fields["sections"]:
        del section["chart"]
    with transaction.atomic():
        made = project.reports.create(request=request, scope=scope, html=html, **fields)
        if send:
            path = reverse("report", args=[made.pk])
            services.announce(project, Notice.Kind.REPORT, request, made.title, path, report=made)


def _contents(
    project: Project, corpora: list[Corpus], last: Report | None, report: Progress
) -> dict[str, Any]:
    summary: list[Any] = []
    sections, state = [], {}
    for done, corpus in enumerate(corpora, 1):
        contents, key = CorpusContents(corpus), str(corpus.pk)
        changes = contents.changes(last.state.get(key) if last else None)
        summary += [(tone, f"{corpus}: {text}") for tone, text in changes]
        sections += [one._replace(title=f"{corpus}: {one.title}") for one in contents.sections()]
        state[key] = contents.state()
        report(done / (len(corpora) + 1))
    if rankers := _rankers(project, corpora):
        sections.append(ranker_health(rankers))
        new = [one for one in rankers if last and one.created > last.created]
        summary += [("", f"The ranker {one} is now in use. {one.verdict}".strip()) for one in new]
    summary.sort(key=lambda line: line[0] != "worse")
    return {
        "summary": summary or [("", "Nothing has changed.")],
        "sections": [section._asdict() for section in sections],
        "state": state,
    }


def _rankers(project: Project, corpora: list[Corpus]) -> list[Ranker]:
    """Those in use that have learnt from, or ranked, one of the corpora."""
    names = {corpus.name for corpus in corpora}
    return [
        ranker
        for ranker in in_use(project)
        if names & {one["corpus"] for one in ranker.trained_on}
        or ranker.rankings.filter(submission__corpus__in=corpora).exists()
    ]

"""The job that makes a report."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from evalhub.accounts.models import Project
from evalhub.corpora.models import Corpus
from evalhub.jobs.runner import Progress, get_or_fail
from evalhub.rankers.models import Ranker
from evalhub.rankers.services import in_use
from evalhub.reports import news, services
from evalhub.reports.contents import CorpusContents, ranker_health
from evalhub.reports.models import Notice, Report


def make_report(report: Progress, owner: int, scope: list[int], request: str, send: bool) -> None:
    if Report.objects.filter(request=request).exists():
        return
    project = get_or_fail(Project, owner)
    if scope:
        corpora = [get_or_fail(Corpus, corpus) for corpus in scope]
    else:
        corpora = list(project.corpora.filter(submissions__isnull=False).distinct())
    contents = [CorpusContents(corpus) for corpus in sorted(corpora, key=str)]
    state = {str(one.corpus.pk): news.state_of(one) for one in contents}
    last = _baseline(project.reports.filter(scope=scope), state, send)
    fields = _contents(project, contents, last, report)
    subject = ", ".join(str(one.corpus) for one in contents) if scope else project.name
    fields["title"] = f"Report on {subject}, {timezone.now():%Y-%m-%d}"
    html = render_to_string("reports/report.html", fields | {"last": last, "made": timezone.now()})
    for section in fields["sections"]:
        del section["chart"]
    with transaction.atomic():
        made = project.reports.create(
            request=request, scope=scope, state=state, sent=send, html=html, **fields
        )
        if send:
            path = reverse("report", args=[made.pk])
            services.announce(project, Notice.Kind.REPORT, request, made.title, path, report=made)


def _baseline(earlier: QuerySet[Report], state: dict[str, Any], send: bool) -> Report | None:
    """Recipients hear of all since the last report that they got. A report that is only looked at
    passes over others of the same state, so that making it twice says the same twice."""
    told = Q(sent=True) if send else Q(sent=True) | ~Q(state=state)
    return earlier.filter(told).only("state", "created").first()


def _contents(
    project: Project, corpora: list[CorpusContents], last: Report | None, report: Progress
) -> dict[str, Any]:
    summary: list[Any] = []
    sections = []
    for done, contents in enumerate(corpora, 1):
        corpus = contents.corpus
        lines = news.news(contents, last.state.get(str(corpus.pk)) if last else None)
        summary += [(tone, f"{corpus}: {text}") for tone, text in lines]
        sections += [one._replace(title=f"{corpus}: {one.title}") for one in contents.sections()]
        report(done / (len(corpora) + 1))
    if rankers := _rankers(project, [contents.corpus for contents in corpora]):
        sections.append(ranker_health(rankers))
        new = [one for one in rankers if last and one.created > last.created]
        summary += [("", f"The ranker {one} is now in use. {one.verdict}".strip()) for one in new]
    summary.sort(key=lambda line: line[0] != "worse")
    return {
        "summary": summary or [("", "Nothing has changed.")],
        "sections": [section._asdict() for section in sections],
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

"""`evalhub report`."""

from argparse import Namespace

from evalhub.calibration import services as calibration
from evalhub.cli.exports import write
from evalhub.cli.file_names import report_format
from evalhub.cli.output import present
from evalhub.cli.work import find_corpus, find_project, running_jobs
from evalhub.reports import files
from evalhub.reports.services import request_report
from evalhub.scores.services import queue_scoring


def report(options: Namespace) -> None:
    kind = report_format(options)
    corpora = [find_corpus(options, name) for name in options.corpora]
    project = find_project(options)
    with running_jobs():
        for corpus in corpora or project.corpora.all():
            queue_scoring(corpus)
    with running_jobs():
        for corpus in corpora or project.corpora.all():
            if calibration.has_stale_study(corpus):
                calibration.refresh(corpus)
    with running_jobs():
        job = request_report(project, corpora, options.send)
    made = project.reports.get(request=job.arguments["request"])
    if options.output or not options.json:
        write(options, files.report_file(made, kind))
    if options.json:
        present(
            options, {"title": made.title, "summary": made.summary, "sections": made.sections}, ""
        )

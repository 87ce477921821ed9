"""A project with a row of every model."""

from django.utils import timezone

from evalhub.accounts import services as accounts
from evalhub.accounts.models import Change, Project, Role
from evalhub.corpora.models import Correction
from evalhub.corpora.references import correct_one
from evalhub.engines import services as engines
from evalhub.exchange.judgments import import_judgments
from evalhub.exchange.scores import import_scores
from evalhub.jobs.models import Job
from evalhub.judging.models import JudgmentImport
from evalhub.judging.setup import services as judging
from evalhub.metrics import services as metrics
from evalhub.reports import services as reports
from evalhub.scores.models import Score
from evalhub.systems.models import Submission
from tests.service.conftest import (
    GOOD,
    SIZE,
    make_corpus,
    ranked,
    run_jobs,
    submit,
)
from tests.support import file_of

SECRET = "s3cret"  # in every name and text of the project


def add_everything(project, cast):
    """Their ids by model. Each row is marked with the secret."""
    Project.objects.filter(pk=project.pk).update(name=SECRET)
    texts = {"source": file_of([SECRET]), "references": [file_of([SECRET])]}
    corpus = make_corpus(project, SECRET, docs=file_of([f"{SECRET}\t{SECRET}"]), **texts)
    glossary = file_of([f"{SECRET}\t{SECRET}"])
    submission = submit(corpus, f"{SECRET}@{SECRET}", [SECRET], note=SECRET, glossary=glossary)
    reference = corpus.references.get()
    correct_one(reference, 1, f"{SECRET}!")  # which also leaves something to score again
    Job.objects.update(state=Job.State.FAILED, reason=SECRET)
    member = accounts.set_role(project, accounts.create_user(SECRET), Role.VIEWER)
    token, _ = accounts.create_token(cast.administrator, SECRET)
    rows = [project, corpus, submission, submission.version, submission.version.system, member]
    rows += [member.user, token, Job.objects.first(), Score.objects.first()]
    judged = make_corpus(project, f"{SECRET} too")  # apart, since what is judged cannot be deleted
    submit(judged, f"{SECRET} too@1", GOOD)
    campaign = judging.create_campaign(judged, SECRET, ["da"], sample=1, judges=[SECRET])
    judging.set_state(campaign, "open")
    rows += [campaign, campaign.judges.get(), reference, Correction.objects.get()]
    table = ["system,segment,judge,criterion,score"]
    table += [f"{SECRET} too,{number},{SECRET},da,{number}" for number in range(1, SIZE + 1)]
    import_judgments(judged, file_of(table, f"{SECRET}.csv"))
    rows += [
        JudgmentImport.objects.get(),
        import_scores(judged, SECRET, file_of(table, "s.csv")).metric,
    ]
    rows += [metrics.add(project, f"{SECRET} bleu", "bleu", corpora=[judged])[0]]
    Submission.objects.update(sets_terms=False)  # which leaves a glossary to choose
    rows += ranked(project, judged, SECRET)
    rows += [
        engines.set_engine(project, SECRET, "k", kind="deepl"),
        project.schedules.create(name=SECRET),
    ]
    rows += [rows[-1].runs.create(finished=timezone.now(), problems=[SECRET])]
    reports.request_report(project, [judged], send=True)
    run_jobs()
    rows += [reports.add_channel(project, SECRET, f"https://{SECRET}.invalid/")[0]]
    rows += [
        project.reports.get(),
        project.notices.get(),
        Change.objects.filter(project=project)[0],
    ]
    return {type(row): row.pk for row in rows}

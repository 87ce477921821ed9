"""Adds a project's metrics, enables and disables them on its corpora, and removes them."""

from collections.abc import Iterator, Mapping, Sequence

from django.db import transaction
from django.db.models import QuerySet

from evalhub.accounts.models import Project
from evalhub.core.changes import record
from evalhub.core.deleting import Deletion, Rows, cascade_from
from evalhub.core.edits import locked
from evalhub.core.validation import check_fields, named
from evalhub.corpora.models import Corpus
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.metrics import catalogue
from evalhub.metrics.models import FITTED, IMPORTED, Choice, PrimaryChoice, ProjectMetric
from evalhub.scores.enabled import enabled_on
from evalhub.scores.fitted import Fitted
from evalhub.scores.models import ImportedMetric, Score
from evalhub.scores.removal import effects_of_losing
from evalhub.scores.services import COSTLY_JOBS, queue_metric
from scoring import InputError, Options
from scoring.metrics.registry import FAMILIES, checked_settings, metric_kinds, set_up


def find(project: Project, name: str) -> ProjectMetric:
    catalogue.store_defaults([project.pk])
    metric: ProjectMetric = named(project.metrics.all(), name.lower())
    return metric


@transaction.atomic
def add(
    project: Project,
    name: str,
    kind: str,
    settings: Mapping[str, object] | None = None,
    corpora: Sequence[Corpus] = (),
) -> tuple[ProjectMetric, list[Job]]:
    """It is enabled on the `corpora` alone. Adding the same again only enables it."""
    kinds = metric_kinds()
    if kind not in kinds:
        raise InputError(f"No metric of the kind {kind!r} is installed: {', '.join(kinds)} are.")
    values = checked_settings(kinds[kind], settings or {})
    set_up(kinds[kind], name, values, Options()).signature("")  # it refuses what cannot work
    metric, is_new = _claim(project, name, kind, values)
    if is_new:
        record("Added", metric, kind)
    elif metric.kind != kind or metric.settings != values:
        raise InputError(
            f"{project} has another metric called {metric}. Choose a new name, or remove that one."
        )
    return metric, enable(metric, corpora)


def add_imported(corpus: Corpus, name: str) -> ProjectMetric:
    """For scores that are being imported. Needs a transaction."""
    metric, _ = _claim(corpus.project, name, IMPORTED, {})
    if not metric.is_imported:
        raise InputError(
            f"{metric} is computed by EvalHub. Import these scores under another name."
        )
    _choose(locked(metric), corpus, enabled=True)
    return metric


def check_fitted_name(project: Project, name: str) -> str:
    name = _checked_name(project, name)
    if project.metrics.filter(name=name).exclude(kind=FITTED).exists():
        raise InputError(f"{project} has another metric called {name}. Choose a new name.")
    return name


def store_fitted(corpora: Sequence[Corpus], name: str, fit: Mapping[str, object]) -> ProjectMetric:
    """It is enabled on the corpora that it was fitted on. Needs a transaction."""
    project = corpora[0].project
    metric, _ = _claim(project, check_fitted_name(project, name), FITTED, {})
    locked(metric).fit = fit
    metric.save(update_fields=["fit"])
    for corpus in corpora:
        _choose(metric, corpus, enabled=True)
    record("Fitted", metric)
    return metric


def _checked_name(project: Project, name: str) -> str:
    name = name.strip().lower()
    check_fields(ProjectMetric, name=name)
    if name in FAMILIES:
        raise InputError(f"{name} stands for metrics computed by EvalHub. Choose another name.")
    catalogue.store_defaults([project.pk])
    return name


def _claim(
    project: Project, name: str, kind: str, settings: Mapping[str, object]
) -> tuple[ProjectMetric, bool]:
    """The metric of that name, and whether it is new."""
    name = _checked_name(project, name)
    return project.metrics.get_or_create(name=name, defaults={"kind": kind, "settings": settings})


@transaction.atomic
def enable(metric: ProjectMetric, corpora: Sequence[Corpus]) -> list[Job]:
    """The jobs score the corpora's versions, as far as they have no current score."""
    locked(metric)
    queued = []
    for corpus in dict.fromkeys(corpora):
        check_project(metric.project, corpus)
        if obstacle := _obstacle_to(metric, corpus):
            raise InputError(obstacle)
        if _choose(metric, corpus, enabled=True):
            record("Enabled", metric, f"on {corpus}")
        queued += queue_metric(corpus, metric.name)
    return queued


@transaction.atomic
def disable(metric: ProjectMetric, corpora: Sequence[Corpus]) -> None:
    """Its scores are hidden and kept, and costly work that is under way stops."""
    locked(metric)
    for corpus in corpora:
        check_project(metric.project, corpus)
        if PrimaryChoice.objects.filter(corpus=corpus, metric=metric).exists():
            raise InputError(
                f"{metric} was chosen as the primary measure of {corpus}. Choose another first."
            )
        if _choose(metric, corpus, enabled=False):
            record("Disabled", metric, f"on {corpus}")
        submissions = list(corpus.submissions.values_list("pk", flat=True))
        for job in _unfinished_jobs(metric).filter(arguments__submission__in=submissions):
            jobs.cancel(job)


def _obstacle_to(metric: ProjectMetric, corpus: Corpus) -> str:
    """Why enabling it would bring no scores, if so. A default one waits for its texts."""
    if metric.is_imported:
        if corpus.imported_metrics.filter(name=metric.name).exists():
            return ""
        return f"{metric} is imported, and {corpus} has none of its scores. Import them."
    if metric.is_fitted:
        lacking = ", ".join(Fitted(metric).lacking(enabled_on(corpus).usable()))
        return f"{metric} is made from metrics that {corpus} lacks: {lacking}." if lacking else ""
    computed = catalogue.create(metric, corpus.options())
    if computed is None:
        return f"{metric} needs the plug-in {metric.kind}, which is not installed."
    if not metric.is_default and (lacking := enabled_on(corpus).lacking_text(computed)):
        return f"{metric} reads a {lacking}, and {corpus} has none."
    return ""


def enabled_corpora(metric: ProjectMetric) -> list[int]:
    """Their ids. For many metrics, prefetch `choices` and `project__corpora`."""
    choices = {choice.corpus_id: choice.enabled for choice in metric.choices.all()}
    return [
        corpus.pk
        for corpus in metric.project.corpora.all()
        if catalogue.is_enabled(metric, choices.get(corpus.pk))
    ]


def check_project(project: Project, corpus: Corpus) -> None:
    if corpus.project_id != project.pk:
        raise InputError(f"{corpus} is not in the project {project}.")


def _choose(metric: ProjectMetric, corpus: Corpus, *, enabled: bool) -> bool:
    """Whether it was otherwise before."""
    before = metric.choices.filter(corpus=corpus).values_list("enabled", flat=True).first()
    if catalogue.is_enabled(metric, before) == enabled:
        return False
    Choice.objects.update_or_create(metric=metric, corpus=corpus, defaults={"enabled": enabled})
    return True


def _unfinished_jobs(metric: ProjectMetric) -> QuerySet[Job]:
    return Job.objects.select_for_update().filter(
        project=metric.project_id,
        kind__in=COSTLY_JOBS.values(),
        state__in=Job.UNFINISHED,
        arguments__metric=metric.pk,
    )


class Removal(Deletion):
    """Of a metric, with its scores on all of the project's corpora."""

    def rows(self, lock: bool) -> Rows:
        going = super().rows(lock) | cascade_from(self._scores(), lock)
        return going | cascade_from(self._imports(), lock)

    def refusal(self, going: Rows) -> str | None:
        if catalogue.is_enabled(self.row, None):
            return f"{self.row} comes with every project. Disable it on a corpus instead."
        return None

    def effects(self, going: Rows) -> Iterator[str]:
        corpora = self.row.project.corpora.filter(pk__in=enabled_corpora(self.row))
        for corpus in corpora:
            yield f"The corpus {corpus} stays, but is no longer scored by {self.row}."
        yield from effects_of_losing(self.row.project_id, self.row.name)

    def delete(self) -> None:
        for job in _unfinished_jobs(self.row):
            jobs.cancel(job)
        self._scores().delete()
        self._imports().delete()
        super().delete()

    def _scores(self) -> QuerySet[Score]:
        in_project = Score.objects.filter(submission__corpus__project=self.row.project_id)
        return in_project.filter(metric=self.row.name)

    def _imports(self) -> QuerySet[ImportedMetric]:
        in_project = ImportedMetric.objects.filter(corpus__project=self.row.project_id)
        return in_project.filter(name=self.row.name)

"""The measure that a corpus's ranks, verdicts, alerts and gates go by, and why it is that one."""

from typing import NamedTuple

from django.conf import settings
from django.db.models import F, Q
from django.utils.module_loading import import_string

from evalhub.core.memo import once_a_read
from evalhub.corpora.models import Corpus
from evalhub.metrics.models import PrimaryChoice
from evalhub.scores.enabled import EnabledMetrics, enabled_on
from evalhub.scores.models import Score
from scoring import Metric
from scoring.metrics.chrf import Chrf
from scoring.metrics.declarations import Cost


class Primary(NamedTuple):
    metric: Metric
    reason: str
    criterion: str = ""
    """If people decide. The `metric` then serves where they have not judged."""

    @property
    def name(self) -> str:
        return self.criterion or self.metric.name


def measure_named(corpus: Corpus, name: str | None) -> Primary:
    """Without a name, the primary one."""
    return Primary(enabled_on(corpus).named(name), "") if name else primary_of(corpus)


@once_a_read
def primary_of(corpus: Corpus) -> Primary:
    enabled = enabled_on(corpus)
    choices = PrimaryChoice.objects.filter(
        Q(corpus=corpus) | Q(corpus=None), project=corpus.project_id
    )
    usable = enabled.usable()
    passed_over: list[str] = []
    for choice in choices.select_related("metric").order_by(F("corpus").asc(nulls_last=True)):
        chooser = "this corpus" if choice.corpus_id else "the project"
        if choice.metric is None:
            metric = _unchosen(enabled, usable).metric
            reason = (
                f"The judges' {choice.criterion} was chosen for {chooser}. "
                f"{metric.label} serves where they have not judged."
            )
            return Primary(metric, " ".join([*passed_over, reason]), choice.criterion)
        name = choice.metric.name
        # A fitted one stays when it loses an input, or its gate would pass by another metric.
        if chosen := usable.get(name) or enabled.fitted.get(name):
            reason = f"{chosen.label} was chosen for {chooser}."
            return Primary(chosen, " ".join([*passed_over, reason]))
        passed_over.append(f"{name} was chosen for {chooser}, but can have no scores here.")
    found = _unchosen(enabled, usable)
    return found._replace(reason=" ".join([*passed_over, found.reason]))


def _unchosen(enabled: EnabledMetrics, usable: dict[str, Metric]) -> Primary:
    remark = ""
    name, criterion = import_string(settings.RECOMMENDED_METRIC)(enabled.corpus)
    if name in usable:
        metric = usable[name]
        if _reaches_every_version(enabled, name):
            return Primary(
                metric, f"Calibration recommends {metric.label}, by the judges' {criterion}."
            )
        remark = f"Calibration recommends {metric.label}, but some versions lack its scores. "
    for name, fitted in enabled.fitted.items():
        is_proven = fitted.fit["assessment"]["is_better"] and not fitted.fit["simulated"]
        if is_proven and name in usable and _reaches_every_version(enabled, name):
            return Primary(
                fitted, f"{remark}{name} is fitted to the judges' {fitted.fit['label']}."
            )
    for metric in usable.values():
        if metric.cost == Cost.MODEL:
            return Primary(metric, f"{remark}{metric.label} is a learned metric.")
    # With no metric at all, pages still open, and have no scores.
    metric = usable.get(Chrf.name) or next(iter(usable.values()), Chrf())
    return Primary(metric, f"{remark}{metric.label} is the default.")


def _reaches_every_version(enabled: EnabledMetrics, name: str) -> bool:
    """Or a version that awaits imported scores would get no verdict, and raise no alert."""
    needed = enabled.fitted[name].model.metrics if name in enabled.fitted else [name]
    imported = [inputs for one, inputs in enabled.imported_inputs.items() if one in needed]
    if not imported:
        return True
    corpus = enabled.corpus
    scores = Score.objects.filter(submission__corpus=corpus, inputs__in=imported)
    return scores.count() == len(imported) * corpus.submissions.count()

"""The steps of a run, each as the calls that queue its jobs."""

from collections.abc import Callable, Iterable
from functools import partial

from evalhub.calibration import services as calibration
from evalhub.corpora.models import Corpus
from evalhub.engines import services as engines
from evalhub.rankers import services as rankers
from evalhub.reports import services as reports
from evalhub.schedules.models import Schedule
from evalhub.scores.services import queue_scoring
from scoring import InputError

Calls = list[Callable[[], object]]


def _corpora(schedule: Schedule) -> Iterable[Corpus]:
    return schedule.corpora.all() or schedule.project.corpora.all()


def _fetch(schedule: Schedule) -> Calls:
    """Only on corpora that are named, since a project may hold training data by the million."""
    pairs = (
        (engine, corpus) for engine in schedule.engines.all() for corpus in schedule.corpora.all()
    )
    return [partial(engines.translate, *pair) for pair in pairs]


def _rescore(schedule: Schedule) -> Calls:
    return [partial(queue_scoring, corpus) for corpus in _corpora(schedule) if schedule.rescore]


def _calibrate(schedule: Schedule) -> Calls:
    judged = [one for one in _corpora(schedule) if schedule.calibrate and one.campaigns.exists()]
    return [partial(calibration.refresh, corpus) for corpus in judged]


def _retrain(schedule: Schedule) -> Calls:
    if not schedule.retrain:
        return []
    return [partial(rankers.retrain, one) for one in rankers.in_use(schedule.project)]


def _report(schedule: Schedule) -> Calls:
    if not schedule.report:
        return []
    corpora = list(schedule.corpora.all())
    return [partial(reports.request_report, schedule.project, corpora, send=True)]


STEPS = (_fetch, _rescore, _calibrate, _retrain, _report)


def calls_of(step: int, schedule: Schedule) -> Calls:
    """With no corpora left it does nothing, and not what it would for the whole project."""
    calls = [] if schedule.has_lost_its_corpora else STEPS[step](schedule)
    if step == 0 and schedule.loss:
        calls.append(partial(_refuse, schedule.loss))
    return calls


def _refuse(reason: str) -> None:
    raise InputError(reason)

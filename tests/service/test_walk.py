"""After each of many random steps, all that is shown as current equals what is worked out from
scratch: by the library from the team's own record, or by the same job with nothing stored."""

import html
import os
import re
from collections import Counter
from contextlib import contextmanager
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from django.db import transaction

import scoring
from evalhub.calibration.tasks import calibrate
from evalhub.corpora.models import Finding
from evalhub.rankers import tasks as ranker_tasks
from evalhub.rankers.models import Evaluation
from evalhub.systems.models import Version
from evalhub_client.figures import figure, signed
from scoring.stats.means import Mean
from tests.service.conftest import DOCS, run_jobs
from tests.service.walk import Walk

STEPS = 30
WALKS = int(os.environ.get("EVALHUB_TEST_WALKS", 3))


@cache
def chrf_by_document(output, references):
    return scoring.score(output, references, "chrf", documents=DOCS, language="en")


def verdict_on(metric, old, new):
    """The change, its size and its p-value, from statistics by document."""
    delta = float(metric.score(new.sum(axis=0)) - metric.score(old.sum(axis=0)))
    p_value = scoring.paired_randomisation(metric, old, new)
    if p_value >= 0.05:
        return "unclear" if delta else "same", delta, p_value
    return "better" if (delta > 0) == metric.higher_is_better else "worse", delta, p_value


class Truth:
    """About one corpus."""

    def __init__(self, corpus, record):
        self.corpus, self.record = corpus, record
        self.histories = {}
        for version in Version.objects.filter(pk__in=record.outputs):
            self.histories.setdefault(version.system_id, []).append(version)
        self.pairs = [pair for history in self.histories.values() for pair in pairwise(history)]

    def chrf(self, old, new):
        references = tuple(map(tuple, self.record.references.values()))
        sides = [chrf_by_document(tuple(self.record.outputs[x.pk]), references) for x in (old, new)]
        return verdict_on(sides[0].metric, *(side.units() for side in sides))

    def errors(self, old, new):
        sums = [np.reshape(self.record.errors[x.pk], (-1, 2)).sum(axis=1) for x in (old, new)]
        units = [np.column_stack([side, np.full(len(side), 2.0)]) for side in sums]
        return verdict_on(Mean(not self.record.lower_is_better), *units)

    def drops(self, standing=False):
        """In words. `standing` leaves out those that the newest version has made up for."""
        for old, new in self.pairs if self.record.references else []:
            change, delta, p_value = self.chrf(old, new)
            latest = self.histories[new.system_id][-1] if standing else new
            if change == "worse" == self.chrf(old, latest)[0]:
                figures = f"chrF {signed(delta)}, p = {figure(p_value, 3)}"
                yield f"{self.corpus}: {new} is worse than {old} ({figures})."

    def judged_means(self):
        latest = {key: score for one in self.record.imports.values() for key, score in one.items()}
        return {
            str(version): np.mean([score for (pk, _), score in latest.items() if pk == version.pk])
            for version in Version.objects.filter(pk__in={pk for pk, _ in latest})
        }


@contextmanager
def with_nothing_stored():
    with transaction.atomic():
        Finding.objects.all().delete()
        yield
        transaction.set_rollback(True)


def check_verdicts(walk, truth, settled, seen):
    board = walk.send("get", f"corpora/{truth.corpus.pk}/leaderboard")["systems"]
    cells = {f"{x['system']}@{x['version']}": x["scores"] for x in board}
    assert cells.keys() == {str(x) for history in truth.histories.values() for x in history}
    for old, new in truth.pairs:
        for name in ("chrf", "errors"):
            if (cell := cells[str(new)].get(name)) and cell["change"]:
                shown = cell["change"], cell["delta"], cell["p_value"]
                assert shown == pytest.approx(getattr(truth, name)(old, new))
                seen[name] += 1
            elif name == "chrf":
                assert not (settled and truth.record.references)


def check_stored_answers(walk, truth, seen):
    """The same pair is asked for each time, so that its stored answer is there to go stale."""
    corpus = f"corpora/{truth.corpus.pk}"
    questions = [(f"{corpus}/judgments", {})]
    questions += [(f"{corpus}/compare", {"old": x, "new": y}) for x, y in truth.pairs[:1]]
    answers = [walk.send("get", path, **query) for path, query in questions]
    with with_nothing_stored():
        assert answers == [walk.send("get", path, **query) for path, query in questions]
    judged = answers[0]["criteria"].get("da", {"systems": []})["systems"]
    means = {f"{x['system']}@{x['version']}": x["mean"] for x in judged}
    assert means == pytest.approx(truth.judged_means())
    seen["means"] += len(means)


def check_estimates(walk, truth, seen):
    path = f"corpora/{truth.corpus.pk}/correlations"
    study = walk.send("get", path)
    if study["stale"]:
        assert study["estimates"] == []
    elif study["correlations"]:
        with with_nothing_stored():
            calibrate(lambda share: None, truth.corpus.pk)
            assert study == walk.send("get", path)
        seen["estimates"] += len(study["estimates"])


def check_evaluations(walk, seen):
    for shown in walk.send("get", "evaluations")["results"]:
        if not shown["stale"]:
            with with_nothing_stored():
                ranker_tasks.evaluate(lambda share: None, shown["ranker"], shown["submission"])
                assert Evaluation.objects.get(pk=shown["id"]).result == shown["result"]
            seen["evaluations"] += 1


def without_objections(verdict):
    return re.sub(r"\), but .*", ").", verdict)


def check_alerts(walk, pages, truths, settled, seen):
    """While scores are missing, the newest version that has one stands in for the newest."""
    possible = {text for truth in truths for text in truth.drops(standing=settled)}
    notices = walk.send("get", "notices", kind="regression")["results"]
    home = " ".join(pages.get("/admin/").text.split())
    on_home = re.findall(r'callout worse"> ?([^<]*? is worse than [^<]*?) <a', home)
    shown = {one["text"] for one in notices if not one["outdated"]} | set(
        map(html.unescape, on_home)
    )
    assert set(map(without_objections, shown)) <= possible
    seen["alerts"] += len(shown)


def check_report(walk, truths, seen):
    walk.send("post", "reports", project=walk.project.pk, send=walk.random.random() < 0.5)
    run_jobs()
    report = walk.project.reports.first()
    told = {
        without_objections(text.removesuffix(" That still stands."))
        for tone, text in report.summary
        if tone == "worse"
    }
    assert {x for truth in truths for x in truth.drops(standing=True)} <= told
    assert told <= {x for truth in truths for x in truth.drops()}
    tables = {one["title"]: one["rows"] for one in report.sections}
    for truth in truths:
        board = walk.send("get", f"corpora/{truth.corpus.pk}/leaderboard", newest=True)["systems"]
        screen = [
            [x["rank"], x["cluster"], f"{x['system']}@{x['version']}"] for x in board if x["scores"]
        ]
        assert [row[:3] for row in tables.get(f"{truth.corpus}: Leaderboard", [])] == screen
    seen["reports"] += 1


def check_every_step(walk, pages, seen):
    for _ in range(STEPS):
        print(walk.step())  # shown if the test fails
        if settled := walk.random.random() < 0.6:
            walk.settle()
        truths = [Truth(corpus, walk.records[corpus.pk]) for corpus in walk.project.corpora.all()]
        for truth in truths:
            check_verdicts(walk, truth, settled, seen)
            check_stored_answers(walk, truth, seen)
            check_estimates(walk, truth, seen)
        check_evaluations(walk, seen)
        check_alerts(walk, pages, truths, settled, seen)
        if settled and walk.random.random() < 0.3:
            check_report(walk, truths, seen)
    assert not walk.project.jobs.filter(state="crashed").exists()


def test_what_is_shown_as_current_is_true_after_every_step(project, api, pages):
    seen = Counter()
    for seed in range(WALKS):
        with transaction.atomic():
            check_every_step(Walk(project, api, seed), pages, seen)
            transaction.set_rollback(True)
    assert set(+seen) == {
        "chrf",
        "errors",
        "means",
        "estimates",
        "evaluations",
        "alerts",
        "reports",
    }

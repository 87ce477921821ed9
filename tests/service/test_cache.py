"""The one cache, and how little a page works out."""

import re
import threading
import time
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from evalhub.comparing import segments, texts
from evalhub.corpora import findings
from evalhub.corpora.findings import CacheKey, cached, cached_many
from evalhub.exchange.scores import import_scores
from evalhub.scores import pairing, significance
from evalhub.scores.results import history, leaderboard
from scoring import InputError
from tests.service.conftest import GOOD, POOR, REFERENCE, SIZE, make_corpus, submit
from tests.support import file_of


def key(name, inputs="same"):
    return CacheKey.of(name, inputs=inputs)


def test_an_answer_is_kept_until_its_inputs_change_and_is_then_replaced(corpus):
    assert cached(corpus, key("q"), lambda: "first") == "first"
    assert cached(corpus, key("q"), lambda: "second") == "first"
    assert cached(corpus, key("q", "changed"), lambda: "third") == "third"
    assert corpus.findings.count() == 1


def test_only_the_missing_answers_are_worked_out(corpus):
    cached(corpus, key("b"), lambda: None)
    found = cached_many(corpus, {x: key(x) for x in "abc"}, lambda xs: [x.upper() for x in xs])
    assert found == {"a": "A", "b": None, "c": "C"}


def test_a_full_cache_drops_its_oldest_entries_and_no_other_corpuss(project, corpus, monkeypatch):
    monkeypatch.setattr(findings, "BYTES_A_CORPUS", 15_000)
    other = make_corpus(project, "dogs")
    cached(other, key("a"), lambda: "kept")
    for name in "abcd":
        cached(corpus, key(name), lambda: "x" * 10_000)
    stored = set(corpus.findings.values_list("question", flat=True))
    assert stored == {key("c").question, key("d").question}
    assert other.findings.count() == 1


def test_old_entries_are_removed(corpus):
    cached(corpus, key("old"), lambda: 1)
    corpus.findings.update(updated=timezone.now() - findings.KEPT_FOR - timedelta(hours=1))
    cached(corpus, key("new"), lambda: 2)
    findings.remove_old()
    assert corpus.findings.get().question == key("new").question


@pytest.mark.django_db(
    transaction=True, available_apps=[one.name for one in apps.get_app_configs()]
)
def test_those_who_ask_together_share_one_computation(corpus):
    computed = []
    answers = []

    def compute():
        computed.append(1)
        time.sleep(0.2)  # so that the others arrive meanwhile
        return "answer"

    def ask():
        answers.append(cached(corpus, key("q"), compute))
        connection.close()

    threads = [threading.Thread(target=ask) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(computed), answers) == (1, ["answer"] * 4)


@pytest.fixture
def five(corpus, monkeypatch):
    """On pages of two rows. Each version is better than the one before, but for the last."""
    monkeypatch.setattr("evalhub.scores.pages.ROWS_A_PAGE", 2)
    for label, right in enumerate([10, 20, 30, 40, 0], 1):
        submit(corpus, f"mt@{label}", REFERENCE[:right] + POOR[right:])
    return corpus


@pytest.fixture
def tested(monkeypatch):
    """The metric of each paired test that is run."""
    names = []
    real = significance.paired_randomisation

    def recorded(metric, *units):
        names.append(metric.name)
        return real(metric, *units)

    monkeypatch.setattr(significance, "paired_randomisation", recorded)
    return names


def versions_on(reply):
    return re.findall(r">mt@(\d)</a>", reply.text)


def test_a_leaderboard_tests_the_metric_and_the_rows_on_view_once(five, pages, tested):
    for _ in range(2):
        assert versions_on(pages.get(f"/admin/corpus/{five.pk}/?metric=bleu")) == ["4", "3"]
    assert tested == ["bleu"] * 3  # the third is for the verdict on the newest


def test_a_leaderboard_tells_of_a_drop_that_is_on_a_later_page(five, pages):
    assert "mt@5 is worse than mt@4" in pages.get(f"/admin/corpus/{five.pk}/").text


def test_a_later_page_keeps_the_ranks_of_the_whole_leaderboard(five, pages):
    rows = pages.get(f"/admin/corpus/{five.pk}/?page=2").context["results"]["systems"]
    assert [(one["version"], one["rank"]) for one in rows] == [("2", 3), ("1", 4)]


def test_a_column_that_is_not_tested_shows_its_change_with_no_verdict(five, pages):
    shown = pages.get(f"/admin/corpus/{five.pk}/").context["results"]["systems"][0]["scores"]
    whole = leaderboard(five)["systems"][0]["scores"]
    assert (shown["bleu"]["delta"], shown["bleu"]["change"]) == (whole["bleu"]["delta"], None)
    assert shown["chrf"] == whole["chrf"]


def test_a_history_lists_the_latest_versions_and_draws_them_all(five, pages, tested):
    reply = pages.get(f"/admin/system/{five.project.systems.get().pk}/")
    assert versions_on(reply) == ["4", "5"]
    assert len(reply.context["chart"]["points"]) == 5
    assert tested == ["chrf"] * 2


def test_the_api_tests_every_score_and_uses_what_a_page_has_tested(five, pages, tested):
    pages.get(f"/admin/corpus/{five.pk}/")
    rows = pages.get(f"/api/v1/corpora/{five.pk}/leaderboard/").json()["systems"]
    cells = [cell for one in rows if one["previous"] for cell in one["scores"].values()]
    assert all(cell["p_value"] and cell["change"] for cell in cells)
    assert len(tested) == len(cells)


def test_one_versions_entry_costs_only_its_own_tests(five, tested):
    system = five.project.systems.get()
    [entry] = history(system, five, submission=five.submissions.all()[2].pk)["systems"]
    assert sorted(tested) == sorted(entry["scores"])
    assert entry == history(system, five)["systems"][2]


def test_a_history_refuses_another_systems_submission(corpus):
    mine = submit(corpus, "mt@1", GOOD)
    other = submit(corpus, "other@1", POOR)
    with pytest.raises(InputError, match="mt has no submission"):
        history(mine.version.system, corpus, submission=other.pk)


def with_gaps(corpus, labels):
    """Each version lacks another segment's score."""
    for label in labels:
        submit(corpus, f"mt@{label}", GOOD)
    rows = [f"mt@{x},{n},{x * n % 7}" for x in labels for n in range(1, SIZE + 1) if n != x]
    import_scores(corpus, "qe", file_of(["system,segment,score", *rows], "scores.csv"))


def test_the_queries_for_scores_with_gaps_do_not_grow_with_versions(corpus):
    def queries(labels):
        with_gaps(corpus, labels)
        with CaptureQueriesContext(connection) as captured:
            leaderboard(corpus, "qe")
        return len(captured)

    assert queries([1, 2]) == queries([3, 4, 5])


def test_scores_with_gaps_are_paired_alike_however_many_are_read_at_a_time(corpus, monkeypatch):
    with_gaps(corpus, [1, 2, 3, 4])
    whole = leaderboard(corpus, "qe")
    corpus.findings.all().delete()
    monkeypatch.setattr(pairing, "ROWS_AT_A_TIME", SIZE)
    assert leaderboard(corpus, "qe") == whole


def test_a_later_page_of_changes_reads_only_its_own_segments(corpus, api, monkeypatch):
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)
    path = f"/api/v1/corpora/{corpus.pk}/changes/?old=mt@1&new=mt@2"
    everything = api.get(f"{path}&page_size={SIZE}").json()["results"]
    monkeypatch.delattr(texts.VersionPair, "texts")
    assert api.get(f"{path}&page_size=10&page=2").json()["results"] == everything[10:20]


def test_a_list_of_changes_follows_an_exclusion(corpus, api):
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)

    def listed():
        corpus.refresh_from_db()
        return segments.matching(texts.pair_named(corpus, "mt@1", "mt@2"), segments.Filter())

    assert 7 in listed()
    api.post(f"/api/v1/corpora/{corpus.pk}/exclusions/", {"exclude": [7]}, "application/json")
    assert 7 not in listed()

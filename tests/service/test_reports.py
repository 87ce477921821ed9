"""Reports, which must tell what is new and equal the screens."""

import io
import re

import openpyxl
import pytest

from evalhub.exchange import imports
from evalhub.exchange.judgments import import_judgments
from evalhub.jobs import services as jobs
from evalhub.reports import files
from evalhub.reports import services as reports
from evalhub.reports.contents import CorpusContents
from evalhub.reports.news import news
from evalhub.scores.results import leaderboard
from tests.service.conftest import (
    GOOD,
    POOR,
    SOURCE,
    make_corpus,
    prefer,
    run_jobs,
    submit,
)
from tests.support import file_of


def report_on(project, *corpora, send=False):
    reports.request_report(project, corpora, send)
    run_jobs()
    return project.reports.first()


def test_a_report_says_what_changed_since_the_last_and_stays_as_it_was_made(project, corpus):
    submit(corpus, "mt@1", GOOD)
    first = report_on(project, corpus, send=True)
    assert report_on(project, corpus, send=True).summary == [["", "Nothing has changed."]]
    submit(corpus, "mt@2", POOR)
    submit(make_corpus(project, "dogs"), "mt@2", POOR)
    third = report_on(project, corpus)
    [(tone, text)] = third.summary
    assert (tone, text[:29]) == ("worse", "cats: mt@2 is worse than mt@1")
    assert [one["title"] for one in third.sections] == ["cats: Leaderboard", "cats: Trend of mt"]
    assert "<svg" in third.html
    assert not re.search(r'src=|href=(?!"data:)|url\(', third.html)
    assert "dogs" in report_on(project).html
    assert project.reports.get(pk=first.pk).html == first.html


def test_names_stay_text_in_every_form_of_a_report(project, corpus):
    submit(corpus, r"=1+<b>|\x_%@1", GOOD)
    report = report_on(project)
    html, xlsx, md, tex = (b"".join(files.report_file(report, kind).chunks) for kind in files.TYPES)
    assert b"=1+&lt;b&gt;" in html
    assert rb"=1+\<b\>\|\\x\_%@1" in md
    assert rb"=1+\textless{}b\textgreater{}\textbar{}\textbackslash{}x\_\%@1" in tex
    _, _, name, bleu, *_ = openpyxl.load_workbook(io.BytesIO(xlsx))["1 Leaderboard"][2]
    assert (name.data_type, bleu.value) == ("s", pytest.approx(report.sections[0]["rows"][0][3]))


def test_a_report_names_the_best_few_of_many_new_systems(corpus):
    for number in range(5):
        submit(corpus, f"mt{number}", GOOD[: 10 * number] + POOR[10 * number :])
    lines = [text for _, text in news(CorpusContents(corpus), None)]
    assert [line[:5] for line in lines[:3]] == ["mt4@1", "mt3@1", "mt2@1"]
    assert lines[3:] == ["Other new versions: 2."]


@pytest.fixture
def regressed(project, corpus):
    """Since the last weekly report."""
    submit(corpus, "mt@1", GOOD)
    report_on(project, send=True)
    submit(corpus, "mt@2", POOR)


def test_a_report_made_twice_says_the_same_twice(project, regressed):
    first, second = report_on(project), report_on(project)
    assert first.summary == second.summary
    assert "mt@2 is worse than mt@1" in second.summary[0][1]


def test_looking_at_a_report_takes_nothing_from_the_one_that_is_sent(project, corpus, regressed):
    submit(corpus, "other@1", GOOD)
    looked_at = report_on(project)
    assert report_on(project, send=True).summary == looked_at.summary
    assert len(looked_at.summary) == 2


def test_a_regression_is_in_every_report_until_it_is_put_right(project, corpus, regressed):
    report_on(project, send=True)
    [(tone, text)] = report_on(project, send=True).summary
    assert (tone, text.endswith("That still stands.")) == ("worse", True)
    submit(corpus, "mt@3", GOOD)
    assert [tone for tone, _ in report_on(project, send=True).summary] == ["better"]


def test_a_verdict_that_comes_after_its_version_was_reported_is_news(project, corpus):
    submit(corpus, "mt@1", POOR)
    imports.submit(corpus, "mt@2", translations=GOOD)
    jobs.finish(reports.request_report(project, send=True), lambda share: None)
    run_jobs()
    assert "mt@2 is better than mt@1" in report_on(project, send=True).summary[0][1]


def test_the_leaderboard_has_the_screens_ties_clusters_and_warnings(project, corpus):
    for name, lines in {"a": GOOD, "b": GOOD, "c": ["", *POOR[1:]], "copy": SOURCE}.items():
        submit(corpus, name, lines)
    section, screen = report_on(project).sections[0], leaderboard(corpus, newest=True)["systems"]
    assert [row[:3] for row in section["rows"]] == [
        [1, 1, "a@1"],
        [1, 1, "b@1"],
        [3, 2, "c@1"],
        [None, None, "copy@1"],
    ]
    warnings = [f"{x['system']}@1: {text}" for x in screen for text in x["warnings"]]
    assert section["remarks"] == warnings
    assert {text.partition("@")[0] for text in warnings} == {"c", "copy"}


def test_a_report_rounds_as_the_screen_does(project, corpus, pages):
    submit(corpus, "mt@1", GOOD)
    table = ["system,segment,judge,criterion,score", "mt,1,a,adequacy,3.005"]
    import_judgments(corpus, file_of(table, "j.csv"))
    report = report_on(project)
    assert ">3.01<" in pages.get(f"/admin/corpus/{corpus.pk}/judgments/").text
    assert ">3.01<" in report.html
    assert b" 3.01 " in b"".join(files.report_file(report, "md").chunks)


def test_a_campaign_that_stands_apart_has_a_table_of_its_own(project, corpus, regressed):
    prefer(corpus, "update", winner="mt@1", loser="mt@2", changed_only=True)
    section = report_on(project).sections[-1]
    assert section["title"] == "cats: Judges on pairwise in update, of only what changed"
    assert section["rows"][1][:3] == [2, "mt@2", 0]

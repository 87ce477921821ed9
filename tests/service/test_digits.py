"""Each metric is shown on its own scale, with its own digits, and with its coverage."""

import re

import pytest

from evalhub.comparing.results import compare
from evalhub.comparing.texts import pair_named
from evalhub.exchange.scores import import_scores
from evalhub.reports import files
from evalhub.reports.services import request_report
from evalhub.scores import services
from evalhub.scores.results import leaderboard
from tests.service.conftest import GOOD, POOR, SIZE, run_jobs, submit
from tests.support import file_of


@pytest.fixture
def show_with(monkeypatch):
    """Gives a metric other digits and another scale, wherever a corpus's metrics are listed."""

    def change(corpus, name, digits, scale):
        def fixed(value):
            return property(lambda _: value, lambda *_: None)

        kind = type(services.metrics_for(corpus)[name])
        monkeypatch.setattr(kind, "digits", fixed(digits))
        monkeypatch.setattr(kind, "scale", fixed(scale))

    return change


def import_quality(corpus, lacking=()):
    """mt@1 has 0.8112 in every segment, and mt@2 has 0.8234 in all that it is not `lacking`."""
    rows = [f"mt@1,{n},0.8112" for n in range(1, SIZE + 1)]
    rows += [f"mt@2,{n},0.8234" for n in range(1, SIZE + 1) if n not in lacking]
    import_scores(corpus, "qe", file_of(["system,segment,score", *rows], "scores.csv"))


@pytest.fixture
def two(corpus):
    submit(corpus, "mt@1", GOOD)
    submit(corpus, "mt@2", POOR)
    return corpus


def test_a_metric_from_0_to_1_keeps_its_digits_on_every_page(two, pages, show_with):
    import_quality(two)
    show_with(two, "qe", 4, (0, 1))
    corpus = f"/admin/corpus/{two.pk}"
    expected = {
        f"{corpus}/": ["<b>0.8234</b>", "0.8234–0.8234", "+0.0122*", "(qe +0.0122, p"],
        f"/admin/system/{two.project.systems.get().pk}/": ["<b>0.8112</b>", ": 0.8234. "],
        f"{corpus}/documents/": [">0.8112<"],
        f"{corpus}/documents/1/": [">0.8234<"],
        f"{corpus}/compare/": ["0.8112 → 0.8234", "0.0122 to 0.0122", "(qe +0.0122, p"],
    }
    for path, figures in expected.items():
        text = pages.get(path, {"metric": "qe"}).text
        assert [one for one in figures if one not in text] == [], path


def test_points_out_of_100_spare_a_digit_in_their_intervals(two, pages):
    text = pages.get(f"/admin/corpus/{two.pk}/").text
    assert re.search(r"<b>\d+\.\d\d</b></a>\s*<small>\d+\.\d–\d+\.\d</small>", text)


def test_home_and_its_alerts_use_the_metrics_digits(two, pages, show_with):
    show_with(two, "chrf", 3, (0, 100))
    changes = re.findall(r"\(chrF -\d+\.(\d+), p", pages.get("/admin/").text)
    assert list(map(len, changes)) == [3, 3]


def test_a_stored_comparison_follows_a_change_of_digits(two, show_with):
    compare(pair_named(two, "mt@1", "mt@2"))
    show_with(two, "chrf", 3, (0, 100))
    assert re.search(r"chrF -\d+\.\d{3}, p", compare(pair_named(two, "mt@1", "mt@2"))["verdict"])


@pytest.mark.parametrize("kind", ["html", "md", "tex"])
def test_a_report_uses_each_metrics_digits(two, show_with, kind):
    import_quality(two)
    show_with(two, "qe", 4, (0, 1))
    request_report(two.project, [two], False)
    run_jobs()
    text = b"".join(files.report_file(two.project.reports.get(), kind).chunks).decode()
    assert "0.8234" in text


def test_coverage_stands_beside_a_score_that_lacks_segments(two, pages):
    import_quality(two, lacking=[1, 2, 3])
    for path in ("", "compare/"):
        assert pages.get(f"/admin/corpus/{two.pk}/{path}").text.count("57 of 60") == 1


def test_coverage_is_of_the_domains_segments_that_are_not_excluded(two):
    import_quality(two, lacking=[1, 2, 3])
    services.change_exclusions(two, exclude=[10, 50])
    run_jobs()

    def coverage(domain):
        cell = leaderboard(two, "qe", domain)["systems"][0]["scores"]["qe"]
        return cell["segments"], cell["out_of"]

    assert list(map(coverage, ["", "news", "chat"])) == [(55, 58), (36, 39), (19, None)]

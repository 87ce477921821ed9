"""Segments that are kept out of scores, and imported scores that lack some."""

import numpy as np
import pytest
import sacrebleu
from scipy.stats import permutation_test

from evalhub.comparing.results import compare
from evalhub.comparing.texts import pair_named
from evalhub.corpora import exclusions
from evalhub.exchange import exports, imports
from evalhub.exchange.scores import import_scores
from evalhub.judging.setup.services import create_campaign
from evalhub.scores.results import leaderboard
from evalhub.scores.services import change_exclusions
from scoring import InputError
from tests.service.conftest import GOOD, POOR, REFERENCE, SIZE, make_corpus, run_jobs, submit
from tests.support import file_of


def exclude(corpus, *numbers, include=()):
    change_exclusions(corpus, numbers, include)
    run_jobs()


def cell(corpus, metric, place=0):
    return leaderboard(corpus, metric)["systems"][place]["scores"][metric]


def scores_file(**by_version):
    rows = [
        f"mt@{version},{number},{value}"
        for version, values in by_version.items()
        for number, value in enumerate(values, 1)
        if not np.isnan(value)
    ]
    return file_of(["system,segment,score", *rows], "scores.csv")


def test_bleu_is_that_of_the_other_segments(corpus):
    submit(corpus, "mt@1", ["junk"] * 3 + GOOD[3:])
    exclude(corpus, 1, 2, 3)
    wanted = sacrebleu.corpus_bleu(GOOD[3:], [REFERENCE[3:]]).score
    assert cell(corpus, "bleu")["score"] == pytest.approx(wanted)
    assert f"Segments that are excluded from scores: 3 of {SIZE}." in leaderboard(corpus)["notes"]


def test_including_a_segment_again_brings_the_earlier_scores_back(corpus):
    submission = submit(corpus, "mt@1", GOOD)
    before = cell(corpus, "chrf")
    exclude(corpus, 1)
    stored = submission.scores.count()
    exclude(corpus, include=[1])
    assert (cell(corpus, "chrf"), submission.scores.count()) == (before, stored)


def test_excluding_twice_changes_nothing(corpus):
    exclude(corpus, 1)
    revision = corpus.revision
    assert change_exclusions(corpus, [1])[0] == (0, 1)
    assert corpus.revision == revision


@pytest.mark.parametrize("excluded_first", [False, True])
def test_an_imported_metric_leaves_them_out_and_takes_them_back(corpus, excluded_first):
    submit(corpus, "mt@1", GOOD)
    if excluded_first:
        exclude(corpus, 1)
    import_scores(corpus, "comet", scores_file(**{"1": [61] + [1] * (SIZE - 1)}))
    exclude(corpus, 1)
    assert (cell(corpus, "comet")["score"], cell(corpus, "comet")["stale"]) == (1, False)
    exclude(corpus, include=[1])
    assert (cell(corpus, "comet")["score"], cell(corpus, "comet")["stale"]) == (2, False)


def test_a_comparison_and_a_new_campaign_pass_over_them(corpus):
    submit(corpus, "mt@1", GOOD)
    submit(corpus, "mt@2", ["", *GOOD[1:]])
    exclude(corpus, 1)
    found = compare(pair_named(corpus, "mt@1", "mt@2"))
    assert (found["changed_segments"], found["checks"]["empty"]["new"]) == (0, 0)
    assert not leaderboard(corpus)["systems"][1]["warnings"]
    drawn = create_campaign(corpus, "c", ["da"], sample=SIZE).items.values_list("number", flat=True)
    assert set(drawn) == set(range(2, SIZE + 1))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("0", "and no 0"), ("1-61", "and no 61"), ("3-1", "numbers and ranges"), ("1-60", "every")],
)
def test_what_cannot_be_excluded_is_refused(corpus, text, cause):
    with pytest.raises(InputError, match=cause):
        exclusions.change(corpus, exclusions.numbers_in(corpus, text))
    assert not corpus.exclusions.exists()


def test_the_same_files_import_again_after_an_exclusion(corpus):
    exclude(corpus, 5)
    assert list(make_corpus(corpus.project).exclusions.values_list("number", flat=True)) == [5]


@pytest.mark.parametrize("kind", ["jsonl", "csv", "xlsx", "tmx"])
def test_an_export_carries_attributes_and_exclusions(project, kind):
    table = ["Source,Reference,Customer,attribute: domain", "Du,You,Acme,web", "Ja,Yes,,=1"]
    first = imports.import_corpus(project, "a", file=file_of(table, "a.csv"), languages="de-en")
    exclude(first.corpus, 2)
    exported = file_of(b"".join(exports.corpus_file(first.corpus, kind).chunks), f"a.{kind}")
    copy = imports.import_corpus(project, "b", file=exported).corpus
    attributes = copy.segments.order_by("number").values_list("attributes", flat=True)
    assert list(attributes) == [{"Customer": "Acme", "domain": "web"}, {"domain": "=1"}]
    assert list(copy.exclusions.values_list("number", flat=True)) == [2]


def test_importing_a_corpus_again_corrects_its_attributes_and_keeps_the_others(project):
    def store(*rows):
        return imports.import_corpus(
            project, "a", file=file_of([*rows], "a.csv"), languages="de-en"
        )

    store("Source,Reference,Customer,Limit", "Du,You,Acme,20")
    again = store("Source,Reference,Customer", "Du,You,Other")
    assert again.changed == ["attributes"]
    assert again.corpus.segments.get().attributes == {"Customer": "Other", "Limit": "20"}
    assert not store("Source,Reference,Customer", "Du,You,Other").changed


def test_the_api_and_the_page_exclude_and_include(corpus, api, pages):
    path = f"/api/v1/corpora/{corpus.pk}/exclusions/"
    assert api.post(path, {"exclude": [1, 2, 3, 9]}, "application/json").status_code == 200
    reply = pages.post(f"/admin/corpus/{corpus.pk}/exclusions/", {"include": "3"}, follow=True)
    assert "Segments 1-2, 9." in reply.text
    assert api.get(path).json()["excluded"] == [1, 2, 9]


def test_a_version_that_lacks_the_hard_segments_is_not_called_better(corpus):
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)
    old = np.where(np.arange(SIZE) < 20, 0.1, 0.8)
    new = np.where(np.arange(SIZE) < 20, np.nan, 0.7)
    import_scores(corpus, "comet", scores_file(**{"1": old, "2": new}))
    first, second = leaderboard(corpus, "comet")["systems"]
    assert (first["version"], second["scores"]["comet"]["change"]) == ("1", "worse")
    assert second["warnings"] == ["Segments that have a comet score: 40."]
    found = compare(pair_named(corpus, "mt@1", "mt@2", "comet"))
    assert [found["metrics"]["comet"][x] for x in ("old", "new")] == pytest.approx([0.8, 0.7])
    assert [part["delta"] for part in found["domains"]] == pytest.approx([-0.1, -0.1])


def test_the_test_on_shared_segments_is_an_independent_librarys(corpus):
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)
    old, new = np.random.default_rng(3).random((2, SIZE)).round(3)
    old[:6], new[22:] = np.nan, np.nan  # which leaves eight documents of two segments
    import_scores(corpus, "comet", scores_file(**{"1": old, "2": new}))
    by_document = (new - old)[6:22].reshape(-1, 2).sum(axis=1)
    wanted = permutation_test([by_document], np.mean, permutation_type="samples").pvalue
    found = compare(pair_named(corpus, "mt@1", "mt@2"))["metrics"]["comet"]
    assert found["p_value"] == pytest.approx(wanted)


def test_versions_that_share_no_scored_segment_are_not_compared(corpus):
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)
    half = np.arange(SIZE) < SIZE / 2
    values = {"1": np.where(half, 1, np.nan), "2": np.where(half, np.nan, 2)}
    import_scores(corpus, "comet", scores_file(**values))
    assert [entry["rank"] for entry in leaderboard(corpus, "comet")["systems"]] == [None, None]
    assert "comet" not in compare(pair_named(corpus, "mt@1", "mt@2", "comet"))["metrics"]

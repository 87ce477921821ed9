"""After a correction, scores and warnings follow from what is stored."""

import random

import numpy as np
import pytest

from evalhub.core.deleting import Deletion
from evalhub.corpora import references
from evalhub.corpora.columns import StoredColumn
from evalhub.corpora.references import ReferenceRemoval, correct_one
from evalhub.corpora.services import configure
from evalhub.jobs import runner
from evalhub.jobs.models import Job
from evalhub.metrics import services as metrics
from evalhub.scores import patching
from evalhub.scores.models import Score
from evalhub.scores.services import change_exclusions, current_scores, lacks_scores, queue_scoring
from evalhub.scores.statistics import segment_statistics, unpack
from evalhub.systems.inspections import Inspection
from scoring import Metric, metric_classes
from scoring.checks import tally
from scoring.metrics.chrf import Chrf
from scoring.stats import units
from tests.service.conftest import GOOD, POOR, REFERENCE, make_corpus, run_jobs, submit
from tests.support import file_of

PATCHED = {"bleu", "chrf", "chrf++", "ter"}
SIZE = 1100  # three blocks of statistics
WORDS = ["cat", "dog", "sat", "ran", "on", "by", "the", "a", "mat", "door", "red", "&amp;", "é"]
GLOSSARY = "source,target\nKatze,cat\n"
LAYOUTS = {
    "no documents": None,
    "documents in domains": [f"d{n // 400}\tdoc{n // 7}" for n in range(SIZE)],
    "scattered documents": [f"d{n % 2}\tdoc{n % 90}" for n in range(SIZE)],
    "few documents": [f"d{n % 3 // 2}\tdoc{n % 3}" for n in range(SIZE)],
}


def run_patches():
    for job in runner.due().filter(kind="patch"):
        runner.run(job.pk)
        job.refresh_from_db()
        assert job.state == Job.State.DONE, job.reason


def current(submission):
    submission.refresh_from_db()
    return {score.metric: score for score in current_scores(submission.corpus, [submission])}


def correct(corpus, number, text):
    return correct_one(corpus.references.first(), number, text)


def sentence(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(3, 9)))


def assert_same_score(patched, afresh):
    assert (patched.signature, patched.notes) == (afresh.signature, afresh.notes)
    np.testing.assert_array_equal(
        segment_statistics(patched, patched.submission.corpus),
        segment_statistics(afresh, afresh.submission.corpus),
    )
    for ours, theirs in zip(patched.totals.all(), afresh.totals.all(), strict=True):
        for field in ("domain", "segments", "resampled", "few_documents"):
            assert getattr(ours, field) == getattr(theirs, field)
        # TER's mean length of three references is a fraction, whose sums round by their order.
        for field in ("value", "low", "high"):
            assert getattr(ours, field) == pytest.approx(getattr(theirs, field), rel=1e-12)
        np.testing.assert_allclose(unpack(ours.units), unpack(theirs.units), rtol=1e-12)


def assert_same_checks(patched, afresh):
    assert (patched.warnings, patched.untranslated) == (afresh.warnings, afresh.untranslated)
    ours, theirs = (Inspection.stored(one, one.corpus).tally for one in (patched, afresh))
    np.testing.assert_equal(vars(ours), vars(theirs))


@pytest.mark.parametrize(
    ("layout", "reference_count"), list(zip(LAYOUTS, [1, 2, 1, 3], strict=True))
)
def test_random_corrections_give_what_scoring_afresh_gives(
    project, monkeypatch, layout, reference_count
):
    monkeypatch.setattr(tally, "RUN_SIZE", 250)
    monkeypatch.setattr(units, "MAX_UNITS", 100)
    rng = random.Random(layout)
    sources = [f"Katze {sentence(rng)}" for _ in range(SIZE)]
    output = [rng.choice([sentence(rng), sentence(rng), source, ""]) for source in sources]
    columns = [
        [sentence(rng) if n % 10 else "" for n in range(SIZE)] for _ in range(reference_count)
    ]
    excluded = [3, 250, 700]
    delicate = [1, 11, *excluded, 247, 249, 251, 253, 500, 501, SIZE]  # gaps, and runs' ends

    def scored_afresh(name, columns):
        docs = LAYOUTS[layout] and file_of(LAYOUTS[layout])
        files = [file_of(column) for column in columns]
        corpus = make_corpus(project, name, source=file_of(sources), references=files, docs=docs)
        change_exclusions(corpus, excluded)
        return submit(corpus, "mt@1", output, glossary=file_of(GLOSSARY, "terms.csv"))

    submission = scored_afresh("corrected", columns)
    stored = list(submission.corpus.references.all())
    undoing = []
    for turn in range(5):
        for _ in range(rng.randint(1, 3)):
            if undoing and rng.random() < 0.3:
                index, number, text = undoing.pop()
            else:
                index = rng.randrange(reference_count)
                number = rng.choice([*delicate, *rng.sample(range(1, SIZE), 10)])
                text = rng.choice([sentence(rng), sentence(rng), sources[number - 1], "", " "])
                undoing.append((index, number, columns[index][number - 1]))
            correct_one(stored[index], number, text)
            columns[index][number - 1] = text
        run_patches()
        Job.objects.filter(state=Job.State.QUEUED).delete()  # so that nothing is scored in full
        patched = current(submission)
        afresh = scored_afresh(f"afresh {turn}", columns)
        expected = current(afresh)
        for name in [*PATCHED, "terms"]:
            assert_same_score(patched[name], expected[name])
        assert_same_checks(submission, afresh)


def test_a_patch_reads_only_what_is_near_the_correction(corpus, monkeypatch):
    monkeypatch.setattr(tally, "RUN_SIZE", 10)
    monkeypatch.setattr("scoring.testset.BATCH_SIZE", 10)
    submit(corpus, "mt@1", GOOD)
    correct(corpus, 35, "a dog")
    read, fetch = set(), StoredColumn.fetch

    def noting(column, positions):
        read.update(positions.tolist())
        return fetch(column, positions)

    monkeypatch.setattr(StoredColumn, "fetch", noting)
    run_patches()
    # BLEU looks at the first references too, to see that they are long enough for it.
    assert 34 in read
    assert read <= {*range(10), *range(26, 40)}


def test_every_version_is_patched_before_any_waits_for_ltv(corpus):
    submissions = [submit(corpus, "mt@1", POOR), submit(corpus, "mt@2", GOOD)]
    correct(corpus, 2, "a dog")
    for job in list(runner.due()[:2]):
        runner.run(job.pk)
    assert [set(current(one)) for one in submissions] == [PATCHED, PATCHED]
    run_jobs()
    assert not lacks_scores(submissions[0].corpus, submissions)


def test_the_earlier_score_stays_as_it_was_and_returns_when_a_correction_is_undone(corpus):
    submission = submit(corpus, "mt@1", GOOD)
    first = current(submission)["chrf"]
    statistics = segment_statistics(first, corpus)
    correct(corpus, 2, "a dog")
    run_jobs()
    assert current(submission)["chrf"].base == first
    correct(corpus, 2, REFERENCE[1])
    assert current(submission)["chrf"] == first
    np.testing.assert_array_equal(segment_statistics(first, corpus), statistics)


def test_patched_scores_go_with_their_submission(corpus):
    submission = submit(corpus, "mt@1", GOOD)
    correct(corpus, 2, "a dog")
    run_jobs()
    assert Deletion(submission).carry_out()["goes"]["scores"] == 14
    assert not Score.objects.exists()


def test_a_patched_score_stores_only_the_blocks_that_differ(project):
    lines = [f"the cat number {n} sat" for n in range(SIZE)]
    corpus = make_corpus(project, source=None, references=[file_of(lines)], docs=None)
    submission = submit(corpus, "mt@1", lines)
    for number in (1, SIZE):
        correct(corpus, number, "a dog")
        run_patches()
    assert sorted(current(submission)["bleu"].blocks.values_list("number", flat=True)) == [0, 2]


@pytest.mark.parametrize(
    "change",
    [
        lambda corpus: change_exclusions(corpus, [5]),
        lambda corpus: references.store(corpus, "B", POOR),
        lambda corpus: configure(corpus, normalise=False),
        lambda corpus: references.store(corpus, "A", POOR),
    ],
    ids=["an exclusion", "a new reference", "a setting", "many corrections"],
)
def test_what_is_more_than_a_few_corrections_is_scored_afresh(corpus, monkeypatch, change):
    monkeypatch.setattr(patching, "MOST_SEGMENTS", 10)
    submission = submit(corpus, "mt@1", GOOD)
    correct(corpus, 1, "a dog")
    change(corpus)
    correct(corpus, 2, "a dog")
    run_patches()
    assert not current(submission)
    run_jobs()
    assert current(submission)["chrf"].base is None


def test_a_correction_during_a_patch_is_not_mixed_into_it(corpus):
    submission = submit(corpus, "mt@1", GOOD)
    correct(corpus, 1, "a dog")
    submission.refresh_from_db()
    assert submission.corpus.revision == 2
    correct(corpus, 2, "a dog")
    scores = submission.scores.count()
    assert not patching.patch(submission)
    assert submission.scores.count() == scores


def test_a_metric_that_fails_in_a_patch_leaves_the_others_patched(corpus, monkeypatch):
    submission = submit(corpus, "mt@1", GOOD)
    correct(corpus, 1, "a dog")
    monkeypatch.setattr(Chrf, "statistics", lambda metric, batch: 1 / 0)
    run_patches()
    assert set(current(submission)) == {"bleu", "ter"}


def test_a_metric_that_counts_in_its_own_way_is_not_patched_unless_it_says_so():
    class Smoothed(Chrf):
        def statistics(self, batch):
            return super().statistics(batch).cumsum(axis=0)

    class Renamed(Chrf):
        name = "renamed"

    assert [one.is_per_segment for one in (Metric, Smoothed, Renamed)] == [False, False, True]


@pytest.mark.parametrize(
    "change",
    [
        lambda corpus: correct(corpus, 1, "a dog"),
        lambda corpus: references.store(corpus, "C", GOOD),
        lambda corpus: ReferenceRemoval(corpus.references.last()).carry_out()["effects"],
    ],
    ids=["corrected", "added", "removed"],
)
def test_scores_follow_a_change_of_references_by_themselves_and_it_says_so(project, change):
    corpus = make_corpus(project, references=[file_of(REFERENCE), file_of(POOR)])
    submission = submit(corpus, "mt@1", GOOD)
    assert "scored again by themselves" in str(change(corpus))
    assert not current(submission)
    run_jobs()
    assert queue_scoring(current(submission)["ltv-f"].submission.corpus) == []


class LengthGap(Metric):
    """It has no score where the reference is a question mark."""

    name = label = "gap"
    is_per_segment = True

    def statistics(self, batch):
        pairs = zip(batch.hypotheses.lines, batch.references[0].lines, strict=True)
        return np.array([[np.nan if b == "?" else abs(len(a) - len(b)), 1] for a, b in pairs])

    def score(self, totals):
        return totals[..., 0] / np.maximum(totals[..., 1], 1)


def scored_by(kind, corpus, monkeypatch):
    monkeypatch.setitem(metric_classes(), kind.name, kind)
    metrics.add(corpus.project, "mine", kind.name, {}, [corpus])
    return submit(corpus, "mt@1", GOOD)


def test_a_plug_in_that_says_so_is_patched_until_it_lacks_a_segment(corpus, monkeypatch):
    submission = scored_by(LengthGap, corpus, monkeypatch)
    correct(corpus, 1, "a dog")
    run_patches()
    assert current(submission)["mine"].base
    for number, text in [(2, "?"), (3, "a dog")]:
        correct(corpus, number, text)
        run_jobs()
        assert current(submission)["mine"].totals.first().segments == len(GOOD) - 1


def test_a_correction_starts_no_paid_metric(corpus, monkeypatch):
    submission = scored_by(type("Paid", (LengthGap,), {"cost": "paid"}), corpus, monkeypatch)
    assert "mine" in current(submission)
    correct(corpus, 1, "a dog")
    run_jobs()
    assert "mine" not in current(submission)

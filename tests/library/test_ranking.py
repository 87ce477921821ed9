from dataclasses import replace

import numpy as np
import pytest
import sacrebleu
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.svm import SVR

from benchmarks import ranking_data
from scoring import InputError, ranking
from scoring.ranking import learners, m5p, measures, storage, thresholds
from scoring.ranking.features import EMPTY, MOSTLY_COPIED


@pytest.fixture(scope="module")
def years(data):
    return {number: ranking_data.year(data, number) for number in (2017, 2018)}


@pytest.fixture(scope="module")
def ranker(years, tmp_path_factory):
    return ranking.train([years[2017].labelled(1)], tmp_path_factory.mktemp("models"))


def held_out(ranker, labelled):
    return ranking.HeldOut(ranker, ranker.measure(labelled.documents), labelled.quality)


def first(year, count, **changes):
    others = {name: lines[:count] for name, lines in year.others.items()}
    return ranking_data.Year(*(x[:count] for x in year[:3]), others)._replace(**changes)


def test_a_ranker_gains_on_another_year_and_quantiles_have_sacrebleus_score(ranker, years):
    year, found = years[2018], held_out(ranker, years[2018].labelled(1))
    assert found.measures()["vbleu_delta"] > 0.55 * found.oracle()["vbleu_delta"]
    assert (found.oracle()["racc"], found.baseline()["vbleu_delta"]) == (1, 0)
    best = np.argsort(-found.predicted)[:75]
    lines = [
        [side[10 * b + n] for b in best for n in range(10)]
        for side in (year.ranked, year.reference)
    ]
    top = sacrebleu.corpus_bleu(lines[0], [lines[1]]).score
    assert found.measures()["top_scores"][0] == pytest.approx(top)


def test_the_pseudo_reference_feature_is_sacrebleus(ranker, years):
    year = first(years[2018], 10)
    table = ranker.measure(year.labelled(1).documents)
    expected = sacrebleu.corpus_bleu(year.ranked, [next(iter(year.others.values()))]).score
    assert table.values[0, table.names.index("BLEU against other systems")] == pytest.approx(
        expected
    )


def test_with_shuffled_labels_the_gain_vanishes(ranker, years):
    found, random, shares = held_out(ranker, years[2018].labelled(1)), np.random.default_rng(0), []
    for _ in range(60):
        shuffled = replace(ranker.sample, labels=random.permutation(ranker.sample.labels))
        predicted = learners.fit("firm ridge", shuffled).predict(found.table.values)
        shares.append(found.measures(predicted)["vbleu_delta"] / found.oracle()["vbleu_delta"])
    assert abs(np.mean(shares)) < 0.1


def test_examples_leak_no_shuffled_label_into_cross_validation(years, tmp_path):
    labelled, found = first(years[2017], 800).labelled(0), []
    for seed in range(5):
        shuffled = labelled.quality.at(np.random.default_rng(seed).permutation(80))
        found += ranking.train([replace(labelled, quality=shuffled)], tmp_path).trials.values()
    assert np.mean(found) < 0.1


@pytest.mark.parametrize("as_training_data", [False, True])
def test_a_document_never_meets_its_own_text_or_reference(years, tmp_path, as_training_data):
    year = first(years[2017], 300)
    outside = [{"source": year.source, "output": year.reference}] * as_training_data
    changed = year._replace(reference=year.ranked[:10] + year.reference[10:])
    tables = [
        ranking.train([one.labelled(1)] * 2, tmp_path, training_data=outside).measure(
            year.labelled(1).documents
        )
        for one in (year, changed)
    ]
    assert (tables[0].values[0] == tables[1].values[0]).all()
    assert (tables[0].values[1:] != tables[1].values[1:]).any()
    assert tables[0].seen.all()
    assert tables[0].values[:, tables[0].names.index("source n-gram coverage")].max() < 20


def test_a_prediction_is_the_same_in_any_batch_and_after_storing(ranker, years):
    whole = ranker.predict(ranker.measure(first(years[2018], 200).labelled(1).documents))
    loaded = storage.load(storage.dump(ranker, str), ranking.LanguageModel)
    alone = loaded.predict(loaded.measure(first(years[2018], 10).labelled(1).documents))
    assert alone[0] == pytest.approx(whole[0], abs=1e-9)


def test_copied_and_partly_empty_documents_rank_last(ranker, years):
    year = first(years[2018], 30)
    year = year._replace(ranked=[*year.source[:10], "", *year.ranked[11:]])
    table = ranker.measure(year.labelled(1).documents)
    assert table.faults.tolist() == [MOSTLY_COPIED, EMPTY, 0]
    assert ranker.predict(table).argmax() == 2


def test_a_document_that_lacks_an_input_is_refused_by_name(ranker, years):
    year = first(years[2018], 30)
    with pytest.raises(InputError, match="BLEU against other systems', and its input is missing"):
        ranker.measure(year.labelled(0).documents)
    gap = year._replace(others={"A": year.ranked[:20] + [""] * 10})
    with pytest.raises(InputError, match="document 2 has no pseudo-reference from A"):
        ranker.measure(gap.labelled(1).documents)


def test_another_kind_of_text_is_flagged_and_the_same_kind_is_not(ranker, years, data):
    news, chat = years[2018], first(ranking_data.year(data, 2022), 1980)
    assert ranker.shifts(ranker.measure(news.labelled(1).documents).values) == []
    short = [at for at, line in enumerate(chat.source) if len(line) < 60][:300]
    chat = ranking_data.Year(
        *([x[at] for at in short] for x in chat[:3]), {"A": [chat.reference[at] for at in short]}
    )
    assert ranker.shifts(ranker.measure(chat.labelled(1).documents).values)


def test_the_promise_holds_as_often_as_it_says(ranker, years):
    found, random = held_out(ranker, years[2018].labelled(1)), np.random.default_rng(0)
    predicted, actual = found.predicted, found.quality.values
    for promise in (ranking.Promise(35), ranking.Promise(38), ranking.Promise(42, 0.25, 0.8)):
        draws = random.integers(len(actual), size=(400, 300))
        lines = [thresholds.for_promise(predicted[x], actual[x], promise) for x in draws]
        risks = [(actual[predicted >= x] < promise.quality).mean() for x in lines if x is not None]
        assert len(risks) > 40
        assert np.greater(risks, promise.risk).sum() <= (1 - promise.confidence) * len(draws)
    assert thresholds.for_promise(predicted[:20], actual[:20], ranking.Promise(0)) is None


def test_delta_avg_of_a_perfect_ranking_is_the_published_one(data):
    effort = np.loadtxt(data / "wmt12-qe/test_set_annotations/target_system.effort")
    assert measures.delta_avg(np.sort(effort)[::-1]) == pytest.approx(0.953, abs=5e-4)


@pytest.mark.parametrize("size", [4, 5, 8, 61, 200])
def test_delta_avg_is_its_definition(size):
    ranked = np.random.default_rng(size).random(size)
    gains = [
        np.mean([ranked[: size // parts * top].mean() for top in range(1, parts)]) - ranked.mean()
        for parts in range(2, size // 2 + 1)
    ]
    assert measures.delta_avg(ranked) == pytest.approx(np.mean(gains))


def test_where_lower_is_better_a_good_ranking_still_gains():
    errors = np.arange(8.0)
    found = measures.measure(errors, ranking.Quality.of(errors, False), np.ones(8))
    assert found["top_scores"] == [0.5, 1.5, 2.5, 3.5]
    assert found["vbleu_delta"] == pytest.approx((3 + 2 * 2 + 3 * 1) / 6)


def sample_of(rows, labels):
    return learners.Sample(rows, labels, np.zeros(len(rows), int), np.arange(len(rows)) % 5)


def test_m5p_finds_two_lines_prunes_the_rest_and_smooths_the_step():
    rows = np.random.default_rng(0).uniform(-1, 1, (600, 3))
    labels = np.where(rows[:, 0] > 0, 20 + 3 * rows[:, 1], -2 * rows[:, 1])
    tree = m5p.fit(rows, labels, smooth=False)
    assert tree.predict(rows) == pytest.approx(labels, abs=1e-4)
    assert [line for line in m5p.describe(tree, "abc") if "×" in line] == [
        "│   -2 × b",
        "│   +3 × b",
    ]
    smoothed, probe = m5p.fit(rows, labels), np.array([[0.01, 0, 0]])
    size, root = (rows[:, 0] > 0).sum(), probe[0] @ tree.leaves[0, :-1] + tree.leaves[0, -1]
    assert smoothed.predict(probe)[0] == pytest.approx((size * 20 + 15 * root) / (size + 15))


def test_stored_arrays_predict_what_scikit_learn_does():
    rows = np.random.default_rng(0).normal(size=(200, 4))
    sample = sample_of(rows, np.sin(rows[:, 0]) + rows[:, 1] ** 2)
    forest = ExtraTreesRegressor(60, min_samples_leaf=10, max_features=0.33, random_state=0)
    [trees] = learners._extra_trees(sample)
    assert trees.predict(rows) == pytest.approx(forest.fit(rows, sample.labels).predict(rows))
    kernel, offset = learners._support_vectors(sample)
    spread, scaled = sample.labels.std(), rows * kernel.scales
    machine = SVR(gamma=1, C=0.3 * spread, epsilon=0.2 * spread).fit(scaled, sample.labels)
    ours = kernel.predict(rows) + offset.predict(rows)
    assert ours == pytest.approx(machine.predict(scaled), abs=0.01)


def test_auto_keeps_its_best_feature_unless_the_others_help():
    random = np.random.default_rng(0)
    rows, noise = random.normal(size=(150, 30)), random.normal(size=150)
    assert (
        learners.choose("auto", sample_of(rows, rows[:, 3] + noise))[0].learner == learners.SINGLE
    )
    assert "ridge" in learners.choose("auto", sample_of(rows, rows.sum(1) + noise))[0].learner

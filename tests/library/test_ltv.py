import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scoring
from tests.support import lines_of


def ltv(hypotheses, references, documents, **options):
    testset = scoring.TestSet(references, scoring.Options(**options), documents=documents)
    return list(scoring.evaluate(testset, [hypotheses], ["ltv"])[0].values())


def test_salient_words_count_for_more():
    reference = ["opec cut oil output", "the team cut costs", *["the rain fell today"] * 8]
    results = ltv(["opec reduced oil output", *reference[1:]], [reference], range(10))
    assert [round(result.document_scores()[0], 3) for result in results] == [44.892, 43.694, 44.285]


def test_too_few_documents_are_noted():
    assert "three or fewer documents" in ltv(["a"] * 3, [["a"] * 3], range(3))[0].notes[0]
    assert ltv(["a"] * 4, [["a"] * 4], range(4))[0].notes == []


def test_tokens_are_runs_of_letters_or_single_unspaced_characters():
    [precision, *_] = ltv(["L'ÉTÉ 2024: 東京"], [["l été 2024 東 京"]], [0])
    assert precision.score == 100


def ngrams(lines):
    rows = [line.split() for line in lines]
    return Counter(
        tuple(r[i : i + n]) for r in rows for n in (1, 2, 3, 4) for i in range(len(r) - n + 1)
    )


def by_the_definition(hypothesis, index, documents):
    """P, R and F of one document, written straight from Babych's formula."""
    bags = [Counter(" ".join(lines).split()) for lines in documents]
    own, everything = bags[index], sum(bags, Counter())
    rest = everything - own

    def weight(word):
        if not own[word]:
            return 1
        contrast = own[word] / own.total() - rest[word] / (rest.total() or 1)
        rarity = sum(word not in bag for bag in bags) / len(bags)
        ratio = contrast * rarity / (everything[word] / everything.total())
        return max(math.log(ratio), 1) if ratio > 0 else 1

    offered, wanted = ngrams(hypothesis), ngrams(documents[index])
    matched, *sides = (
        sum(count * weight(gram[-1]) for gram, count in bag.items())
        for bag in (offered & wanted, offered, wanted)
    )
    return [100 * matched / (side or 1) for side in (*sides, sum(sides) / 2)]


words = st.lists(st.sampled_from("aaabbcdefghijklm"), min_size=1, max_size=7).map(" ".join)
segments = st.tuples(st.integers(0, 9), words | st.just(""), words, words)


@given(st.lists(segments, min_size=1, max_size=25))
def test_scattered_documents_with_two_references_follow_the_definition(rows):
    labels, hypotheses, *references = map(list, zip(*rows, strict=True))
    names = list(dict.fromkeys(labels))

    def grouped(column):
        return [[x for x, label in zip(column, labels, strict=True) if label == n] for n in names]

    results = ltv(hypotheses, references, labels)
    for index, name in enumerate(names):
        options = [
            by_the_definition(grouped(hypotheses)[index], index, grouped(r)) for r in references
        ]
        best = [option for option in options if option[2] >= max(o[2] for o in options) - 1e-9]
        assert [result.document_scores()[name] for result in results] in map(pytest.approx, best)
    for result in results:
        assert result.score == pytest.approx(sum(result.document_scores().values()) / len(names))


def test_batches_do_not_change_any_score(data, monkeypatch):
    folder = data / "mlqe-et-en"
    references = [lines_of(folder / f"ref-{number}.en") for number in (1, 2)]

    def scores():
        testset = scoring.TestSet(references, documents=lines_of(folder / "doc_ids")[1:])
        [results] = scoring.evaluate(
            testset, [lines_of(folder / "mt.en")], scoring.metric_classes()
        )
        return len(testset.batches), [x for r in results.values() for x in r.segment_scores()]

    _, whole = scores()
    monkeypatch.setattr("scoring.testset.BATCH_SIZE", 70)
    batches, in_parts = scores()
    assert batches > 10
    assert in_parts == pytest.approx(whole)

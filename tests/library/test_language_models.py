import gzip

import kenlm
import pytest

from scoring import InputError
from scoring.ranking import LanguageModel, kneser_ney


@pytest.fixture(scope="module")
def commentary(data):
    return (
        gzip.decompress((data / "parallel-de-en/nc20000.en.gz").read_bytes()).decode().split("\n")
    )


@pytest.mark.parametrize(("order", "lmplz"), [(3, 228.642), (5, 222.188)])
def test_perplexity_is_lmplzs(commentary, tmp_path, order, lmplz):
    model = LanguageModel.estimate(commentary[:19000], tmp_path / "model", order)
    assert model.perplexity(commentary[19000:20000]) == pytest.approx(lmplz, rel=1e-5)


def test_counts_and_discounts_are_lmplzs(commentary):
    model = kneser_ney.estimate(commentary[:19000])
    assert list(map(len, model.ends)) == [22473, 190932, 365565, 430694, 436614]
    assert model.discounts[0] == pytest.approx((0.600856, 0.964208, 1.49365), rel=1e-5)


@pytest.mark.parametrize("lines", [["a b", "a c é"], ["a"], ["a a a a a a a", "", "b"]])
def test_a_tiny_text_gives_a_model_whose_probabilities_add_up(tmp_path, lines):
    LanguageModel.estimate(lines, tmp_path / "model")
    model, words = kenlm.Model(str(tmp_path / "model")), {*" ".join(lines).split(), "</s>", "new"}
    for context in ("", "a", "a a", "new a"):
        scores = [list(model.full_scores(f"{context} {word}", eos=False))[-1][0] for word in words]
        assert sum(10**score for score in scores) == pytest.approx(1, abs=1e-4)


def test_no_text_and_a_file_that_is_no_model_are_refused(write, tmp_path):
    with pytest.raises(InputError, match="no text"):
        LanguageModel.estimate(["", " "], tmp_path / "model")
    with pytest.raises(InputError, match='can read: first non-empty line was "hello"'):
        LanguageModel(write("other", "hello\n" * 100))

"""The compiled counting gives sacrebleu's numbers on any text."""

import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.metrics.lib_ter import translation_edit_rate

import scoring
from scoring.text.languages import TOKENISERS
from scoring.text.tokenisers import WHITESPACE, bleu_tokeniser
from tests.support import lines_of

AWKWARD = [
    *"ab19.,-.,  '\"(!\n\t\r\0\x1c\x85\xa0\u2028\u3000\u2014\u0301İΣß我很。あアー😀",
    *[
        "&amp;",
        "&lt;",
        "&quot;",
        "&amp;gt;",
        "<skipped>",
        "-\n",
        "\n-",
        "'s",
        " the ",
        "\U00020000",
    ],
]
awkward = st.lists(st.sampled_from(AWKWARD), max_size=25).map("".join)
lines = awkward | st.text(max_size=30) | st.text("abc ", max_size=40)


@st.composite
def corpora(draw):
    size = draw(st.integers(1, 4))
    column = st.lists(lines, min_size=size, max_size=size)
    first = st.lists(lines.filter(str.strip), min_size=size, max_size=size)
    references = [draw(first), *draw(st.lists(column, max_size=2))]
    return draw(column), draw(st.permutations(references))


def as_sacrebleu_takes_it(hypotheses, references):
    def nfc(text):
        return unicodedata.normalize("NFC", text)

    absent_as_none = [[nfc(x) if x.strip() else None for x in column] for column in references]
    return [nfc(line) for line in hypotheses], absent_as_none


CASES = {
    "bleu": ("bleu", {"language": "en"}, BLEU),
    "bleu-lc": ("bleu", {"language": "en", "lowercase": True}, lambda: BLEU(lowercase=True)),
    "bleu-zh": ("bleu", {"language": "zh"}, lambda: BLEU(tokenize="zh")),
    "bleu-ja": ("bleu", {"language": "ja"}, lambda: BLEU(tokenize="char")),
    "bleu-none": ("bleu", {"tokeniser": "none"}, lambda: BLEU(tokenize="none")),
    "bleu-intl": ("bleu", {"tokeniser": "intl"}, lambda: BLEU(tokenize="intl")),
    "chrf": ("chrf", {}, CHRF),
    "chrf++": ("chrf++", {}, lambda: CHRF(word_order=2)),
    "ter": ("ter", {"language": "en"}, TER),
    "ter-zh": ("ter", {"language": "zh"}, lambda: TER(normalized=True, asian_support=True)),
}


@pytest.mark.parametrize("case", CASES)
@given(corpus=corpora())
def test_statistics_score_and_signature_are_sacrebleus(case, corpus):
    name, options, make_oracle = CASES[case]
    result, oracle = scoring.score(*corpus, name, **options), make_oracle()
    theirs = as_sacrebleu_takes_it(*corpus)
    assert result.statistics.tolist() == oracle._extract_corpus_statistics(*theirs)
    assert result.score == pytest.approx(oracle.corpus_score(*theirs).score, abs=1e-9)
    assert result.signature == f"{oracle.get_signature()}|unicode:nfc"


@pytest.mark.parametrize("name", ["13a", "zh", "char"])
@given(texts=st.lists(awkward | st.text("1a.,- ", max_size=8), max_size=30))
def test_tokens_are_sacrebleus(name, texts):
    oracle = BLEU(tokenize=name).tokenizer
    ours, theirs = bleu_tokeniser(name)(texts), WHITESPACE([oracle(x.rstrip()) for x in texts])
    assert ours.offsets.tolist() == theirs.offsets.tolist()
    assert ours.ids.tolist() == theirs.ids.tolist()


@given(corpus=corpora())
def test_a_segments_bleu_uses_the_effective_order(corpus):
    hypotheses, references = as_sacrebleu_takes_it(*corpus)
    oracle = BLEU(effective_order=True)
    rows = zip(hypotheses, *references, strict=True)
    expected = [oracle.sentence_score(line, list(filter(None, refs))).score for line, *refs in rows]
    ours = scoring.score(*corpus, "bleu", language="en").segment_scores()
    assert ours.tolist() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("sizes", "vocabulary"),
    [((12, 12), 4), ((30, 25), 3), ((45, 70), 40), ((90, 30), 60), ((2, 170), 5), ((130, 1), 3)],
)
def test_ter_agrees_where_its_band_and_candidate_limits_bite(sizes, vocabulary):
    draw = random.Random(sizes[0])
    for _ in range(8):
        hyp, ref = ([str(draw.randrange(vocabulary)) for _ in range(size)] for size in sizes)
        result = scoring.score([" ".join(hyp)], [[" ".join(ref)]], "ter")
        assert tuple(result.statistics[0]) == translation_edit_rate(hyp, ref)


def test_ter_agrees_on_real_japanese_paragraphs(data):
    hypotheses = lines_of(data / "wmt24/en-ja/system-outputs/IKUN-C.txt")[1:16]
    references = [lines_of(data / "wmt24/en-ja/references/en-ja.refA.txt")[1:16]]
    expected = TER(normalized=True, asian_support=True).corpus_score(hypotheses, references).score
    ours = scoring.score(hypotheses, references, "ter", language="ja").score
    assert ours == pytest.approx(expected, abs=1e-9)


def test_every_sacrebleu_tokeniser_can_be_named():
    assert set(TOKENISERS) == set(BLEU.TOKENIZERS)

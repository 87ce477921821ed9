"""What a judge's browser may send, and what the judge is told when it is wrong."""

import pytest

from evalhub.judging.models import Assignment
from tests.service.judges import start

WHOLE = "A score is a whole number from 0 to 100."
OUTSIDE = "An error must lie inside the translation."
UNLABELLED = "Give each error its kind and severity."


def marking(**span):
    return {"scores": [50], "spans": [{"severity": "minor", **span}]}


REFUSALS = {
    "da": [
        ({}, "Give each translation a score."),
        ({"scores": [1, 2]}, "Give each translation a score."),
        ({"scores": ["50"]}, WHOLE),
        ({"scores": [None]}, WHOLE),
        ({"scores": [101]}, WHOLE),
        ({"scores": [50], "comment": 7}, "A comment is text of 5,000 characters at most."),
        ({"scores": [50], "comment": "x" * 5001}, "A comment is text of 5,000 characters at most."),
        ({"skip": True, "comment": " \0"}, "Please say why you are skipping this one."),
        ({"scores": [50], "sequence": "first"}, "That item was not given to you."),
    ],
    "pairwise": [({"choice": "both"}, "Choose the first, the second or a tie.")],
    "esa": [
        (marking(start=0), OUTSIDE),
        (marking(start=2, end=2), OUTSIDE),
        (marking(start=0, end=9999), OUTSIDE),
        (marking(severity="awful"), UNLABELLED),
        (marking(category="Style"), UNLABELLED),
    ],
    "mqm": [
        (marking(), UNLABELLED),
        ({"spans": ["minor"]}, "Errors are a list of 200 at most."),
    ],
}


@pytest.mark.parametrize("criterion", REFUSALS)
def test_a_refusal_is_one_plain_sentence(corpus, criterion):
    _, judge = start(corpus, [criterion], sample=3)
    for answer, sentence in REFUSALS[criterion]:
        reply = judge.answer(**answer)
        assert (reply.status_code, reply.json()) == (400, {"detail": sentence}), answer


def test_an_answer_is_not_lost_for_a_bad_time_or_a_character_that_cannot_be_stored(corpus):
    _, judge = start(corpus, ["da"], sample=3)
    judge.answer(scores=[50], seconds=-1, comment=" odd\0 \ud83d")
    stored = Assignment.objects.get(state="done")
    assert (stored.scores, stored.seconds, stored.comment) == ([50], None, "odd ?")


def test_a_skip_needs_no_finished_rating(corpus):
    _, judge = start(corpus, ["esa"], sample=3)
    judge.answer(skip=True, comment="cannot read it", scores=[None], spans=[{"start": 1}])
    assert Assignment.objects.get(state="skipped").spans == []

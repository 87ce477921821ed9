"""What is stored, and what is not, when an engine replies oddly."""

import pytest

from evalhub.corpora.models import Corpus
from evalhub.engines import services
from evalhub.engines.models import Fetch
from evalhub.engines.replies import translation_in
from evalhub.jobs import runner
from evalhub.jobs import services as jobs
from tests.servers import chat_reply, chat_text, in_capitals
from tests.service.engines.support import KEY, deepl, finished, output, spanish, translate

CAPITALS = [f"FRASE {n}" for n in range(1, 121)]
APOLOGY = "Sorry, the service is not available."
FILTERED = 400, {"error": {"code": "content_filter", "message": "The response was filtered"}}


def except_for(numbers, reply):
    odd = {f"frase {n}" for n in numbers}
    return lambda request: reply if chat_text(request) in odd else in_capitals(request)


def sent(mock):
    return [chat_text(request) for request in mock.requests]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (chat_reply(" "), "the reply was blank"),
        (chat_reply(None), "the reply was blank"),
        (chat_reply(APOLOGY), APOLOGY),
        (chat_reply("Error"), "different texts: 'Error'"),
        (chat_reply(f"Bad key {KEY}"), "quoted the engine's key"),
        (chat_reply("FRA", "error"), "broke off"),
        (FILTERED, "content filter"),
        ((200, {"error": {"code": 401, "message": f"No such key {KEY}"}}), "No such key [key]"),
    ],
)
def test_a_broken_engine_makes_no_version_and_is_stopped_early(mock, model, phrases, reply, reason):
    mock.answer = lambda request: reply
    job = translate(model, phrases)
    assert (job.state, model.system.versions.count()) == ("failed", 0)
    assert reason in job.reason
    assert KEY not in job.reason
    assert len(set(sent(mock))) < 40


@pytest.mark.parametrize("reply", ["", "\u200b", APOLOGY])
@pytest.mark.parametrize("accept_faults", [False, True])
def test_a_few_segments_that_all_fail_make_no_version_unless_text_is_accepted(
    project, mock, model, reply, accept_faults
):
    mock.answer = lambda request: chat_reply(reply)
    corpus = spanish(project)
    translate(model, corpus, accept_faults=accept_faults)
    assert corpus.submissions.exists() == (accept_faults and reply == APOLOGY)


@pytest.mark.parametrize("reply", ["", APOLOGY])
def test_a_later_run_asks_again_for_bad_replies_and_not_for_good_ones(mock, model, phrases, reply):
    mock.answer = except_for(range(50, 121), chat_reply(reply))
    assert translate(model, phrases).state == "failed"
    mock.answer = in_capitals
    mock.requests.clear()
    translate(model, phrases)
    assert output(phrases) == CAPITALS
    assert "frase 1" not in sent(mock)


def test_texts_that_rightly_share_a_translation_are_stored(project, mock, model):
    thanks = ["Gracias", "gracias.", "¡Gracias!", "GRACIAS", "Gracias...", "Muchas gracias"]
    mock.answer = lambda r: chat_reply("Thanks.") if chat_text(r) in thanks else in_capitals(r)
    assert translate(model, spanish(project, lines=[*thanks, "sí", "no"])).state == "done"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (FILTERED, "content filter"),
        (chat_reply("FRA", "content_filter"), "content filter"),
        (chat_reply("FRA", "length"), "ran out of tokens"),
        (chat_reply("<think>Spanish, so"), "did not finish its reasoning"),
        (chat_reply([{"type": "refusal", "refusal": "No."}]), "refused it"),
        ((400, {"error": {"message": "Beyond the context"}}), "Beyond the context"),
    ],
)
def test_one_segment_that_the_engine_will_not_translate_is_left_empty_and_named(
    mock, model, phrases, reply, reason
):
    mock.answer = except_for([7], reply)
    job = translate(model, phrases)
    assert output(phrases) == [*CAPITALS[:6], "", *CAPITALS[7:]]
    assert "No translation for 1 of 120 (segment 7: " in job.reason
    assert reason in job.reason


@pytest.mark.parametrize(("gaps", "state"), [(6, "done"), (7, "failed")])
def test_no_more_than_a_twentieth_may_be_missing(mock, model, phrases, gaps, state):
    mock.answer = except_for(range(1, gaps + 1), FILTERED)
    assert translate(model, phrases).state == state


def test_a_bad_request_that_every_text_gets_is_no_gap(mock, model, phrases):
    out_of_credit = 400, {"error": {"message": "Your credit is too low"}}
    mock.answer = lambda request: (
        out_of_credit if len(mock.requests) > 118 else in_capitals(request)
    )
    assert "credit is too low" in translate(model, phrases).reason
    assert not phrases.submissions.exists()


def test_the_one_text_of_a_batch_that_is_refused_is_found(project, mock, phrases):
    mock.answer = lambda r: (400, {"message": "No"}) if "frase 7" in r.json["text"] else deepl(r)
    translate(services.set_engine(project, "mt", KEY, kind="deepl", url=mock.url), phrases)
    assert output(phrases) == [*CAPITALS[:6], "", *CAPITALS[7:]]


def test_a_segment_that_always_breaks_off_is_named_and_skipped_only_on_request(
    mock, model, phrases
):
    mock.answer = except_for([7], chat_reply("FRA", "error"))
    assert "at segment 7" in translate(model, phrases).reason
    assert not phrases.submissions.exists()
    translate(model, phrases, accept_faults=True)
    assert output(phrases) == [*CAPITALS[:6], "", *CAPITALS[7:]]


def test_accepting_faults_does_not_turn_an_outage_into_gaps(mock, model, phrases):
    mock.answer = lambda request: (503, {}) if len(mock.requests) > 100 else in_capitals(request)
    assert translate(model, phrases, accept_faults=True).state == "failed"


@pytest.mark.parametrize(
    "reply",
    [
        chat_reply("HO", "error"),
        (200, {"error": {"message": "Overloaded"}}),
        (200, {"choices": [{"message": {"content": "HO"}, "error": {"code": 502}}]}),
    ],
)
def test_a_passing_error_inside_a_200_is_tried_again(project, mock, model, reply):
    mock.answer = lambda request: in_capitals(request) if mock.requests[1:] else reply
    translate(model, corpus := spanish(project, lines=["hola"]))
    assert output(corpus) == ["HOLA"]


@pytest.mark.parametrize(
    "content",
    [
        "<think>It is Spanish.\nSo:</think>\n\nHello",
        "It is Spanish.</think> Hello",
        "[THINK]Spanish[/THINK]Hello",
        "Hello<think>Done.</think>",
        [
            {"type": "thinking", "thinking": [{"type": "text", "text": "Spanish"}]},
            {"type": "text", "text": "Hel"},
            {"type": "text", "text": "lo"},
        ],
    ],
)
def test_only_the_translation_is_stored_and_no_reasoning(project, mock, model, content):
    mock.answer = lambda request: chat_reply(content)
    translate(model, corpus := spanish(project, lines=["hola"]))
    assert output(corpus) == ["Hello"]


@pytest.mark.parametrize("reasoning", ["", "<think>It has tags.</think>"])
def test_tags_that_the_source_has_stay_in_its_translation(reasoning):
    found = translation_in(f"{reasoning}<think>Yes</think> or no", "<think>Sí</think> o no", "")
    assert found == "<think>Yes</think> or no"


@pytest.mark.parametrize(
    "path", ["/openai/deployments/d", "/openai/deployments/d/chat/completions"]
)
def test_an_azure_address_keeps_its_query_and_gets_its_own_header(project, mock, path):
    url = f"{mock.url}{path}?api-version=2024-10-21"
    engine = services.set_engine(project, "mt", KEY, kind="openai", url=url, model="m")
    translate(engine, spanish(project, lines=["hola"]))
    [request] = mock.requests
    assert request.path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == KEY


@pytest.fixture
def half_done(mock, model, phrases):
    """A failed run has kept the first segments, and the engine has changed since."""
    mock.answer = except_for(range(60, 121), (401, {}))
    translate(model, phrases)
    mock.answer = lambda request: chat_reply(chat_text(request).title())


def test_starting_afresh_reuses_nothing(api, model, phrases, half_done):
    api.post(f"/api/v1/engines/{model.pk}/translate/", {"corpus": phrases.pk, "afresh": True})
    finished(phrases.project.jobs.first())
    assert output(phrases) == [text.title() for text in CAPITALS]


def test_trying_a_fresh_start_again_goes_on_from_where_it_was(mock, model, phrases, half_done):
    mock.answer = except_for(range(100, 121), (401, {}))
    failed = translate(model, phrases, afresh=True)
    mock.answer = in_capitals
    mock.requests.clear()
    assert finished(jobs.retry(failed)).state == "done"
    assert "frase 1" not in sent(mock)


def test_replies_in_other_languages_are_not_reused(model, phrases, half_done):
    Corpus.objects.update(target_language="fr")
    translate(model, phrases)
    assert output(phrases)[0] == "Frase 1"


def test_a_run_in_other_languages_leaves_an_unfinished_one_alone(corpus, model, phrases, half_done):
    translate(model, corpus)
    assert Fetch.objects.get().corpus == phrases


def test_a_run_stores_nothing_if_the_languages_changed_meanwhile(model, phrases):
    def correct_languages(share):
        if share:
            Corpus.objects.update(target_language="fr")

    job = services.translate(model, phrases)
    runner.run(job.pk, correct_languages)
    assert "changed during the run" in finished(job).reason
    assert not phrases.submissions.exists()

import json
import shutil
import subprocess
import sys
import time
from datetime import date

import psutil
import pytest

from evalhub.engines import services
from evalhub.engines.models import Engine, Fetch
from evalhub.outbound import http
from evalhub.rankers import services as rankers
from evalhub.rankers.recipes import Recipe
from scoring import InputError
from tests.servers import free_port
from tests.service.conftest import SOURCE, make_corpus, run_jobs, submit
from tests.service.engines.support import KEY, SPANISH, deepl, output, spanish, texts_in, translate
from tests.support import DEMO, eventually, file_of, lines_of, need

ENGLISH = ["The house", "Red", "", "Press <b>Intro</b> & [x] ^to$ /b", "The house"]


@pytest.fixture
def apertium(configure):
    need(shutil.which("apertium"), "Apertium is not installed")
    configure('[commands.apertium]\nes-en = "apertium -u spa-eng"\nen-es = "apertium -u eng-spa"')


def test_real_apertium_keeps_segments_apart_and_the_same_output_is_no_version(project, apertium):
    engine, corpus = (
        services.set_engine(project, "mt", kind="command", command="apertium"),
        spanish(project),
    )
    assert translate(engine, corpus).reason == f"Stored mt@{date.today()}."
    assert output(corpus) == ENGLISH
    assert "is the same as" in translate(engine, corpus).reason
    translate(engine, spanish(project, "another"))
    assert engine.system.versions.count() == 1


def test_real_apy_gives_what_the_command_does(project, apertium, configure, tmp_path):
    port = free_port()
    on_loopback = (
        "import tornado.tcpserver as t; bind = t.TCPServer.bind;"
        "t.TCPServer.bind = lambda self, port: bind(self, port, '127.0.0.1');"
        "from apertium_apy import apy; apy.main()"
    )
    configure(f'private_addresses = ["localhost:{port}"]')
    command = [sys.executable, "-c", on_loopback, "-p", str(port), "/usr/share/apertium/modes"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as server:
        try:
            engine = services.set_engine(project, "mt", kind="apy", url=f"http://localhost:{port}")
            listening = eventually(psutil.Process(server.pid).net_connections)
            assert {one.laddr.ip for one in listening} == {"127.0.0.1"}
            assert translate(engine, corpus := spanish(project)).state == "done"
            assert output(corpus) == ENGLISH
            american, british = (
                make_corpus(project, tag, **texts_in(f"es:{tag}", ["el color"]))
                for tag in ("en-US", "en-GB")
            )
            translate(engine, american)
            translate(engine, british)
            assert (output(american), output(british)) == (["The color"], ["The colour"])
            assert "That pair is not installed" in translate(engine, make_corpus(project)).reason
        finally:
            server.kill()


def test_engines_supply_what_a_ranker_lacks(project, apertium):
    engine = services.set_engine(project, "peer", kind="command", command="apertium")
    known = spanish(
        project, "known", lines_of(DEMO / "source.es"), [file_of(lines_of(DEMO / "reference.en"))]
    )
    services.translate(engine, known)
    services.translate(engine, known, submit(known, "mt@1", lines_of(DEMO / "FLAN-T5-1.en")))
    run_jobs()
    rankers.train(project, "r", Recipe(["known:mt"], pseudo_references=["peer"]))
    run_jobs()
    ranker, new = project.rankers.get(), submit(spanish(project), "mt@1", ENGLISH)
    assert {"pseudo-reference", "back-translation"} < set(ranker.summary["families"])
    assert len(services.supply(ranker, new)) == 2
    run_jobs()
    assert services.supply(ranker, new) == []
    rankers.rank(ranker, new)
    run_jobs()
    assert ranker.rankings.get().complete


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("print('one line')", "was given 5 lines, and wrote 1"),
        ("raise SystemExit('no model')", "status 1: no model"),
        ("import time; time.sleep(9)", "more than 0.5 seconds"),
        ("import os; raise SystemExit(str(os.getenv('EVALHUB_HOME')))", "status 1: None"),
    ],
)
def test_a_broken_command_fails_with_its_cause_and_sees_no_secret(project, configure, code, reason):
    configure(f"[commands.x]\nseconds = 0.5\nes-en = '''{sys.executable} -S -c \"{code}\"'''")
    engine, corpus = (
        services.set_engine(project, "mt", kind="command", command="x"),
        spanish(project),
    )
    assert reason in translate(engine, corpus).reason
    assert not corpus.submissions.exists()


def test_deepl_gets_batches_within_its_limits_and_no_text_twice_after_a_failure(project, mock):
    lines = [f"Satz {n % 180} " + "ü" * (3000 * (n < 30)) for n in range(200)]
    corpus = make_corpus(project, source=file_of(lines), references=[], docs=None)
    engine, paid = services.set_engine(project, "mt", KEY, kind="deepl", url=mock.url), []

    def until_the_quota(request):
        if len(mock.requests) > 3 and not raised:
            return 456, {"message": "Quota exceeded"}
        paid.extend(request.json["text"])
        return deepl(request)

    mock.answer, raised = until_the_quota, False
    assert "quota" in translate(engine, corpus).reason
    assert (corpus.submissions.count(), bool(paid)) == (0, True)
    raised = True
    assert translate(engine, corpus).state == "done"
    assert sorted(paid) == sorted(set(lines))
    assert output(corpus) == [line.upper() for line in lines]
    assert all(len(r.json["text"]) <= 50 and len(r.body) <= 128 * 1024 for r in mock.requests)
    first = mock.requests[0]
    assert (first.path, first.headers["Authorization"]) == (
        "/v2/translate",
        f"DeepL-Auth-Key {KEY}",
    )
    assert (first.json["source_lang"], first.json["target_lang"]) == ("DE", "EN-US")
    assert not Fetch.objects.exists()


def test_libretranslate_finds_the_batch_limit_and_waits_as_long_as_it_is_told(
    project, corpus, mock
):
    def answer(request):
        if len(request.json["q"]) > 10:
            return 400, {"error": "Invalid request: request (25) exceeds text limit (10)"}
        if len(mock.requests) == 4:
            return 429, {"error": "Slowdown"}, {"Retry-After": "0.4"}
        return 200, {"translatedText": [text.upper() for text in request.json["q"]]}

    mock.answer, start = answer, time.monotonic()
    translate(services.set_engine(project, "mt", KEY, kind="libretranslate", url=mock.url), corpus)
    assert output(corpus) == [line.upper() for line in SOURCE]
    assert time.monotonic() - start > 0.4
    assert (
        mock.requests[-1].json.items() >= {"source": "de", "format": "text", "api_key": KEY}.items()
    )


def test_an_openai_endpoint_is_paced_retried_and_asked_without_a_temperature_it_refuses(
    project, mock
):
    def answer(request):
        if "temperature" in request.json:
            return 400, {"error": {"message": "Unsupported value: 'temperature'"}}
        text = request.json["messages"][1]["content"]
        choice = {"message": {"content": f" {text.upper()}\n"}, "finish_reason": "stop"}
        return (503, {}) if len(mock.requests) == 4 else (200, {"choices": [choice]})

    mock.answer, start, corpus = answer, time.monotonic(), spanish(project)
    settings = {
        "kind": "openai",
        "url": f"{mock.url}/v1/",
        "model": "m",
        "requests_per_minute": 600,
    }
    translate(services.set_engine(project, "mt", KEY, **settings), corpus)
    assert output(corpus) == [line.upper() for line in SPANISH]
    assert time.monotonic() - start > 0.1 * (len(mock.requests) - 1)
    assert mock.requests[0].path == "/v1/chat/completions"
    assert "from Spanish into English" in mock.requests[0].json["messages"][0]["content"]


@pytest.mark.parametrize(
    ("reply", "reason", "requests"),
    [
        ((401, {"error": f"Incorrect API key: {KEY}"}), "Incorrect API key: [key]", 1),
        ((429, {"error": {"code": "insufficient_quota"}}), "quota is used up", 1),
        ((500, {}), "tried 6 times", 6),
        ((200, {"choices": []}), "not one translation for each text", 1),
        ((200, {"choices": [{"finish_reason": "length"}]}), "ran out of tokens", 1),
        ((200, {"choices": [{"message": {"content": "a\0"}}]}), "holds a NUL", 1),
        ((307, {}, {"Location": "/elsewhere"}), "answered 307", 1),
    ],
)
def test_a_bad_reply_fails_the_run_with_its_cause(project, mock, reply, reason, requests):
    mock.answer = lambda request: reply
    engine = services.set_engine(project, "mt", KEY, kind="openai", url=mock.url, model="m")
    job = translate(engine, spanish(project, lines=["hola"]))
    assert (job.state, len(mock.requests)) == ("failed", requests)
    assert reason in job.reason


def test_commands_and_private_addresses_need_the_servers_consent(
    project, corpus, mock, api, configure
):
    engine = services.set_engine(project, "mt", KEY, kind="deepl", url=mock.url)
    configure("")
    assert "is a private address" in translate(engine, corpus).reason
    for settings in ({"kind": "apy", "url": mock.url}, {"kind": "command", "command": "cat"}):
        reply = api.post("/api/v1/engines/", {"project": project.pk, "system": "new", **settings})
        assert (reply.status_code, "server" in reply.json()["detail"]) == (400, True)
    with pytest.raises(InputError, match="private address"):  # a name that only a lookup unmasks
        http.post(mock.url.replace("127.0.0.1", "127.1"), 1, json={})
    assert mock.requests == []


def test_which_addresses_count_as_public():
    private = "10.0.0.1 100.64.0.1 169.254.1.1 0.0.0.0 ::1 fd00::1"
    private += " ::ffff:10.0.0.1 64:ff9b::a00:1 224.0.0.1"
    assert not any(map(http.is_public, private.split()))
    assert all(map(http.is_public, ["93.184.216.34", "2606:2800:220:1::1"]))


def test_a_key_is_encrypted_never_shown_and_does_not_follow_a_new_address(
    project, mock, api, pages
):
    body = {
        "project": project.pk,
        "system": "mt",
        "kind": "libretranslate",
        "url": mock.url,
        "key": KEY,
    }
    made = api.post("/api/v1/engines/", body).json()
    path, shown = (
        f"/api/v1/engines/{made['id']}/",
        pages.get(f"/admin/engine/{made['id']}/settings/").text,
    )
    assert KEY not in json.dumps(
        [made, shown, api.get("/api/v1/changes/").json(), Engine.objects.get().sealed_key]
    )
    assert api.patch(path, {"model": "x"}, "application/json").json()["has_key"]
    assert not api.patch(path, {"url": f"{mock.url}/other"}, "application/json").json()["has_key"]

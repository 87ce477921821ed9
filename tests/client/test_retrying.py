"""What the client does when a server, or the way to it, fails."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from evalhub_client import Client, ServerFault, Unreachable
from evalhub_client.bodies import Upload

HANG_UP = None


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("evalhub_client.http.PAUSES", (0, 0))


@contextmanager
def answering(*replies):
    """The client's API on a server that gives these in turn, and the bodies that it was sent."""
    waiting, received = list(replies), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            if reply := waiting.pop(0):
                status, body, *headers = reply
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | dict(headers)).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield Client(f"http://127.0.0.1:{server.server_port}", "evh_token").api, received
        finally:
            server.shutdown()


def test_reading_is_tried_again():
    with answering((503, b""), HANG_UP, (200, b"[1]")) as (api, _):
        assert api.get("x/") == [1]


def test_it_gives_up_in_the_end():
    with answering(*[(502, b"")] * 3) as (api, _), pytest.raises(Unreachable, match="status 502"):
        api.get("x/")


@pytest.mark.parametrize("failure", [HANG_UP, (504, b"")])
def test_what_may_have_been_carried_out_is_not_sent_twice(failure):
    with answering(failure, (200, b"{}")) as (api, received), pytest.raises(Unreachable):
        api.post("engines/1/translate/")
    assert len(received) == 1


def test_an_upload_is_sent_again_whole(tmp_path):
    (tmp_path / "a.txt").write_text("the text")
    with (
        answering(HANG_UP, (200, b"{}")) as (api, received),
        (tmp_path / "a.txt").open("rb") as file,
    ):
        api.upload("x/", {"file": Upload("a.txt", file)})
    assert received[0] == received[1] and b"the text" in received[1]


def test_a_download_that_breaks_off_is_no_file():
    with (
        answering((200, b"half", ("Content-Length", 100))) as (api, _),
        pytest.raises(Unreachable, match="broke off"),
    ):
        list(api.download("x/"))


def test_the_token_does_not_follow_a_redirect():
    moved = (302, b"", ("Location", "/elsewhere/api/v1/x/"))
    with (
        answering(moved, (200, b"{}")) as (api, received),
        pytest.raises(Unreachable, match="redirects"),
    ):
        api.get("x/")
    assert len(received) == 1


@pytest.mark.parametrize(
    ("reply", "error"), [((200, b"<html>"), Unreachable), ((500, b"<html>"), ServerFault)]
)
def test_a_page_is_not_taken_for_an_answer(reply, error):
    with answering(reply) as (api, _), pytest.raises(error):
        api.get("x/")


def test_a_server_that_is_down_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(Unreachable, match=f"{url} cannot be reached: Connection refused"):
            Client(url, "evh_token").projects()

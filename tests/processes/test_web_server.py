"""The real web server, with clients that stall and requests that pass a limit."""

import io
import json
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import psycopg
import pytest

from evalhub.formats import limits
from tests.support import as_bytes

JSON = "application/json"
MULTIPART = "multipart/form-data; boundary=b"


def connect(site):
    address = urlsplit(site.url)
    return socket.create_connection((address.hostname, address.port))


def head(site, path, kind, length):
    return (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {site.token}\r\n"
        f"Content-Type: {kind}\r\nContent-Length: {length}\r\n\r\n"
    ).encode()


def post(site, path, body, kind=JSON):
    """It sends all of the body before it reads anything, as simple clients do."""
    with closing(HTTPConnection(urlsplit(site.url).netloc)) as connection:
        headers = {"Authorization": f"Bearer {site.token}", "Content-Type": kind}
        connection.request("POST", f"/api/v1/{path}", body, headers)
        reply = connection.getresponse()
        return reply.status, json.load(reply)


@pytest.mark.parametrize("sent", ["nothing", "half the headers", "half the body"])
def test_the_site_answers_beside_200_stalled_connections(site, sent):
    request = head(site, "/api/v1/projects/", JSON, 100) + b'{"name":'
    length = {"nothing": 0, "half the headers": 40, "half the body": len(request)}[sent]
    with ExitStack() as stack:
        stalled = [stack.enter_context(connect(site)) for _ in range(200)]
        for connection in stalled:
            connection.sendall(request[:length])
        assert "results" in site.call("projects/")
        for connection in stalled:  # the answer did not wait for them to be dropped
            with pytest.raises(BlockingIOError):
                connection.recv(1, socket.MSG_DONTWAIT)


def test_the_site_answers_beside_downloads_that_nobody_reads(site):
    source = io.BytesIO(as_bytes(["word " * 19_000] * 300))
    corpus = site.import_corpus("unread", languages="de-en", source=source)
    headers = {"Authorization": f"Bearer {site.token}"}
    download = Request(f"{site.url}/api/v1/corpora/{corpus}/export/", headers=headers)
    with ExitStack() as stack:
        unread = [stack.enter_context(urlopen(download, timeout=90)) for _ in range(9)]
        assert "results" in site.call("projects/")
        assert len(unread[0].readlines()) == 300


def test_a_json_list_of_20_000_translations_is_stored(site):
    lines = [f"{number} {'word ' * 26}" for number in range(20_000)]
    corpus = site.import_corpus("listed", languages="de-en", source=io.BytesIO(as_bytes(lines)))
    body = json.dumps({"corpus": corpus, "name": "mt@1", "translations": lines})
    assert len(body) > 2_700_000
    assert post(site, "submissions/", body)[0] == 201


@pytest.mark.parametrize(
    ("path", "kind", "limit", "said"),
    [
        ("/api/v1/corpora/", MULTIPART, limits.FILE_BYTES, b'{"detail": "An upload may be 2 GB'),
        ("/api/v1/corpora/", JSON, limits.REQUEST_BYTES, b'{"detail": "A request may be 50 MB'),
        ("/admin/upload/corpus/", MULTIPART, limits.FILE_BYTES, b"  An upload may be 2 GB"),
        ("/judge/x/work/", MULTIPART, limits.PUBLIC_REQUEST_BYTES, b"may be 2.5 MB"),
    ],
)
def test_a_body_past_its_limit_is_refused_before_it_is_sent(site, path, kind, limit, said):
    with connect(site) as connection:
        connection.sendall(head(site, path, kind, limit + 1))
        with HTTPResponse(connection) as reply:
            reply.begin()
            assert reply.status == 413
            assert said in reply.read()


@pytest.mark.parametrize("send", [b"".join, iter], ids=["whole", "in chunks"])
def test_a_client_that_goes_on_sending_still_gets_the_refusal(site, send):
    status, reply = post(site, "submissions/", send([b" " * limits.MEGABYTE] * 80))
    assert status == 413
    assert "50 MB at most" in reply["detail"]


def test_an_address_past_the_limit_is_refused_as_json(site):
    status, reply = post(site, "projects/?" + "a" * limits.HEADER_BYTES, "{}")
    assert status == 431
    assert "64 KB at most" in reply["detail"]


def test_a_large_upload_is_not_held_in_memory(evalhub):
    def peak_megabytes():
        peaks = []
        for server in evalhub.processes("evalhub.embedded.web"):
            status = Path(f"/proc/{server.pid}/status").read_text()
            peaks.append(int(status.partition("VmHWM:")[2].split()[0]))
        return max(peaks) / 1024

    opening = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    parts = [opening, *[b"a\n" * (limits.MEGABYTE // 2)] * 400, b"\r\n--b--\r\n"]
    with evalhub.serving("serve", "--only", "web") as site:
        before = peak_megabytes()
        _, reply = post(site, "submissions/", iter(parts), MULTIPART)
        assert "corpus" in reply
        assert peak_megabytes() - before < 100


def test_a_fault_on_a_judges_page_is_logged_without_the_link(evalhub, tmp_path):
    log = tmp_path / "log"
    with log.open("w") as file, evalhub.serving("serve", "--only", "web", stderr=file) as site:
        corpus = site.import_corpus("c", languages="de-en", source=io.BytesIO(b"x\n"))
        site.submit(corpus, "mt@1", io.BytesIO(b"y\n"))
        [link] = site.campaign("c", "--criterion=da", "--judge=j")
        with psycopg.connect(evalhub.database_url()) as connection:
            connection.execute("ALTER TABLE judging_judge RENAME TO gone")
        with pytest.raises(HTTPError, match="500"):
            urlopen(f"{link}work/")
    assert "Internal Server Error: /judge/[hidden]/work/" in log.read_text()
    assert link.split("/")[-2] not in log.read_text()

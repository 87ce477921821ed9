"""Servers on loopback that stand for the outside world."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl

from aiosmtpd.controller import Controller


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def chat_reply(content, finish_reason="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}


def chat_text(request):
    return request.json["messages"][1]["content"]


def in_capitals(request):
    """Answers as an OpenAI-compatible engine."""
    return chat_reply(chat_text(request).upper())


def never(request):
    """Answers nothing, until the client hangs up."""
    with suppress(ConnectionError):
        request.connection.recv(1)
    request.hung_up = True


@contextmanager
def http_server(answer=lambda request: (200, {}), tls=None):
    """`answer` gives a status, a JSON body and perhaps headers, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            request = SimpleNamespace(
                path=self.path, headers=self.headers, body=body, connection=self.connection
            )
            if self.headers["Content-Type"] == "application/x-www-form-urlencoded":
                request.form = dict(parse_qsl(body.decode()))
            else:
                request.json = json.loads(body)
            mock.requests.append(request)
            if (reply := mock.answer(request)) is None:
                return
            self.send_response(reply[0])
            for header in dict(*reply[2:]).items():
                self.send_header(*header)
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(json.dumps(reply[1]).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        place = f"127.0.0.1:{server.server_port}"
        mock = SimpleNamespace(place=place, url=f"http://{place}", requests=[], answer=answer)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
            mock.url = f"https://{place}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield mock
        finally:
            server.shutdown()


@contextmanager
def smtp_server():
    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            mock.messages.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    controller = Controller(Inbox(), "127.0.0.1", free_port())
    mock = SimpleNamespace(url=f"smtp://127.0.0.1:{controller.port}", messages=[])
    controller.start()
    try:
        yield mock
    finally:
        controller.stop()

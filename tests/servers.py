"""Servers on loopback that stand for the outside world."""

import json
import socket
import threading
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from aiosmtpd.controller import Controller


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@contextmanager
def http_server(answer=lambda request: (200, {})):
    """`answer` gives a status, a JSON body and perhaps headers, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            request = SimpleNamespace(
                path=self.path, headers=self.headers, body=body, json=json.loads(body)
            )
            mock.requests.append(request)
            if (reply := mock.answer(request)) is None:
                return
            self.send_response(reply[0])
            for header in dict(*reply[2:]).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        place = f"127.0.0.1:{server.server_port}"
        mock = SimpleNamespace(place=place, url=f"http://{place}", requests=[], answer=answer)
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

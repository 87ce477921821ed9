"""One process of the web server, on the listening socket whose number it is given.

Waitress gathers each request and sends each reply in one loop over all connections, through
temporary files if they are large. A thread gets only whole requests, so no client can hold one.
"""

import copy
import resource
import signal
import socket
import sys
from contextlib import suppress
from http import HTTPStatus

from waitress import create_server
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ErrorTask

from evalhub.core import refusals
from evalhub.formats import limits

_CONNECTIONS = 1000
_FILES_A_CONNECTION = 3  # its socket, a request and a reply
_SILENT_SECONDS = 120


class LimitedParser(HTTPRequestParser):
    """Refuses a body by the limit for its kind, as soon as the headers show it to be too large."""

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        self.limit = refusals.body_limit(self.path, self.headers.get("CONTENT_TYPE", ""))
        self.adj: Adjustments = copy.copy(self.adj)
        self.adj.max_request_body_size = self.limit.size + 1  # the least that it refuses


class RefusalTask(ErrorTask):
    """Words the server's own refusals as the application's are."""

    def execute(self) -> None:
        status = HTTPStatus(self.request.error.code)
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            reply = refusals.refusal(self.request.path, self.request.limit.reason, status)
        elif status == HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE:
            reply = refusals.as_json(refusals.LONG_HEADERS, status)  # its path was not read
        else:
            super().execute()
            return
        self.status = f"{status.value} {status.phrase}"
        self.response_headers.extend(reply.items())
        self.content_length = len(reply.content)
        self.set_close_on_finish()
        self.write(reply.content)
        self._let_the_client_finish()

    def _let_the_client_finish(self) -> None:
        """Closing on a client that is still sending would reset the connection and lose the reply.
        So only our side is closed, and Waitress discards whatever follows a refused request."""
        self.close_on_finish = False
        if (connection := self.channel.socket) and not self.channel.total_outbufs_len:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_WR)


class Channel(HTTPChannel):
    parser_class = LimitedParser
    error_task_class = RefusalTask


def serve(listener: socket.socket) -> None:
    from evalhub.wsgi import application

    server = create_server(
        application,
        sockets=[listener],
        threads=4,
        ident="EvalHub",
        connection_limit=_allow_more_files() // _FILES_A_CONNECTION,
        channel_timeout=_SILENT_SECONDS,
        asyncore_use_poll=True,  # select cannot watch a file whose number is over 1023
        recv_bytes=256 * 1024,
        max_request_header_size=limits.HEADER_BYTES,
        outbuf_high_watermark=sys.maxsize,  # or a thread would wait for a client that does not read
        clear_untrusted_proxy_headers=False,  # the settings say when a proxy's headers count
    )
    server.channel_class = Channel
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Waitress then lets its threads finish
    server.run()


def _allow_more_files() -> int:
    """How many files this process may open for its connections."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _CONNECTIONS * _FILES_A_CONNECTION
    if most != resource.RLIM_INFINITY:
        wanted = min(wanted, most)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), most))
    return wanted


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))

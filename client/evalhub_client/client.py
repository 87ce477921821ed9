import os

from evalhub_client.errors import Refused
from evalhub_client.session import Observer
from evalhub_client.topics.amending import Amending
from evalhub_client.topics.engines import Engines
from evalhub_client.topics.files import Files
from evalhub_client.topics.judging import Judging
from evalhub_client.topics.metrics import Metrics
from evalhub_client.topics.ranking import Ranking
from evalhub_client.transport import Transport


class Client(Files, Judging, Ranking, Engines, Metrics, Amending):
    """One project of an EvalHub server. Things are named as on the command line, answers are the
    command's JSON, and a method that starts jobs waits for them."""

    def __init__(
        self,
        url: str | Transport | None = None,
        token: str | None = None,
        project: str | None = None,
        observer: Observer | None = None,
    ) -> None:
        """`url` and `token` default to EVALHUB_SERVER and EVALHUB_TOKEN. The `project` is needed
        only if a name could be in several."""
        if not isinstance(url, Transport):
            from evalhub_client.http import Http  # a command on a local home has no use for TLS

            if not (url := url or os.environ.get("EVALHUB_SERVER")):
                raise Refused("Name a server, as in EVALHUB_SERVER.")
            url = Http(url, token or os.environ.get("EVALHUB_TOKEN", ""))
        super().__init__(url, project, observer or Observer())

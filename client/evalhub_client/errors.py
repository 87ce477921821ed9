class EvalHubError(Exception):
    """Its message is written for the user."""


class Refused(EvalHubError, ValueError):
    """Bad input, an unknown name or a missing role. Nothing was changed."""

    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status


class Unreachable(EvalHubError):
    """No answer came from an EvalHub server."""


class JobFailed(EvalHubError):
    """A job failed or was cancelled."""


class ServerFault(EvalHubError):
    """A request or a job crashed. The server's log has the cause."""

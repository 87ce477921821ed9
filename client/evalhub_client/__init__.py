"""Talks to EvalHub's API by names. It needs neither Django nor NumPy."""

from evalhub_client.client import Client
from evalhub_client.errors import EvalHubError, JobFailed, Refused, ServerFault, Unreachable

__all__ = ["Client", "EvalHubError", "JobFailed", "Refused", "ServerFault", "Unreachable"]

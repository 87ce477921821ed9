"""Faults in a system's output that a score alone would not name."""

from scoring.checks.findings import Findings
from scoring.checks.tally import inspect

__all__ = ["Findings", "inspect"]

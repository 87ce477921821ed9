"""Learns a metric on the judges' own scale from other metrics, and says how good it is."""

from scoring.fitting.assessment import Agreement, Assessment, assess
from scoring.fitting.model import FittedModel, JudgedScores, fit

__all__ = ["Agreement", "Assessment", "FittedModel", "JudgedScores", "assess", "fit"]

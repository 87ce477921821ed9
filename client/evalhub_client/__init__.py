"""Talks to EvalHub's API by names."""

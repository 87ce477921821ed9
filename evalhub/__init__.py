"""The EvalHub service."""

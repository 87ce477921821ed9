"""Tokens, and the compiled matching that the metrics share."""

"""Corpora with their documents, segments and references."""

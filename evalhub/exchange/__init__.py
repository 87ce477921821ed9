"""Imports and exports, which span corpora, systems and scores."""

"""Intervals, paired tests and rank clusters, all over additive statistics."""

"""Stored scores, leaderboards and histories."""

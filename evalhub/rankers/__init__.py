"""Trained rankers, their evaluations, and the rankings and decisions made with them."""

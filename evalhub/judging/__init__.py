"""Campaigns, their pool of items, and what judges said."""

"""Drafts a campaign, draws its sample and runs it."""

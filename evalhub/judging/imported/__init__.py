"""Stores judgments that were made elsewhere, and takes them back."""

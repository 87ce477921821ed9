"""The judge's page: what it is shown, and how its answers are stored."""

"""The methods of `Client`, by topic."""

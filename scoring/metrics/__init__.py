"""One file a metric, one protocol (`base`), one registry."""

"""The largest input that is accepted. docs/formats.md states the same figures."""

FILE_BYTES = 2 * 1024**3
SEGMENT_CHARACTERS = 100_000
DOCUMENT_SEGMENTS = 100_000
DOMAINS = 200
REFERENCES = 50
NAME_CHARACTERS = 200

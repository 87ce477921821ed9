"""The largest input that is accepted. docs/formats.md states the same figures."""

MEGABYTE = 1024**2
FILE_BYTES = 2048 * MEGABYTE
"""As uploaded, and once unpacked."""
IN_MEMORY_BYTES = 50 * MEGABYTE
"""For SGML and PO, which are read whole."""
REQUEST_BYTES = 50 * MEGABYTE
"""For JSON or a form's fields, which are read whole. Uploaded files are not."""
PUBLIC_REQUEST_BYTES = 5 * MEGABYTE // 2
"""Outside the console and the API, where no account is needed."""
HEADER_BYTES = 64 * 1024
REQUEST_FIELDS = 10_000
REQUEST_FILES = 100
XLSX_MEMORY_BYTES = 1536 * MEGABYTE
XML_UNIT_CHARACTERS = 30_000_000
LINE_CHARACTERS = 10_000_000
"""For a line that holds several texts, as in a table."""
SEGMENT_CHARACTERS = 100_000
CORPUS_SEGMENTS = 20_000_000
DOCUMENT_SEGMENTS = 100_000
FILES_IN_FOLDER = 100_000
WORD_LIST_ENTRIES = 1_000_000
JUDGMENTS = 1_000_000
"""Rows in one file of them, or of features. Scores can fill `CORPUS_SEGMENTS` rows."""
COLUMNS = 1000
CRITERIA = 100
CAMPAIGNS_IN_FILE = 1000
JUDGES_IN_FILE = 20_000
DOMAINS = 200
REFERENCES = 50
NAME_CHARACTERS = 200

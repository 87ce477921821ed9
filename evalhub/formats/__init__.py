"""Files to plain records and back. No Django."""

"""A small project that shows every feature."""

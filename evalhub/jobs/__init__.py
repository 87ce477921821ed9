"""The job table and its one runner."""

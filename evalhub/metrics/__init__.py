"""The metrics that a project has set up, and the store of costly results."""

"""The `evalhub` command."""

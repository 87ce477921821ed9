"""The `evalhub` command, as far as it works through the client."""

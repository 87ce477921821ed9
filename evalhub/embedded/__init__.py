"""The private PostgreSQL and the processes of `evalhub serve`."""

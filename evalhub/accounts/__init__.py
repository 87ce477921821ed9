"""Projects, members, roles and tokens, and the access rules that every page and endpoint uses."""

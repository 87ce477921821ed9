"""What the server may reach and run, and the keys that it sends."""

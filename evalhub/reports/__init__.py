"""Reports and alerts, and sending them."""

"""Backup, restore and health, for the embedded database and an outside one alike."""

"""Work out what a command is to check: its sites, its other files, and their settings."""

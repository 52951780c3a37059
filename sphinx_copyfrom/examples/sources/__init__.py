"""Where examples come from. A source knows markup, and nothing of running."""

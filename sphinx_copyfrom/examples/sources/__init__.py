"""Read examples from their notations. A source knows markup, and nothing of running."""

"""Running the statements of an example, and collecting what they print."""

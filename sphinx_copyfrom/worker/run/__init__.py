"""Run the statements of an example, and collect what they print."""

"""Hold shell commands against the parsers of their programs, which are never run."""

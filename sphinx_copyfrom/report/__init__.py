"""What a build leaves for people and tools: the report in each format, and preview data."""

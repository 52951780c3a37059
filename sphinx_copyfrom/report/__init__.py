"""What a build leaves for people and tools: the report, the baseline, and preview data."""

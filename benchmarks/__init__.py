"""The table of docs/performance. Each ratio's two sides are measured in the same run."""

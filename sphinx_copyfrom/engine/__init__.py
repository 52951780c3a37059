"""The check step, the interface that each check implements, the baseline and patches."""

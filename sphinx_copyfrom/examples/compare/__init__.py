"""Compare expected with actual output, and show what differs."""

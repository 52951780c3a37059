"""The rules of each runner. A dialect knows nothing of processes."""

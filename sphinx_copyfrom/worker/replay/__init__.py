"""Recording calls in one library, and making them again in another."""

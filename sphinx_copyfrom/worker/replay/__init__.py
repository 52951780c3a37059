"""Record calls in one library, and replay them in another."""

"""The libraries that pages quote: their processes, what they tell us, and the cache of it."""

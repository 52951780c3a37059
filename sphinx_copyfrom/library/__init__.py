"""The libraries that pages quote: their processes, their answers, and the cache of answers."""

"""The processes that import the library and run its jobs, each within its limits."""

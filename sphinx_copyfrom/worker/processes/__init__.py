"""The processes that import the library and do its jobs, each within its limits."""

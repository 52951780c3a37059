"""All that the build and the worker say to each other, as frozen dataclasses that both import.

``jobs`` has the envelope and the events that any job may tell. Each other module has one kind of
task, with the events that it tells.
"""

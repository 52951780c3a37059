"""The messages between the build and the worker, as frozen dataclasses that both import.

``jobs`` defines the envelope and the events that any job may emit. Most other modules define one
kind of task and its events.
"""

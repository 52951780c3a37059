"""The code that runs in the library's interpreter.

That interpreter may be Python 3.10 with nothing installed but the library, so these modules use
only the standard library and each other. ``__main__.py`` loads them as ``_copyfrom_worker``.

``protocol/`` defines the jobs. Each job writes its events to a file, which survives a crash.
"""

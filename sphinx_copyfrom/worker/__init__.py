"""The code that runs in the library's interpreter.

It may be Python 3.10 with nothing installed but the library, so these modules use only the
standard library and each other. They are loaded as ``_copyfrom_worker`` by ``__main__.py``.
``protocol/`` says what a job is. Each writes its events to a file, which survives a crash.
"""

"""Run a cell as a Jupyter kernel does: in an event loop, with its folder on ``sys.path``."""

from __future__ import annotations

import asyncio
import contextvars
import functools
import inspect
import os
import sys
import types
from typing import Any


def execute(code: types.CodeType, names: dict[str, Any]) -> None:
    """Execute a compiled cell, and raise what it raises."""
    _kernel().execute(code, names)


class _Kernel:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        #: What the cells so far have left in context variables, such as NumPy's print options.
        self._context = contextvars.copy_context()
        self._folder = os.getcwd()
        sys.path.insert(0, self._folder)

    def execute(self, code: types.CodeType, names: dict[str, Any]) -> None:
        sys.path_importer_cache.pop(self._folder, None)  # The last cell may have written a module.
        task = self._context.run(self._loop.create_task, self._cell(code, names))
        if error := self._loop.run_until_complete(task):
            raise error

    async def _cell(self, code: types.CodeType, names: dict[str, Any]) -> BaseException | None:
        """Return the cell's exception, since a task would change some and stop at others."""
        try:
            result = eval(code, names)
            if code.co_flags & inspect.CO_COROUTINE:
                await result
        except BaseException as error:
            return error
        finally:
            self._context = contextvars.copy_context()
        return None


_kernel = functools.cache(_Kernel)

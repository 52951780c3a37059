"""Find out whether importing the library reads the text of certain docstrings.

Nearly every import touches docstrings, but most only copy them, as ``functools.wraps`` does. So in
a process that is used for nothing else, each watched docstring is replaced by a spy that notices
any use. The spy is not a ``str``, so compiled code cannot read it without an error.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import gc
import os
import sys
import traceback
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from ..protocol.describe import Importing
from ..protocol.jobs import Job
from ..protocol.trace import DocstringsUnread, WatchDocstrings
from ..scratch import Events, Scratch
from .outline import Parts
from .readers import DOCSTRING_NAME

_PLANT_NAME = "_copyfrom_docstring_"
_STRING_METHODS = (
    *("add", "radd", "mul", "rmul", "mod", "rmod", "len", "iter", "contains", "getitem", "hash"),
    *("eq", "ne", "lt", "le", "gt", "ge", "str", "repr", "format", "reduce_ex"),
)


class _DocstringSpy:
    """Stands in for a docstring, and ends the process if it is used as a string."""

    __slots__ = ()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return str

    def __bool__(self) -> bool:
        return True

    def __getattr__(self, name: str) -> Any:
        if hasattr(str, name):
            _give_up()
        raise AttributeError(name)  # An abstract class asks each member whether it is abstract.


def _give_up(*arguments: object) -> None:
    """Exit without an event, which the build takes to mean that a docstring was read."""
    os._exit(0)


#: This global holds the spy too, so its name has to match ``DOCSTRING_NAME``.
_DOCSTRING_SPY = _DocstringSpy()


def _plant(function: Any = None) -> Any:
    """Give a function the spy as its docstring. Without a function, return the spy."""
    if function is None:
        return _DOCSTRING_SPY
    function.__doc__ = _DOCSTRING_SPY
    return function


def perform(task: WatchDocstrings, job: Job, scratch: Scratch, events: Events) -> None:
    """Import the modules, and emit ``DocstringsUnread`` only if no watched docstring is read."""
    for method in _STRING_METHODS:
        setattr(_DocstringSpy, f"__{method}__", _give_up)
    loaded = []
    watched = {os.path.realpath(path): path for path in task.docstrings}
    original_get_code = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, name: str) -> CodeType | None:
        if not (path := watched.get(os.path.realpath(self.path))):
            return original_get_code(self, name)
        loaded.append(path)
        code = _with_spies(self.get_data(self.path), self.path, task.docstrings[path])
        _watch_for_type_errors()
        return code

    # As in `copyfrom_bytecode`, no hook would reach the loaders of editable installs.
    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    setattr(builtins, _PLANT_NAME, _plant)
    for module in task.modules:
        events.emit(Importing(module))
        # Every example that loaded such a file runs again anyway.
        with contextlib.suppress(SyntaxError):
            name, *imported_names = module.split()
            __import__(name, fromlist=imported_names)
    sys.settrace(None)
    if all(map(_holds_as_a_docstring, gc.get_referrers(_DOCSTRING_SPY))):
        for path in loaded:
            events.emit(DocstringsUnread(path))


def _with_spies(source: bytes, path: str, positions: list[str]) -> CodeType:
    """Compile a module so that the docstrings at these positions are replaced by the spy."""
    tree = ast.parse(source)
    documented = Parts(tree).documented
    for node in (documented[position] for position in positions):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.decorator_list.append(ast.Name(_PLANT_NAME, ast.Load()))
        else:
            future_imports = [n for n in node.body if getattr(n, "module", "") == "__future__"]
            node.body.insert(
                1 + len(future_imports), ast.parse(f"__doc__ = {_PLANT_NAME}()").body[0]
            )
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)


def _watch_for_type_errors() -> None:
    """Treat a ``TypeError`` that the spy causes as a use, even if the error is caught.

    Code that allows for a docstring of None may catch that error.
    """

    def trace(frame: FrameType, event: str, raised: Any) -> Any:
        if event == "call":
            frame.f_trace_lines = False
        elif event == "exception" and raised[0] is TypeError:
            text = str(raised[1])  # Python 3.10's `re` does not name the type that it was given.
            if _DocstringSpy.__name__ in text or text.startswith("expected string"):
                _give_up()
        return trace

    for frame, _ in traceback.walk_stack(sys._getframe()):
        frame.f_trace, frame.f_trace_lines = trace, False
    sys.settrace(trace)


def _holds_as_a_docstring(holder: Any) -> bool:
    """Return whether an object holds the spy only under names that ``readers`` looks for."""
    names = holder if isinstance(holder, dict) else {"__doc__": getattr(holder, "__doc__", None)}
    names = {**names, **getattr(holder, "__dict__", {})}
    keys = [key for key, value in names.items() if value is _DOCSTRING_SPY]
    return bool(keys) and all(isinstance(k, str) and DOCSTRING_NAME.search(k) for k in keys)

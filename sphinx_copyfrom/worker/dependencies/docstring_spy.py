"""Find out whether importing the library looks at the text of some docstrings.

Nearly every import touches docstrings, but most only hand them on, as ``functools.wraps`` does.
So in a process that serves nothing else, each docstring in question is swapped for an object that
notices any use. It is no ``str``, so that compiled code cannot read it without an error.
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

_MAKER = "_copyfrom_docstring_"
_USES = (
    *("add", "radd", "mul", "rmul", "mod", "rmod", "len", "iter", "contains", "getitem", "hash"),
    *("eq", "ne", "lt", "le", "gt", "ge", "str", "repr", "format", "reduce_ex"),
)


class _DocstringSpy:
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
    os._exit(0)


_DOCSTRING = _DocstringSpy()


def _plant(function: Any = None) -> Any:
    if function is None:
        return _DOCSTRING
    function.__doc__ = _DOCSTRING
    return function


def perform(task: WatchDocstrings, job: Job, scratch: Scratch, events: Events) -> None:
    """It tells nothing, unless none of the docstrings is looked at."""
    for use in _USES:
        setattr(_DocstringSpy, f"__{use}__", _give_up)
    loaded = []
    watched = {os.path.realpath(path): path for path in task.docstrings}
    usual = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, name: str) -> CodeType | None:
        if not (path := watched.get(os.path.realpath(self.path))):
            return usual(self, name)
        loaded.append(path)
        code = _with_spies(self.get_data(self.path), self.path, task.docstrings[path])
        _watch_for_type_errors()
        return code

    # As in `copyfrom_bytecode`, no hook would reach the loaders of editable installs.
    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    setattr(builtins, _MAKER, _plant)
    for module in task.modules:
        events.emit(Importing(module))
        with contextlib.suppress(SyntaxError):  # All that loaded such a file runs again anyway.
            name, *taken = module.split()
            __import__(name, fromlist=taken)
    sys.settrace(None)
    if all(map(_holds_as_a_docstring, gc.get_referrers(_DOCSTRING))):
        for path in loaded:
            events.emit(DocstringsUnread(path))


def _with_spies(source: bytes, path: str, positions: list[str]) -> CodeType:
    tree = ast.parse(source)
    documented = Parts(tree).documented
    for node in (documented[position] for position in positions):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.decorator_list.append(ast.Name(_MAKER, ast.Load()))
        else:
            ahead = [n for n in node.body if getattr(n, "module", "") == "__future__"]
            node.body.insert(1 + len(ahead), ast.parse(f"__doc__ = {_MAKER}()").body[0])
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)


def _watch_for_type_errors() -> None:
    """Code that allows for a docstring of None may catch the error that would betray its use."""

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
    """Whether only code that ``readers`` knows by its names could get it from there."""
    names = holder if isinstance(holder, dict) else {"__doc__": getattr(holder, "__doc__", None)}
    names = {**names, **getattr(holder, "__dict__", {})}
    keys = [key for key, value in names.items() if value is _DOCSTRING]
    return bool(keys) and all(isinstance(k, str) and DOCSTRING_NAME.search(k) for k in keys)

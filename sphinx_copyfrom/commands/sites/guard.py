"""Keep other extensions from running code and programs, and from writing in the project.

There are too many such extensions to list. So each directive, transform and handler of another
extension runs until Python's audit events tell that it begins to do one of these.
"""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from types import FrameType
from typing import Any

from docutils import nodes

from ...core.pysource import parses

_OWN = {"sphinx", "docutils", "myst_parser", "sphinx_copyfrom"}
#: What these execute is an import, a template or their own plumbing, and never a site's code.
_HARMLESS = _OWN | {"importlib", "jinja2", "dataclasses", "collections", "typing", "inspect"}
_HARMLESS |= {"annotationlib", "platform", "ctypes"}
_STARTING = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.spawn", "os.posix_spawn"}
#: Each with how many of its first arguments are paths that it changes.
_WRITING = {"open": 1, "os.mkdir": 1, "os.remove": 1, "os.rename": 2, "shutil.rmtree": 1}
#: The audit events that ``starts_a_program`` and ``written_by`` look at.
ACTS = frozenset((*_STARTING, *_WRITING))
#: The events at which extensions make pages, or fill them with results.
_GUARDED = {"builder-inited", "env-before-read-docs", "source-read", "doctree-read"}
#: Once the pages are read, the others have nothing to add to a verdict.
_AFTER_READING = {"env-updated", "env-get-updated", "env-check-consistency", "write-started"}
_AFTER_READING |= {"build-finished"}
#: They add only pages that nobody wrote, and take long over it.
_NOT_NEEDED = ("sphinx_gallery", "sphinx.ext.viewcode", "sphinx.ext.linkcode")


class _StoppedError(BaseException):
    """Not an ``Exception``, which whatever runs examples would catch."""


def is_foreign(module: str) -> bool:
    return module.partition(".")[0] not in _OWN


def _module_of(target: object) -> str:
    return str(getattr(getattr(target, "func", target), "__module__", ""))


def _nothing(*arguments: object) -> list[Any]:
    return []


class Guard:
    def __init__(self, project: Path, own: Path) -> None:
        """``own`` is our folder, which may lie in the project's."""
        self._project, self._own = project.resolve(), own.resolve()
        #: The names of what was stopped.
        self.stopped: set[str] = set()

    def listener(self, event: str, callback: Callable[..., Any]) -> Callable[..., Any]:
        module = _module_of(callback)
        if module.startswith(_NOT_NEEDED) and event != "config-inited":
            return _nothing
        if event in _AFTER_READING and not module.startswith("sphinx_copyfrom"):
            return _nothing
        if event not in _GUARDED or not is_foreign(module):
            return callback
        name = f"the handler {getattr(callback, '__name__', module)}"
        return functools.wraps(callback)(functools.partial(self._call, name, callback, _nothing))

    def directive(self, name: str, cls: Any) -> Any:
        if _module_of(cls).startswith(_NOT_NEEDED):
            return type(cls.__name__, (cls,), {"run": _nothing})
        return self._guarded(cls, "run", f"the directive {name}", _as_written)

    def transform(self, cls: Any) -> Any:
        return self._guarded(cls, "apply", f"the transform {cls.__name__}", _nothing)

    def _guarded(self, cls: Any, method: str, name: str, instead: Callable[..., Any]) -> Any:
        if not is_foreign(_module_of(cls)):
            return cls

        def guarded(this: object) -> Any:
            return self._call(name, getattr(cls, method), instead, this)

        return type(cls.__name__, (cls,), {method: guarded})

    def _call(
        self, name: str, action: Callable[..., Any], instead: Callable[..., Any], *arguments: Any
    ) -> Any:
        _listen()
        try:
            return action(*arguments)
        except _StoppedError:
            self.stopped.add(name)
            return instead(*arguments)

    def protects(self, path: Path) -> bool:
        return path.is_relative_to(self._project) and not path.is_relative_to(self._own)


def _as_written(directive: Any) -> list[nodes.Node]:
    """Its code is then checked as that of any other block."""
    text = "\n".join(directive.content)
    node = nodes.literal_block(text, text, language="python" if parses(text) else "none")
    node.source, node.line = directive.state_machine.get_source_and_line(directive.lineno)
    return [node] if text else []


@functools.cache
def _listen() -> None:
    """Not before it is needed, since a hook cannot be removed and slows every event."""
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "exec" or starts_a_program(event, arguments):
        if _guard_at_work(_HARMLESS):
            raise _StoppedError
    elif paths := written_by(event, arguments):
        guard = _guard_at_work({"importlib"})  # An import is no act of the extension's.
        if guard and any(map(guard.protects, paths)):
            raise _StoppedError


def starts_a_program(event: str, arguments: tuple[Any, ...]) -> bool:
    """Not git: many ask for the commit or a page's date, and cannot go on without it."""
    return event in _STARTING and Path(str((*arguments, "")[0])).stem != "git"


def written_by(event: str, arguments: tuple[Any, ...]) -> list[Path]:
    if event not in _WRITING or (event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        return []
    named = (each for each in arguments[: _WRITING[event]] if isinstance(each, str | bytes | Path))
    paths = (Path(os.fsdecode(each)).resolve() for each in named)
    # A folder that is there is not made again.
    return [path for path in paths if not (event == "os.mkdir" and path.is_dir())]


def _guard_at_work(exempt: Collection[str]) -> Guard | None:
    """None too if the event has come by way of one of these packages."""
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_code is not Guard._call.__code__:
        if str(frame.f_globals.get("__name__")).partition(".")[0] in exempt:
            return None
        frame = frame.f_back
    return frame.f_locals["self"] if frame else None

"""Stop other extensions when they run code or programs, or write in the project.

There are too many such extensions to list. So each directive, transform and handler of another
extension runs until Python's audit events tell that it begins to do one of these.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from types import FrameType
from typing import Any

from docutils import nodes

from ...core.pysource import parses
from ...worker.dependencies import audit

_TRUSTED = {"sphinx", "docutils", "myst_parser", "sphinx_copyfrom"}
#: What these packages execute is an import, a template or their own code, never a site's code.
_HARMLESS = _TRUSTED | {"importlib", "jinja2", "dataclasses", "collections", "typing", "inspect"}
_HARMLESS |= {"annotationlib", "platform", "ctypes"}
STARTING = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.spawn", "os.posix_spawn"}
#: The events at which extensions make pages, or fill them with results.
_GUARDED = {"builder-inited", "env-before-read-docs", "source-read", "doctree-read"}
#: Events after reading, at which other extensions have nothing to add to a verdict.
_AFTER_READING = {"env-updated", "env-get-updated", "env-check-consistency", "write-started"}
_AFTER_READING |= {"build-finished"}
#: Slow extensions that add only pages which nobody wrote.
_NOT_NEEDED = ("sphinx_gallery", "sphinx.ext.viewcode", "sphinx.ext.linkcode")


class _StoppedError(BaseException):
    """Stops an extension. It is no ``Exception``, which a runner of examples would catch."""


def is_foreign(module: str) -> bool:
    """Return whether a module belongs to a third-party extension."""
    return module.partition(".")[0] not in _TRUSTED


def _module_of(target: object) -> str:
    return str(getattr(getattr(target, "func", target), "__module__", ""))


def _nothing(*arguments: object) -> list[Any]:
    return []


class ExtensionGuard:
    """Wraps the handlers, roles, directives and transforms of third-party extensions."""

    def __init__(self) -> None:
        self._stopped: set[str] = set()
        #: Whether intersphinx has fewer inventories than in the site's own build.
        self.lacks_inventories = False
        self._passed_over: set[str] = set()

    def notes(self) -> list[str]:
        """Return sentences on what did not run."""
        lists = {
            "Stopped before they ran code or wrote in the project": self._stopped,
            "Passed over, since they need inventories that were not fetched": self._passed_over,
        }
        return [f"{why}: {', '.join(sorted(names))}." for why, names in lists.items() if names]

    def listener(self, event: str, callback: Callable[..., Any]) -> Callable[..., Any]:
        """Return the event handler to connect in the place of ``callback``."""
        module = _module_of(callback)
        if module.startswith(_NOT_NEEDED) and event != "config-inited":
            return _nothing
        if event in _AFTER_READING and not module.startswith("sphinx_copyfrom"):
            return _nothing
        if event not in _GUARDED or not is_foreign(module):
            return callback
        name = f"the handler {getattr(callback, '__name__', module)}"
        guarded = functools.partial(self._call, name, callback, _nothing)
        if event == "builder-inited":
            guarded = functools.partial(self._without_inventories, name, guarded)
        return functools.wraps(callback)(guarded)

    def _without_inventories(self, name: str, handler: Callable[..., Any], app: object) -> None:
        try:
            handler(app)
        except LookupError:
            if not self.lacks_inventories:
                raise
            self._passed_over.add(name)

    def role(self, name: str, function: Any) -> Any:
        if isinstance(function, type) or not is_foreign(_module_of(function)):
            return function
        return _GuardedRole(function, functools.partial(self._call, f"the role {name}"))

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
        """Return the result of ``action``, or that of ``instead`` if ``action`` is stopped."""
        _listen()
        try:
            return action(*arguments)
        except _StoppedError:
            self._stopped.add(name)
            return instead(*arguments)


class _GuardedRole:
    def __init__(self, role: Any, call: Callable[..., Any]) -> None:
        self._role, self._call = role, call

    def __getattr__(self, name: str) -> Any:
        return getattr(self._role, name)

    def __call__(self, name: str, written: str, text: str, *more: Any, **options: Any) -> Any:
        role = functools.partial(self._role, name, written, text, *more, **options)
        return self._call(role, lambda: ([nodes.Text(text)], []))


def _as_written(directive: Any) -> list[nodes.Node]:
    """Return a directive's content as a code block, which is then checked like any other."""
    text = "\n".join(directive.content)
    node = nodes.literal_block(text, text, language="python" if parses(text) else "none")
    node.source, node.line = directive.state_machine.get_source_and_line(directive.lineno)
    return [node] if text else []


@functools.cache
def _listen() -> None:
    """Install the audit hook. This is put off, since a hook is permanent and slows every event."""
    audit.listen(["exec", *STARTING], _on_code)


def _on_code(event: str, arguments: tuple[Any, ...]) -> None:
    if (event == "exec" or starts_a_program(event, arguments)) and _is_guarded(_HARMLESS):
        raise _StoppedError


def stop_extension() -> None:
    """Stop the directive or handler that is at work, unless it is only importing a module."""
    if _is_guarded({"importlib"}):
        raise _StoppedError


def starts_a_program(event: str, arguments: tuple[Any, ...]) -> bool:
    """Return whether an audit event starts a program other than git.

    Many sites ask git for the commit or a page's date, and cannot be built without it.
    """
    return event in STARTING and Path(str((*arguments, "")[0])).stem != "git"


def _is_guarded(exempt: Collection[str]) -> bool:
    """Return whether an extension has caused the event, and not by way of these packages."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename != audit.__file__:
        frame = frame.f_back
    frame = frame and frame.f_back
    while frame and frame.f_code is not ExtensionGuard._call.__code__:
        if str(frame.f_globals.get("__name__")).partition(".")[0] in exempt:
            return False
        frame = frame.f_back
    return frame is not None

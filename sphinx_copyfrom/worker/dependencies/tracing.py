"""Record what each stage of a run uses of the library's source files."""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import sys
from collections.abc import Iterator
from itertools import islice
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from ..protocol import wire
from ..protocol.trace import Stage
from . import audit, children, imports, readers

#: After these, code can run where it is not seen: elsewhere, or inside a hook of its own.
_BLINDING = (
    *children.EVENTS,
    *("sys.settrace", "sys.setprofile", "sys.addaudithook", "cpython.PyInterpreterState_New"),
)
#: These ask a function's code only what an outline counts as its header, or where its file is.
_READ_ONLY_THE_HEADER = {
    *("_signature_from_function", "_signature_is_functionlike", "_has_code_flag", "getfile"),
    "getargspec",  # It has left the standard library, and so libraries have copies of it.
    "_update_func_cell_for__class__",  # Of a dataclass with slots, for each of its methods.
}


_recording: Tracer | None = None


def runner_at_work() -> contextlib.AbstractContextManager[None]:
    """For a test runner's set-up, which reads docstrings and lines only to find the examples."""
    return _recording.aside() if _recording else contextlib.nullcontext()


class Tracer:
    def __init__(self, place: str) -> None:
        """``place`` is the library's folder or file. Without one, nothing is recorded."""
        #: The stages so far, or None once anything may have run unseen.
        self.stages: list[str] | None = None
        self._places = [(each, os.path.basename(place)) for each in _spellings(place)]
        self._name = functools.cache(self._name_of)
        self._is_harmless = functools.cache(readers.is_harmless)
        self._is_recording = self._is_blind = self._has_asked = self._is_aside = False
        self._handled: list[CodeType] = []
        self._earlier: list[CodeType] = []
        #: What ran in the imports that a task made.
        self._imported: list[CodeType] = []
        self._opened: set[str] = set()
        self._collected: set[str] = set()
        #: Code of other packages that the library has let see its frames or its functions' code.
        self._onlookers: set[CodeType] = set()
        self._awaits_frames = False
        self._prepared = 0
        if place:
            from . import calls

            with contextlib.suppress(ValueError):
                self._calls, self.stages = calls.Calls(), []
                audit.listen((*_BLINDING, *calls.BLINDING), self._on_blinding)
                audit.listen(["open"], self._on_open)
                audit.listen(["object.__getattr__"], self._on_attribute)
                audit.listen(["sys._getframe"], self._on_frame)
                imports.surround(self._importing)

    @contextlib.contextmanager
    def stage(self, module: str = "") -> Iterator[None]:
        """Record the import of this module, or else the task."""
        if self.stages is None:
            yield
            return
        global _recording
        _recording, activity = self, children.activity()
        # Between stages the library can still run: in a thread, or as a handler of forks.
        self._handled, self._earlier, self._collected = self._calls.take(), [], set()
        self._is_blind, self._has_asked, self._imported = False, False, []
        self._is_recording, self._opened, self._onlookers = True, set(), set()
        self._awaits_frames = bool(module)
        try:
            yield
        except BaseException:
            self._is_blind = True
            raise
        finally:
            self._is_recording = self._awaits_frames = False
            _recording = None
            # The threads that compiled code starts on being imported are pools, waiting for work.
            in_a_thread = not module and self._calls.missed_a_thread()
            codes = self._earlier + self._calls.take(goes_on=bool(module))
            in_a_child = children.activity() != activity and not self._has_asked
            if self._is_blind or in_a_thread or in_a_child:
                self.stop()
            else:
                self.stages.append(wire.dump(self._summary(module, codes)).decode())

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Of what happens here, record only the library's functions that run, and the files."""
        self._earlier += self._so_far()
        before = self._handled, self._opened, self._onlookers, self._is_aside
        self._handled, self._opened, self._onlookers, self._is_aside = [], set(), set(), True
        try:
            yield
        finally:
            self._earlier += [code for code in self._so_far() if self._name(code.co_filename)]
            self._collected |= self._opened
            self._handled, self._opened, self._onlookers, self._is_aside = before

    @contextlib.contextmanager
    def _importing(self) -> Iterator[None]:
        """Keep apart what runs in a task's own import, of which much asks for lines of its own."""
        if self._awaits_frames or self._is_aside or not self._is_recording:
            yield
            return
        self._earlier += self._while_seen()
        self._awaits_frames = True
        yield
        self._awaits_frames = False
        self._imported += self._while_seen()

    def _while_seen(self) -> list[CodeType]:
        """An example that has set a profiler must keep it."""
        self._is_blind |= self._calls.missed_a_thread()
        return [] if self._is_blind else self._so_far()

    def _so_far(self) -> list[CodeType]:
        self._is_recording = False  # Our own use of the profiler blinds nobody.
        codes = self._calls.take()
        self._is_recording = True
        return codes

    def prepare(self) -> None:
        """Work out once, before the forks, what each of them would ask about the loaded files."""
        new = max(0, len(sys.modules) - self._prepared) if self.stages is not None else 0
        self._prepared += new
        for module in list(islice(reversed(sys.modules.values()), new)):
            if type(module) is ModuleType and isinstance(file := vars(module).get("__file__"), str):
                self._name(file)
                self._is_harmless(file)

    def stop(self) -> None:
        if self.stages is not None:
            self.stages = None
            self._calls.stop()

    def _summary(self, module: str, codes: list[CodeType]) -> Stage:
        ran: dict[str, set[int]] = {}
        own = [
            code
            for code in (*codes, *self._imported, *self._handled)
            if self._name(code.co_filename)
        ]
        for code in own:
            lines = ran.setdefault(self._name(code.co_filename), set())
            # A class body, a lambda or an annotation counts as part of the code that holds it.
            is_def = code.co_flags & inspect.CO_NEWLOCALS and not code.co_name.startswith("<")
            if is_def and code.co_name != "__annotate__":
                lines.add(code.co_firstlineno)
        direct, imported, onlookers = (
            [code for code in each if not self._is_harmless(code.co_filename)]
            for each in (() if module else codes, self._imported, self._onlookers)
        )
        return Stage(
            module,
            {name: sorted(ran[name]) for name in sorted(ran)},
            tuple(sorted(self._opened)),
            tuple(sorted(self._collected)),
            # What a shared import does with a docstring is found out when that docstring changes.
            reads_docstrings=any(map(readers.reads_docstrings, (*direct, *imported))),
            reads_lines=any(map(readers.reads_lines, (*direct, *onlookers, *own))),
        )

    def _name_of(self, path: str) -> str:
        for spelling in _spellings(path) if path.endswith(".py") else ():
            for place, name in self._places:
                if spelling == place or spelling.startswith(place + os.sep):
                    return name + spelling[len(place) :].replace(os.sep, "/")
        return ""

    def _on_blinding(self, event: str, arguments: tuple[Any, ...]) -> None:
        if children.asks_the_system(event, arguments):
            self._has_asked = True
        else:
            self._is_blind |= self._is_recording

    def _on_open(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._is_recording and isinstance(arguments[0], str | bytes | os.PathLike):
            path = os.fsdecode(arguments[0])
            name = path.endswith(".py") and self._name(os.path.abspath(path))
            if name and not _is_incidental(audit.caller()):
                self._opened.add(name)

    def _on_attribute(self, event: str, arguments: tuple[Any, ...]) -> None:
        """A function whose code is taken may be compiled or copied, and so act without running."""
        target, attribute = arguments
        if attribute == "__code__" and self._is_recording and type(target) is FunctionType:
            frame = audit.caller()
            if frame and frame.f_globals is globals():
                return  # It is the line below.
            if not frame or frame.f_code.co_name not in _READ_ONLY_THE_HEADER:
                self._handled.append(target.__code__)
                if frame and self._name(self._handled[-1].co_filename):
                    self._onlookers.add(frame.f_code)

    def _on_frame(self, event: str, arguments: tuple[Any, ...]) -> None:
        """During an import, most code that asks for a line asks for one of another package."""
        if not self._awaits_frames:
            return
        self._awaits_frames = False  # The next line raises this very event.
        frame, called = audit.caller(), list[CodeType]()
        while frame and not readers.is_ours((code := frame.f_code).co_filename):
            if self._name(code.co_filename):
                self._onlookers.update(called)
                break
            called.append(code)
            frame = None if code.co_name == "<module>" else frame.f_back
        self._awaits_frames = True


def _spellings(path: str) -> Iterator[str]:
    yield os.path.abspath(path)
    yield os.path.realpath(path)


def _is_incidental(frame: FrameType | None) -> bool:
    """Whether a file is opened to import it, or to quote a line in a warning or in our summary."""
    quotes = False
    while frame:
        file, function = frame.f_code.co_filename, frame.f_code.co_name
        module = readers.standard_module(file)
        if module == "importlib" and function == "get_code":
            return True
        if quotes and (module in ("warnings", "_py_warnings") or readers.is_ours(file)):
            return True
        if not readers.is_harmless(file):
            return False
        quotes |= module == "linecache"
        frame = frame.f_back
    return False

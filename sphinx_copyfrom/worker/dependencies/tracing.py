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

#: After these audit events, code can run untraced: in another process or interpreter, or in a hook.
_BLINDING = (
    *children.EVENTS,
    *("sys.settrace", "sys.setprofile", "sys.addaudithook", "cpython.PyInterpreterState_New"),
)
#: Functions that read from ``__code__`` only its file, or what an outline counts as the header.
_HEADER_READERS = {
    *("_signature_from_function", "_signature_is_functionlike", "_has_code_flag", "getfile"),
    "getargspec",  # Removed from the standard library, so libraries have copies of it.
    "_update_func_cell_for__class__",  # A dataclass with slots calls it for each method.
}


_active_tracer: Tracer | None = None


def in_test_runner() -> contextlib.AbstractContextManager[None]:
    """Return a context for a test runner's set-up.

    The runner reads docstrings and lines only to find examples, so those reads are not recorded.
    """
    return _active_tracer.runner_setup() if _active_tracer else contextlib.nullcontext()


def note_collected(path: str) -> None:
    """Record that a test runner has searched this file's docstrings for the task's examples."""
    if _active_tracer:
        _active_tracer.note_collected(path)


class Tracer:
    """Records the library's functions that run, and its files that are read, in each stage."""

    def __init__(self, place: str) -> None:
        """Trace the library at ``place``, its folder or file. If that is empty, record nothing."""
        #: The stages so far, or None once anything may have run unseen.
        self.stages: list[str] | None = None
        self._places = [(path, os.path.basename(place)) for path in _spellings(place)]
        self._library_file = functools.cache(self._find_library_file)
        self._is_harmless = functools.cache(readers.is_harmless)
        self._is_recording = False
        #: Whether code may have run untraced in this stage.
        self._is_incomplete = False
        #: Whether this stage has started a program that only reports on the machine.
        self._has_queried_system = False
        self._is_in_runner = False
        #: Code that counts as used because it was inspected, or ran between two stages.
        self._touched: list[CodeType] = []
        #: Code that ran in this stage and was already taken from the collector.
        self._earlier: list[CodeType] = []
        #: Code that ran in the imports that the task made.
        self._imported: list[CodeType] = []
        self._opened: set[str] = set()
        self._collected: set[str] = set()
        #: Code of other packages that has had access to the library's frames or code objects.
        self._inspectors: set[CodeType] = set()
        self._watches_frames = False
        self._prepared_modules = 0
        if place:
            from . import calls

            with contextlib.suppress(ValueError):
                self._calls, self.stages = calls.Calls(self._is_reader), []
                audit.listen((*_BLINDING, *calls.BLINDING), self._on_untraceable)
                audit.listen(["open"], self._on_open)
                audit.listen(["object.__getattr__"], self._on_attribute)
                audit.listen(["sys._getframe"], self._on_frame)
                imports.surround(self._importing)

    @contextlib.contextmanager
    def stage(self, module: str = "") -> Iterator[None]:
        """Record the import of this module as one stage. Without a module, record the task."""
        if self.stages is None:
            yield
            return
        global _active_tracer
        _active_tracer, activity = self, children.activity()
        # Between stages the library can still run: in a thread, or in a fork handler.
        self._touched = self._calls.take()
        self._earlier = []
        self._collected = set()
        self._is_incomplete = False
        self._has_queried_system = False
        self._imported = []
        self._is_recording = True
        self._opened = set()
        self._inspectors = set()
        self._watches_frames = bool(module)
        try:
            yield
        except BaseException:
            self._is_incomplete = True
            raise
        finally:
            self._is_recording = self._watches_frames = False
            _active_tracer = None
            # The threads that compiled code starts on being imported are pools, waiting for work.
            in_a_thread = not module and self._calls.missed_a_thread()
            codes = self._earlier + self._calls.take(resume=bool(module))
            in_a_child = children.activity() != activity and not self._has_queried_system
            if self._is_incomplete or in_a_thread or in_a_child:
                self.stop()
            else:
                self.stages.append(wire.dump(self._summary(module, codes)).decode())

    @contextlib.contextmanager
    def runner_setup(self) -> Iterator[None]:
        """Record only the library's functions while a test runner collects."""
        self._earlier += self._take_calls()
        before = self._touched, self._opened, self._inspectors, self._is_in_runner
        self._touched = []
        self._opened = set()
        self._inspectors = set()
        self._is_in_runner = True
        try:
            yield
        finally:
            self._earlier += [
                code for code in self._take_calls() if self._library_file(code.co_filename)
            ]
            self._touched, self._opened, self._inspectors, self._is_in_runner = before

    def note_collected(self, path: str) -> None:
        self._collected.update(filter(None, [self._library_file(path)]))

    @contextlib.contextmanager
    def _importing(self, module: str) -> Iterator[None]:
        """Record an import that the task makes apart from the rest of the task.

        Much code that runs on import reads line numbers, but only those of its own package.
        """
        if self._watches_frames or self._is_in_runner or not self._is_recording:
            yield
            return
        self._earlier += self._take_if_complete()
        self._watches_frames = True
        yield
        self._watches_frames = False
        self._imported += self._take_if_complete()

    def _take_if_complete(self) -> list[CodeType]:
        """Return the code that ran since the last call, unless the trace is already incomplete.

        Collecting would replace a profiler that the example has set.
        """
        self._is_incomplete |= self._calls.missed_a_thread()
        return [] if self._is_incomplete else self._take_calls()

    def _take_calls(self) -> list[CodeType]:
        """Return the code that ran since the last call."""
        self._is_recording = False  # Do not count our use of the profiler as the example's.
        codes = self._calls.take()
        self._is_recording = True
        return codes

    def prepare(self) -> None:
        """Classify the files of newly loaded modules once, so that no fork has to."""
        new = max(0, len(sys.modules) - self._prepared_modules) if self.stages is not None else 0
        self._prepared_modules += new
        for module in list(islice(reversed(sys.modules.values()), new)):
            if type(module) is ModuleType and isinstance(file := vars(module).get("__file__"), str):
                self._library_file(file)
                self._is_harmless(file)

    def stop(self) -> None:
        """Stop tracing for good, and discard the stages."""
        if self.stages is not None:
            self.stages = None
            self._calls.stop()

    def _is_reader(self, code: CodeType) -> bool:
        """Return whether it matters in which stage the code runs."""
        if self._is_harmless(code.co_filename):
            return False
        return readers.reads_docstrings(code) or readers.reads_lines(code)

    def _summary(self, module: str, codes: list[CodeType]) -> Stage:
        ran: dict[str, set[int]] = {}
        library_code = [
            code
            for code in (*codes, *self._imported, *self._touched)
            if self._library_file(code.co_filename)
        ]
        for code in library_code:
            lines = ran.setdefault(self._library_file(code.co_filename), set())
            # A class body, a lambda or an annotation counts as part of the code that holds it.
            is_def = code.co_flags & inspect.CO_NEWLOCALS and not code.co_name.startswith("<")
            if is_def and code.co_name != "__annotate__":
                lines.add(code.co_firstlineno)
        direct, imported, inspectors = (
            [code for code in group if not self._is_harmless(code.co_filename)]
            for group in (() if module else codes, self._imported, self._inspectors)
        )
        return Stage(
            module,
            {name: sorted(ran[name]) for name in sorted(ran)},
            tuple(sorted(self._opened)),
            tuple(sorted(self._collected)),
            # Whether a shared import reads a docstring is checked only when that docstring changes.
            reads_docstrings=any(map(readers.reads_docstrings, (*direct, *imported))),
            reads_lines=any(map(readers.reads_lines, (*direct, *inspectors, *library_code))),
        )

    def _find_library_file(self, path: str) -> str:
        """Return a library source file's path from the package down, or "" for any other file."""
        for spelling in _spellings(path) if path.endswith(".py") else ():
            for place, name in self._places:
                if spelling == place or spelling.startswith(place + os.sep):
                    return name + spelling[len(place) :].replace(os.sep, "/")
        return ""

    def _on_untraceable(self, event: str, arguments: tuple[Any, ...]) -> None:
        if children.is_system_query(event, arguments):
            self._has_queried_system = True
        else:
            self._is_incomplete |= self._is_recording

    def _on_open(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._is_recording and isinstance(arguments[0], str | bytes | os.PathLike):
            path = os.fsdecode(arguments[0])
            name = self._library_file(os.path.abspath(path)) if path.endswith(".py") else ""
            if name and not _is_incidental(audit.caller()):
                self._opened.add(name)

    def _on_attribute(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Count a function as used when its ``__code__`` is read.

        The code may be compiled or copied, and so have an effect without running.
        """
        target, attribute = arguments
        if attribute == "__code__" and self._is_recording and type(target) is FunctionType:
            frame = audit.caller()
            if frame and frame.f_globals is globals():
                return  # This method's own read of `__code__` raised the event.
            if not frame or frame.f_code.co_name not in _HEADER_READERS:
                self._touched.append(target.__code__)
                if frame and self._library_file(self._touched[-1].co_filename):
                    self._inspectors.add(frame.f_code)

    def _on_frame(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Record code that inspects the stack during an import, if the library called that code.

        Most code that reads a line number during an import reads one of another package.
        """
        if not self._watches_frames:
            return
        self._watches_frames = False  # The next line raises this very event.
        frame, called = audit.caller(), list[CodeType]()
        while frame and not readers.is_worker_file((code := frame.f_code).co_filename):
            if self._library_file(code.co_filename):
                self._inspectors.update(called)
                break
            called.append(code)
            frame = None if code.co_name == "<module>" else frame.f_back
        self._watches_frames = True


def _spellings(path: str) -> Iterator[str]:
    """Yield the absolute path, and then the path with symbolic links resolved."""
    yield os.path.abspath(path)
    yield os.path.realpath(path)


def _is_incidental(frame: FrameType | None) -> bool:
    """Return whether a file is opened only to be imported, or quoted in a warning or error."""
    quotes = False
    while frame:
        file, function = frame.f_code.co_filename, frame.f_code.co_name
        module = readers.standard_module(file)
        if module == "importlib" and function == "get_code":
            return True
        if quotes and (module in ("warnings", "_py_warnings") or readers.is_worker_file(file)):
            return True
        if not readers.is_harmless(file):
            return False
        quotes |= module == "linecache"
        frame = frame.f_back
    return False

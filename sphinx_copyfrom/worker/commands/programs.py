"""Find the program that a command names, and take it as far as its parser."""

from __future__ import annotations

import ast
import contextlib
import importlib
import importlib.util
import pkgutil
import runpy
import sys
from collections.abc import Iterator
from types import ModuleType

from ..protocol.commands import Answer, ParseCommand, Parsed, unknown
from ..protocol.jobs import Job
from ..scratch import Events, Scratch
from . import with_click
from .stopping import until_parsing

_PARSER_PACKAGES = {"argparse", *with_click.PACKAGES}
#: Through how many modules a program may hand its arguments on.
_HOPS = 2
_NO_PARSER = unknown("the program shows no argparse or click parser, and is never run")


def perform(task: ParseCommand, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit what the program's parser makes of the arguments."""
    sys.argv = [task.program, *task.arguments]
    start = _start_script if ":" in task.target else _start_module
    seconds = min(job.limits.seconds, job.limits.import_seconds) / 4
    events.emit(until_parsing(lambda: start(task), task.target.partition(":")[0], seconds))


def _start_script(task: ParseCommand) -> Parsed | None:
    """Call an entry point if it leads to a parser. Return the answer, if it needs no call."""
    entry = pkgutil.resolve_name(task.target)
    if not task.arguments:
        return Parsed(Answer.ACCEPTED)
    if not _leads_to_parser(entry, task.target.partition(":")[0], _HOPS):
        return _NO_PARSER
    entry()
    return None


def _start_module(task: ParseCommand) -> Parsed | None:
    """Do for ``python -m`` what ``_start_script`` does for an entry point."""
    name, *parts = task.target.split(".")
    spec = importlib.util.find_spec(name)
    for part in (*parts, "__main__"):
        folders = spec.submodule_search_locations if spec else None
        if folders is None and part == "__main__":
            break
        parent, name = name, f"{name}.{part}"
        if not (spec := None if folders is None else importlib.util.find_spec(name)):
            known = (f"{parent}.{each.name}" for each in pkgutil.iter_modules(folders or []))
            return Parsed(Answer.NO_MODULE, name, () if part == "__main__" else tuple(known))
    if not task.arguments:
        return Parsed(Answer.ACCEPTED)
    if not _module_has_parser(name, _HOPS):
        return _NO_PARSER
    runpy.run_module(name, run_name="__main__", alter_sys=True)
    return None


def _leads_to_parser(called: object, caller: str, hops: int) -> bool:
    """Return whether an object is a command of click, or is from a module that has a parser."""
    if with_click.is_command(called):
        return True
    home = called.__name__ if isinstance(called, ModuleType) else getattr(called, "__module__", "")
    is_own = str(home).partition(".")[0] == caller.partition(".")[0]
    return is_own and _module_has_parser(home, hops)


def _module_has_parser(name: str, hops: int) -> bool:
    """Return whether a module imports a parser, or calls into one of the library's that does."""
    spec = importlib.util.find_spec(name)
    get_source = getattr(spec and spec.loader, "get_source", None)
    if not (spec and get_source):
        return False
    nodes = list(ast.walk(ast.parse(get_source(name) or "")))
    imports = list(_imports(nodes, spec.parent or ""))
    if any(module.partition(".")[0] in _PARSER_PACKAGES for _, module, _ in imports):
        return True
    callees = (node.func for node in nodes if isinstance(node, ast.Call))
    called = {ast.unparse(callee).partition(".")[0] for callee in callees}
    for bound, module, member in imports if hops else ():
        if bound in called and module.partition(".")[0] == name.partition(".")[0]:
            with contextlib.suppress(ImportError, AttributeError):
                found = importlib.import_module(module)
                if member:
                    found = getattr(__import__(module, fromlist=[member]), member)
                if _leads_to_parser(found, name, hops - 1):
                    return True
    return False


def _imports(nodes: list[ast.AST], package: str) -> Iterator[tuple[str, str, str]]:
    """Yield the name that each import binds, its module, and the member that it takes or ""."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((a.asname or a.name.partition(".")[0], a.name, "") for a in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from ((alias.asname or alias.name, module, alias.name) for alias in node.names)

"""Tell what the library knows about names: docstrings, sources, signatures and members."""

from __future__ import annotations

import contextlib
import inspect
import sys
import textwrap
from typing import Any

from . import errors, imports, origins, signatures
from .resolve import BrokenModuleError, Trail, resolve
from .scratch import Events


def describe_all(job: dict[str, Any], events: Events) -> None:
    events.emit(version=_version(job["library"]))
    finder = origins.Finder(job["library"])
    for name in job["names"]:
        try:
            facts = _describe(resolve(name, job["broken"], events), job, finder)
        except BrokenModuleError as error:
            facts = {"broken": error.module, "error": error.summary}
        except BaseException as error:
            facts = {"broken": name, "error": errors.summary(error)}
        events.emit(name=name, facts=facts)


def _version(library: str) -> str:
    if library in sys.stdlib_module_names:
        return sys.version.split()[0]
    with contextlib.suppress(Exception):
        if isinstance(version := sys.modules[library].__version__, str):
            return str(version)
    from importlib import metadata

    with contextlib.suppress(Exception):
        return metadata.version(library)
    with contextlib.suppress(Exception):  # Slow, since it reads every distribution's file list.
        return metadata.version(metadata.packages_distributions()[library][0])
    return ""


def _describe(trail: Trail, job: dict[str, Any], finder: origins.Finder) -> dict[str, Any]:
    target = trail.objects[-1]
    home = _home(trail)
    file, line = finder.definition(target, home)
    facts: dict[str, Any] = {"file": file, "line": line}
    if not trail.complete:
        if trail.is_only_known_when_running():
            return {**facts, "kind": "unknowable"}
        found = ".".join(trail.parts[: len(trail.objects)])
        return {**facts, "kind": "missing", "longest": found, "near": trail.near_names()}
    facts["kind"] = signatures.kind(trail)
    if job["want"] == "docstring":
        doc = _docstring(target)[: job["limits"]["docstring_characters"] + 1]
        needed = {trail.module.__name__, home.__name__}
        facts.update(
            finder.docstring(doc, file, line),
            text=doc,
            qualname=str(getattr(origins.unwrap(target), "__qualname__", "")),
            module=home.__name__,
            preload=sorted(name for name in needed - imports.base if name in sys.modules),
        )
    elif job["want"] == "source":
        with contextlib.suppress(OSError, TypeError):
            facts["text"] = _dedent(inspect.getsource(origins.unwrap(target)))
    elif job["want"] == "signature":
        facts.update(signatures.describe(trail, _docstring(target)))
    elif job["want"] == "members":
        facts["members"] = _members(target)
    return facts


def _home(trail: Trail) -> Any:
    """The module whose names doctest would give the object's examples."""
    target = trail.objects[-1]
    if inspect.ismodule(target):
        return target
    owners = [o for o in trail.objects[-2:-1] if inspect.isclass(o)]
    for source in (target, origins.unwrap(target), getattr(target, "__objclass__", None), *owners):
        name = getattr(source, "__module__", None)
        # An instance reports the module of its class, such as functools for a partial.
        is_own = str(name).partition(".")[0] == trail.parts[0] or inspect.isfunction(source)
        if isinstance(name, str) and name in sys.modules and is_own:
            return sys.modules[name]
    return trail.module


def _docstring(target: Any) -> str:
    if inspect.isclass(target):
        doc = vars(target).get("__doc__")
        doc = target.__doc__ if doc is not None else None
        return inspect.cleandoc(doc) if isinstance(doc, str) else ""
    return inspect.getdoc(target) or ""


def _dedent(source: str) -> str:
    # textwrap.dedent alone does nothing if a string inside the method starts at the margin.
    margin = source[: len(source) - len(source.lstrip(" \t"))]
    return textwrap.dedent("\n".join(line.removeprefix(margin) for line in source.split("\n")))


def _members(target: Any) -> list[str]:
    declared = getattr(target, "__all__", None) if inspect.ismodule(target) else None
    names = []
    for name in declared or dir(target):
        member = inspect.getattr_static(target, name, None)
        if name.startswith("_") or inspect.ismodule(member):
            continue
        if inspect.ismodule(target) and not declared:
            # Without __all__, what the module imported from elsewhere is not its own.
            owner = getattr(member, "__module__", None) or target.__name__
            if _package(str(owner)) != _package(target.__name__):
                continue
        names.append(name)
    return sorted(set(names))


def _package(module: str) -> str:
    return module.partition(".")[0].lstrip("_")

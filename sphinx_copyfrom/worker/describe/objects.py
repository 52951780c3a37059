"""Tell what the library knows about names: docstrings, sources, signatures and members."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import textwrap
from dataclasses import replace
from typing import Any

from .. import errors
from ..dependencies import imports, places
from ..dependencies.installs import distribution_of
from ..protocol.describe import (
    Broken,
    Describe,
    Detail,
    Facts,
    ObjectKind,
    Version,
    WrittenDocstring,
)
from ..protocol.jobs import Job, Limits
from ..scratch import Events, Scratch
from . import attributes, docstrings, origins, signatures
from .resolve import BrokenModuleError, ResolvedName, module_named, resolve


def perform(task: Describe, job: Job, scratch: Scratch, events: Events) -> None:
    events.emit(Version(_version(job.library)))
    broken = {each.module: each.error for each in task.broken}
    for name in task.names:
        try:
            if task.detail is Detail.LISTING:
                events.emit(_listing(name, module_named(name, broken, events)))
            elif task.detail is Detail.API_ENTRY:
                events.emit(_api_entry(resolve(name, broken, events), job.limits))
            else:
                events.emit(describe(resolve(name, broken, events), task.detail, job.limits))
        except BrokenModuleError as error:
            events.emit(Broken(name, error.module, error.summary))
        except BaseException as error:
            events.emit(Broken(name, name, errors.summary(error)))


def _version(library: str) -> str:
    if library in sys.stdlib_module_names:
        return sys.version.split()[0]
    with contextlib.suppress(Exception):
        if isinstance(version := sys.modules[library].__version__, str):
            return str(version)
    with contextlib.suppress(Exception):
        # The parts of a namespace package each have a version of their own.
        if sys.modules[library].__file__ and (owner := distribution_of(library)):
            return owner.version
    return ""


def _listing(name: str, module: Any) -> Facts:
    from .listing import listed_in

    if places.is_hidden(name.partition(".")[0]):
        return Facts(name, ObjectKind.MISSING)
    return Facts(name, ObjectKind.MODULE, listed=tuple(listed_in(module)))


def _api_entry(resolved: ResolvedName, limits: Limits) -> Facts:
    from .listing import listed_under

    facts = describe(resolved, Detail.EXISTENCE, limits)
    if not resolved.complete:
        return facts
    parent = resolved.objects[-2] if resolved.objects[1:] else None
    return replace(facts, listed=tuple(listed_under(facts.name, resolved.objects[-1], parent)))


def describe(resolved: ResolvedName, detail: Detail, limits: Limits) -> Facts:
    """Return what is known of a name, as far as it was resolved."""
    try:
        return _describe(resolved, detail, limits)
    except Exception:
        # A proxy that is not bound yet raises whatever it is asked, but it does exist.
        is_proxy = attributes.makes_up_attributes(type(resolved.objects[-1]))
        if not is_proxy or detail not in (Detail.EXISTENCE, Detail.SIGNATURE, Detail.CLAIMS):
            raise
        kind = ObjectKind.VALUE if resolved.complete else ObjectKind.UNKNOWABLE
        return Facts(".".join(resolved.parts), kind)


def _describe(resolved: ResolvedName, detail: Detail, limits: Limits) -> Facts:
    target = _documented(resolved.objects[-1])
    home = _home(resolved, target)
    path, line = origins.definition(target)
    if not (path and line):
        path, line = str(origins.attribute(home, "__file__") or ""), 0
    facts = Facts(
        ".".join(resolved.parts), ObjectKind.UNKNOWABLE, docstrings.relative(path, resolved), line
    )
    if not resolved.complete:
        if resolved.may_exist_at_runtime():
            return facts
        found = ".".join(resolved.parts[: len(resolved.objects)])
        near = tuple(resolved.near_names())
        return replace(facts, kind=ObjectKind.MISSING, longest=found, near=near)
    facts = replace(facts, kind=signatures.kind(resolved), receiver=resolved.receiver)
    if detail is Detail.DOCSTRING:
        doc = docstrings.text_of(target)[: limits.docstring_characters + 1]
        needed = {resolved.module.__name__, home.__name__}
        if (written := docstrings.locate(doc, target, resolved)).shifts:
            facts = replace(facts, file=written.file, line=written.line, shifts=written.shifts)
        return replace(
            facts,
            text=doc,
            qualname=str(getattr(origins.unwrap(target), "__qualname__", "")),
            module=home.__name__,
            preload=tuple(sorted(name for name in needed - imports.base if name in sys.modules)),
        )
    if detail is Detail.PROSE:
        texts = (text[: limits.docstring_characters] for text in _texts_about(target, facts.kind))
        return replace(facts, docstrings=tuple(WrittenDocstring(text) for text in texts if text))
    if detail is Detail.SOURCE:
        with contextlib.suppress(OSError, TypeError):
            return replace(facts, text=_dedent(inspect.getsource(origins.unwrap(target))))
    if detail is Detail.CLAIMS and callable(target) and facts.kind is not ObjectKind.VALUE:
        most = limits.docstring_characters + 1
        return replace(facts, **docstrings.docstring_facts(resolved, target, most))
    if detail is Detail.SIGNATURE:
        # A signature in the docstring of a partial's function is not the partial's.
        own_doc = docstrings.text_of(target) if target is resolved.objects[-1] else ""
        return replace(facts, **signatures.describe(resolved, own_doc))
    if detail is Detail.MEMBERS:
        return replace(facts, members=tuple(_members(target)))
    return facts


def _documented(target: Any) -> Any:
    """The function of a partial or partialmethod, unless that was given a docstring of its own."""
    while True:
        if inspect.isfunction(target) and not target.__doc__:
            made = vars(target)  # Python 3.13 renamed the attribute.
            target = made.get("__partialmethod__") or made.get("_partialmethod") or target
        is_partial = issubclass(type(target), functools.partial | functools.partialmethod)
        if not is_partial or vars(target).get("__doc__"):
            return target
        target = target.func


def _texts_about(target: Any, kind: ObjectKind) -> list[str]:
    """Return an object's docstring, and for a class those of the constructors that it defines."""
    if kind is ObjectKind.VALUE and target.__doc__ == type(target).__doc__:
        return []  # The docstring of a constant is that of its type.
    texts = [docstrings.text_of(target)]
    for name in ("__init__", "__new__") if kind is ObjectKind.CLASS else ():
        constructor = getattr(target, name) if name in vars(target) else None
        # Python itself writes the docstrings of a named tuple's constructor.
        if (
            inspect.isfunction(constructor)
            and constructor.__doc__
            and not issubclass(target, tuple)
        ):
            texts.append(docstrings.text_of(constructor))
    return list(dict.fromkeys(texts))


def _home(resolved: ResolvedName, target: Any) -> Any:
    """The module whose names doctest would give the object's examples."""
    if inspect.ismodule(target):
        return target
    owners = [o for o in resolved.objects[-2:-1] if inspect.isclass(o)]
    for source in (target, origins.unwrap(target), getattr(target, "__objclass__", None), *owners):
        name = getattr(source, "__module__", None)
        # An instance reports the module of its class, such as functools for a partial.
        is_own = str(name).partition(".")[0] == resolved.parts[0] or inspect.isfunction(source)
        if isinstance(name, str) and name in sys.modules and is_own:
            return sys.modules[name]
    return resolved.module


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
            if type(member) is dict and name.islower():  # A table for the module's own use.
                continue
        names.append(name)
    return sorted(set(names))


def _package(module: str) -> str:
    return module.partition(".")[0].lstrip("_")

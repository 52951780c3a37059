"""Read the parameters of a live function or of a stub, with their text in the source."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import linecache
import re
import sys
import typing
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..protocol.signatures import DefaultValue, LiveParameter, Passing, ValueKind
from . import defaults, hints, origins, spelling

_EMPTY = inspect.Parameter.empty
_DEF = re.compile(r"\s*(?:async +)?(?=def )")
_ENDS_HEADER = re.compile(r":\s*(?:#.*)?$")
_MAX_HEADER_LINES = 300
#: PEP 484's ``__x`` for a positional-only parameter. In a class, Python mangles it to
#: ``_Class__x``.
_DUNDER = re.compile(r"(?:_[^\W_]\w*?)?__([^\W\d_]\w*)(?<!__)")


def of_live(function: Any, has_self: bool, home: object = None) -> tuple[LiveParameter, ...] | None:
    """Return a callable's parameters, or None if it has no signature.

    ``home`` is the module that holds the callable, and may have built it from another function.
    """
    try:
        live = list(hints.signature(function).parameters.values())
    except (TypeError, ValueError):
        return None
    source = origins.unwrap(function.func if type(function) is functools.partial else function)
    if inspect.isclass(source):
        constructors = map(origins.unwrap, (source.__init__, source.__new__))
        source = next(filter(inspect.isfunction, constructors), source)
    written = {parameter.name: parameter for parameter in _in_source(source)}
    found = []
    for actual in live:
        parameter = _annotated(actual, written.get(actual.name))
        if actual.default is not _EMPTY:
            written_default = written[actual.name].default if actual.name in written else None
            text, value = _default(actual, written_default, source, (function, home))
            parameter = replace(parameter, default=text or value.text or "...", value=value)
        found.append(parameter)
    return _without_self(found) if has_self else tuple(found)


def of_stub(arguments: ast.arguments, has_self: bool) -> tuple[LiveParameter, ...]:
    """Return the parameters of a function in a stub."""
    found = list(_written(arguments, ""))
    return by_convention(_without_self(found) if has_self else tuple(found))


def by_convention(parameters: tuple[LiveParameter, ...]) -> tuple[LiveParameter, ...]:
    """Return the parameters with each leading ``__x`` turned into a positional-only ``x``."""
    found = list(parameters)
    for index, parameter in enumerate(parameters):
        if parameter.passing > Passing.EITHER or not (match := _DUNDER.fullmatch(parameter.name)):
            break
        is_free = all(other.name != match[1] for other in parameters)
        name = match[1] if is_free else parameter.name
        found[index] = replace(parameter, name=name, passing=Passing.POSITION_ONLY)
    return tuple(found)


def _without_self(found: list[LiveParameter]) -> tuple[LiveParameter, ...]:
    starts_with_positional = bool(found) and found[0].passing <= Passing.EITHER
    return tuple(found[1:] if starts_with_positional else found)


def _annotated(live: inspect.Parameter, written: LiveParameter | None) -> LiveParameter:
    """Return a parameter with its annotation, but without its default."""
    hint, evaluated = "", live.annotation
    if evaluated is not _EMPTY:
        # The metadata of `Annotated` holds values, which may be private to this machine.
        evaluated = (
            evaluated.__origin__ if typing.get_origin(evaluated) is typing.Annotated else evaluated
        )
        hint = evaluated if isinstance(evaluated, str) else inspect.formatannotation(evaluated)
        hint = "" if "Annotated[" in hint else defaults.expression(hint)
    annotation = (written.annotation if written else "") or hint
    found = LiveParameter(live.name, Passing(live.kind), None, annotation)
    return replace(found, hint=hint if hint != annotation else "")


def _default(
    live: inspect.Parameter, text: str | None, source: Any, owners: tuple[Any, Any]
) -> tuple[str | None, DefaultValue]:
    """Return a default's source text, if it is known and still holds, and its value."""
    if not inspect.isfunction(source) and origins.attribute(source, "__text_signature__"):
        # The default was parsed from `__text_signature__`, so it is public.
        return None, defaults.value_of(live.default)
    if text and not _is_original_default(live, source):
        text = None
    elif not text and inspect.isclass(owners[0]):
        text, source = spelling.of_field(owners[0], live.name) or (None, source)
    with contextlib.suppress(ValueError, TypeError, SyntaxError):
        literal = ast.literal_eval(text or "")
        value = defaults.value_of(live.default)
        if value.kind is ValueKind.CONSTANT and literal == live.default:
            return text, value
        text = None  # The function's defaults have been changed since, or a list has grown.
    if text and "<locals>" in source.__qualname__:  # The text may name a factory's local variables.
        text = None
    holders = [source] if text else [source, *owners]
    files = [origins.definition(holder)[0] for holder in holders]
    module = sys.modules.get(origins.attribute(source, "__module__"))
    names = origins.attribute(source, "__globals__") or origins.attribute(module, "__dict__") or {}
    return text, spelling.public_value(live.default, text, files, names)


def _is_original_default(live: inspect.Parameter, function: Any) -> bool:
    """Return whether the signature's default is the one that the function was defined with.

    A partial or a ``__signature__`` may give another default than the source does.
    """
    code = function.__code__
    names = reversed(code.co_varnames[: code.co_argcount])
    positional = dict(zip(names, reversed(function.__defaults__ or ()), strict=False))
    return {**positional, **(function.__kwdefaults__ or {})}.get(live.name, _EMPTY) is live.default


def _in_source(function: Any) -> Iterator[LiveParameter]:
    """Yield a function's parameters as its source has them.

    Only the function's header is parsed, since a module may have thousands of lines.
    """
    if not inspect.isfunction(function):
        return
    code = function.__code__
    first = code.co_firstlineno - 1
    path = code.co_filename
    if path.startswith("<frozen "):
        path = function.__globals__.get("__file__", path)
    elif path.startswith("<"):  # Generated source, as from attrs, which no author wrote.
        return
    lines = linecache.getlines(path)[first : first + _MAX_HEADER_LINES]
    header = ""
    for line in lines if code.co_name.isidentifier() else ():
        if not header and not _DEF.match(line):
            continue
        header += line if header else _DEF.sub("", line, count=1)
        if ":" in line:
            text = f"{header} pass" if _ENDS_HEADER.search(line) else header
            with contextlib.suppress(SyntaxError, ValueError):
                node = ast.parse(text).body[0]
                if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                    yield from _written(node.args, text)
                return


def _written(arguments: ast.arguments, source: str) -> Iterator[LiveParameter]:
    """Yield the parameters in a syntax tree. ``source`` gives the exact text of numbers."""

    def text(node: ast.expr) -> str:
        # Only numbers lose their spelling when unparsed: 0o600, 1e-5, 1_000.
        numbers = (n for n in ast.walk(node) if isinstance(n, ast.Constant))
        if node.lineno == node.end_lineno and any(type(n.value) in (int, float) for n in numbers):
            line = source.split("\n")[node.lineno - 1] if source else ""
            if exact := line.encode()[node.col_offset : node.end_col_offset].decode():
                return defaults.expression(exact)
        return defaults.expression(ast.unparse(node))

    def parameter(
        node: ast.arg, passing: Passing, default: ast.expr | None = None
    ) -> LiveParameter:
        annotation = ast.unparse(node.annotation) if node.annotation else ""
        return LiveParameter(node.arg, passing, text(default) if default else None, annotation)

    positional = [*arguments.posonlyargs, *arguments.args]
    padded = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    for index, (node, default) in enumerate(zip(positional, padded, strict=True)):
        is_only = index < len(arguments.posonlyargs)
        yield parameter(node, Passing.POSITION_ONLY if is_only else Passing.EITHER, default)
    if arguments.vararg:
        yield parameter(arguments.vararg, Passing.STAR)
    for node, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield parameter(node, Passing.KEYWORD_ONLY, default)
    if arguments.kwarg:
        yield parameter(arguments.kwarg, Passing.DOUBLE_STAR)

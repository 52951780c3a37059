"""The parameters of a live function or of a stub, with what their source says of them."""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..protocol.signatures import LiveParameter, Passing, ValueKind
from . import defaults, hints, origins

_EMPTY = inspect.Parameter.empty
_DEF = re.compile(r"\s*(?:async +)?(?=def )")
_ENDS_HEADER = re.compile(r":\s*(?:#.*)?$")
_MOST_HEADER_LINES = 300
#: PEP 484's way to write a positional-only parameter. In a class, Python puts its name in front.
_DUNDER = re.compile(r"(?:_[^\W_]\w*?)?__([^\W\d_]\w*)(?<!__)")


def of_live(function: Any, has_self: bool) -> tuple[LiveParameter, ...] | None:
    try:
        live = list(hints.signature(function).parameters.values())
    except (TypeError, ValueError):
        return None
    source = origins.unwrap(function)
    if inspect.isclass(source):
        source = origins.unwrap(source.__init__)
    written = {each.name: each for each in _in_source(source)}
    found = [_parameter(each, written.get(each.name), source) for each in live]
    return _without_self(found) if has_self else tuple(found)


def of_stub(arguments: ast.arguments, has_self: bool) -> tuple[LiveParameter, ...]:
    found = list(_written(arguments, ""))
    return by_convention(_without_self(found) if has_self else tuple(found))


def by_convention(parameters: tuple[LiveParameter, ...]) -> tuple[LiveParameter, ...]:
    """With a leading ``__x`` as the positional-only ``x``."""
    found = list(parameters)
    for index, each in enumerate(parameters):
        if each.passing > Passing.EITHER or not (match := _DUNDER.fullmatch(each.name)):
            break
        is_free = all(other.name != match[1] for other in parameters)
        name = match[1] if is_free else each.name
        found[index] = replace(each, name=name, passing=Passing.POSITION_ONLY)
    return tuple(found)


def _without_self(found: list[LiveParameter]) -> tuple[LiveParameter, ...]:
    return tuple(found[bool(found) and found[0].passing <= Passing.EITHER :])


def _parameter(
    live: inspect.Parameter, written: LiveParameter | None, source: Any
) -> LiveParameter:
    hint = ""
    if live.annotation is not _EMPTY:
        is_text = isinstance(live.annotation, str)
        hint = live.annotation if is_text else inspect.formatannotation(live.annotation)
        hint = defaults.expression(hint)
    annotation = (written.annotation if written else "") or hint
    found = LiveParameter(live.name, Passing(live.kind), None, annotation)
    found = replace(found, hint=hint if hint != annotation else "")
    if live.default is _EMPTY:
        return found
    value = defaults.value_of(live.default)
    text = written.default if written and _is_own_default(live, source) else None
    with contextlib.suppress(ValueError, TypeError, SyntaxError):
        literal = ast.literal_eval(text or "")
        # The function's defaults may have been changed since, or a list may have grown.
        is_current = value.kind is ValueKind.CONSTANT and literal == live.default
        return replace(found, default=text if is_current else value.text or "...", value=value)
    if text and "<locals>" in source.__qualname__:  # Its names may be those of a factory.
        text = None
    return replace(found, default=text or value.text or "...", value=value)


def _is_own_default(live: inspect.Parameter, function: Any) -> bool:
    """A partial or a ``__signature__`` may give another default than the source does."""
    code = function.__code__
    names = reversed(code.co_varnames[: code.co_argcount])
    own = dict(zip(names, reversed(function.__defaults__ or ()), strict=False))
    return {**own, **(function.__kwdefaults__ or {})}.get(live.name, _EMPTY) is live.default


def _in_source(function: Any) -> Iterator[LiveParameter]:
    """Parses only the function's header, since a module may have thousands of lines."""
    if not inspect.isfunction(function):
        return
    code = function.__code__
    first = code.co_firstlineno - 1
    path = code.co_filename
    if path.startswith("<frozen "):
        path = function.__globals__.get("__file__", path)
    lines = linecache.getlines(path)[first : first + _MOST_HEADER_LINES]
    header = ""
    for line in lines if code.co_name.isidentifier() else ():
        if not header and not _DEF.match(line):
            continue
        header += line if header else _DEF.sub("", line, count=1)
        if ":" in line:
            text = header + " pass" * bool(_ENDS_HEADER.search(line))
            with contextlib.suppress(SyntaxError, ValueError):
                node = ast.parse(text).body[0]
                if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                    yield from _written(node.args, text)
                return


def _written(arguments: ast.arguments, source: str) -> Iterator[LiveParameter]:
    def text(node: ast.expr) -> str:
        # Only a number loses by being unparsed: 0o600, 1e-5, 1_000.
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

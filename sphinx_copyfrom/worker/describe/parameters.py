"""The parameters of a live function or of a stub, with what their source says of them."""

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
_MOST_HEADER_LINES = 300
#: PEP 484's way to write a positional-only parameter. In a class, Python puts its name in front.
_DUNDER = re.compile(r"(?:_[^\W_]\w*?)?__([^\W\d_]\w*)(?<!__)")


def of_live(function: Any, has_self: bool, home: object = None) -> tuple[LiveParameter, ...] | None:
    """``home`` is the module that has it, which may have made it out of another function."""
    try:
        live = list(hints.signature(function).parameters.values())
    except (TypeError, ValueError):
        return None
    source = origins.unwrap(function.func if type(function) is functools.partial else function)
    if inspect.isclass(source):
        makers = map(origins.unwrap, (source.__init__, source.__new__))
        source = next(filter(inspect.isfunction, makers), source)
    written = {each.name: each for each in _in_source(source)}
    found = []
    for each in live:
        parameter = _annotated(each, written.get(each.name))
        if each.default is not _EMPTY:
            own = written[each.name].default if each.name in written else None
            text, value = _default(each, own, source, (function, home))
            parameter = replace(parameter, default=text or value.text or "...", value=value)
        found.append(parameter)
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


def _annotated(live: inspect.Parameter, written: LiveParameter | None) -> LiveParameter:
    hint, meant = "", live.annotation
    if meant is not _EMPTY:
        # What Annotated adds to a type is made of values, which may be the machine's.
        meant = meant.__origin__ if typing.get_origin(meant) is typing.Annotated else meant
        hint = meant if isinstance(meant, str) else inspect.formatannotation(meant)
        hint = "" if "Annotated[" in hint else defaults.expression(hint)
    annotation = (written.annotation if written else "") or hint
    found = LiveParameter(live.name, Passing(live.kind), None, annotation)
    return replace(found, hint=hint if hint != annotation else "")


def _default(
    live: inspect.Parameter, text: str | None, source: Any, makers: tuple[Any, Any]
) -> tuple[str | None, DefaultValue]:
    """As it is written, if that is known, and its value."""
    if not inspect.isfunction(source) and origins.attribute(source, "__text_signature__"):
        return None, defaults.value_of(live.default)  # It was read from that text.
    if text and not _is_own_default(live, source):
        text = None
    elif not text and inspect.isclass(makers[0]):
        text, source = spelling.of_field(makers[0], live.name) or (None, source)
    with contextlib.suppress(ValueError, TypeError, SyntaxError):
        literal = ast.literal_eval(text or "")
        value = defaults.value_of(live.default)
        if value.kind is ValueKind.CONSTANT and literal == live.default:
            return text, value
        text = None  # The function's defaults have been changed since, or a list has grown.
    if text and "<locals>" in source.__qualname__:  # Its names may be those of a factory.
        text = None
    holders = [source] if text else [source, *makers]
    files = [origins.definition(each)[0] for each in holders]
    module = sys.modules.get(origins.attribute(source, "__module__"))
    names = origins.attribute(source, "__globals__") or origins.attribute(module, "__dict__") or {}
    return text, spelling.told(live.default, text, files, names)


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
    elif path.startswith("<"):  # Generated, as by attrs, in words that no author wrote.
        return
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

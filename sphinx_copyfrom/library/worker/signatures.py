"""Gather a callable's signatures, as text, from every place that may know them."""

from __future__ import annotations

import ast
import enum
import inspect
import re
import sys
from collections.abc import Iterator
from typing import Any

from . import origins, stubs
from .resolve import Trail

_Parameter = inspect.Parameter
_STARS = {_Parameter.VAR_POSITIONAL: "*", _Parameter.VAR_KEYWORD: "**"}
_SAYS_NOTHING = re.compile(r"(\*\w+(:[^,]*)?, )?\*\*\w+(:[^,]*)?|\*args(:[^,]*)?")
_MOST_DEFAULT_CHARACTERS = 200


def kind(trail: Trail) -> str:
    target = trail.objects[-1]
    if inspect.ismodule(target):
        return "module"
    if inspect.isclass(target):
        return "class"
    if not callable(target):
        return "value"
    owner = trail.objects[-2]
    if inspect.isclass(owner) and not inspect.ismethod(target):
        member = inspect.getattr_static(owner, trail.parts[-1], None)
        is_bound = isinstance(member, staticmethod) or inspect.isbuiltin(target)
        if not is_bound and hasattr(member, "__get__"):
            return "method"
    return "function"


def describe(trail: Trail, doc: str) -> dict[str, Any]:
    """``signatures`` is a list of ``(origin, parameters)``, without ``self``."""
    target = trail.objects[-1]
    if not callable(target):
        return {"is_property": hasattr(target, "__get__")}
    if isinstance(target, enum.EnumMeta):
        return {}  # Calling it looks a member up, which no page means by its signature.
    is_class = inspect.isclass(target)
    function = target.__init__ if is_class else target
    has_self = is_class or kind(trail) == "method"

    found = [("live", text) for text in _inspected(target, has_self and not is_class)]
    if is_class:
        # A metaclass may hide the constructor, and __new__ may take more than __init__.
        for maker in filter(inspect.isfunction, (target.__init__, target.__new__)):
            found += [("live", text) for text in _inspected(maker, True)]
    if not found:
        found = [
            ("overload", text)
            for overload in _overloads(function)
            for text in _inspected(overload, has_self or inspect.ismethod(target))
        ]
        found = found or [("stub", t) for t in stubs.find(trail) if not _SAYS_NOTHING.fullmatch(t)]
        names = {trail.parts[-1], str(getattr(target, "__name__", "")), "__init__"}
        docs = [doc, inspect.getdoc(function) or ""] if is_class else [doc]
        found += [("docstring", text) for each in docs for text in _in_docstring(each, names)]
    aliases = set(_words_in_wrappers(function))
    if is_class:
        aliases.update(filter(str.isupper, dir(target)))  # A table may pair their constants.
    elif has_self and inspect.isfunction(inner := origins.unwrap(target)):
        aliases.update(inner.__code__.co_varnames[: min(1, inner.__code__.co_argcount)])
    if found and found[0][0] == "stub":  # Stubs are often written by hand, and lag.
        aliases.update(re.findall(r"(?m)^ +(\w+) ?[(:]", doc))
    return {
        "signatures": list(dict.fromkeys(found)),
        "wrapped": hasattr(function, "__wrapped__"),
        "aliases": sorted(aliases),
    }


def _inspected(function: Any, has_self: bool) -> list[str]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []
    if has_self and parameters and parameters[0].kind not in _STARS:
        del parameters[0]
    pieces = []
    for index, parameter in enumerate(parameters):
        before = parameters[index - 1].kind if index else _Parameter.POSITIONAL_OR_KEYWORD
        if before == _Parameter.POSITIONAL_ONLY != parameter.kind:
            pieces.append("/")
        if before < _Parameter.VAR_POSITIONAL and parameter.kind == _Parameter.KEYWORD_ONLY:
            pieces.append("*")
        pieces.append(_parameter(parameter))
    if parameters and parameters[-1].kind == _Parameter.POSITIONAL_ONLY:
        pieces.append("/")
    text = ", ".join(pieces)
    return [] if _SAYS_NOTHING.fullmatch(text) else [text]


def _parameter(parameter: inspect.Parameter) -> str:
    if parameter.kind in _STARS:
        return _STARS[parameter.kind] + parameter.name
    text = parameter.name
    if (annotation := parameter.annotation) is not _Parameter.empty:
        written = (
            annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
        )
        text += ": " + _expression(written)
    if (default := parameter.default) is not _Parameter.empty:
        named = inspect.isclass(default) or inspect.isroutine(default)
        if member := re.match(r"<(\w+\.\w+): ", shown := repr(default)):  # Of an enum.
            shown = member[1]
        text += "=" + _expression(getattr(default, "__name__", shown) if named else shown)
    return text


def _expression(text: str) -> str:
    """The text if it is one short expression, else ``...``: a repr may be anything at all."""
    if len(text) > _MOST_DEFAULT_CHARACTERS or "\n" in text:
        return "..."
    try:
        call: Any = ast.parse(f"f({text})", mode="eval").body
    except (SyntaxError, ValueError):
        return "..."
    return text if len(getattr(call, "args", ())) == 1 and not call.keywords else "..."


def _overloads(function: Any) -> list[Any]:
    # Python 3.10 keeps no overloads; there stubs.find reads them from the source.
    get = getattr(sys.modules.get("typing"), "get_overloads", None)
    try:
        return [getattr(o, "__func__", o) for o in get(function)] if get else []
    except AttributeError:  # A builtin with no module.
        return []


def _in_docstring(doc: str, names: set[str]) -> Iterator[str]:
    """Signatures that open a docstring, that pybind11 numbers, or that a directive adds."""
    either = "|".join(re.escape(name) for name in names if name)
    call = rf"(?:\w+ = )?(?:\w+\.)*(?:{either}) ?\("
    opening = re.match(rf"(?:{call}.*\n?(?:[ \t]+.*\n?)*)*", doc)
    pattern = rf"^[ \t]*(\d+\. |\.\. (?:py:)?(?:function|method|class):: )?{call}"
    for start in re.finditer(pattern, doc, re.MULTILINE):
        if start[1] or (opening and start.start() < opening.end()):
            depth, rest = 1, doc[start.end() : start.end() + 2000]
            for index, character in enumerate(rest):
                depth += (character == "(") - (character == ")")
                if depth == 0:
                    text = " ".join(rest[:index].replace("\\", "").split())
                    text = re.sub(r"^\$?self\b[^,]*,? ?(/, ?)?", "", text)
                    if not _SAYS_NOTHING.fullmatch(text) and text != "...":
                        yield text
                    break


def _words_in_wrappers(function: Any) -> Iterator[str]:
    """Strings that a decorator holds: it may accept them as keywords that no signature shows."""
    for _ in range(10):
        if not hasattr(function, "__wrapped__") or not inspect.isfunction(function):
            return
        held = list(function.__code__.co_consts)
        for cell in function.__closure__ or ():
            try:
                content = cell.cell_contents
            except ValueError:
                continue
            is_decorator = callable(content) and not inspect.isroutine(content)
            held.append(getattr(content, "__dict__", None) if is_decorator else content)
        yield from _words(held, 4)
        function = vars(function)["__wrapped__"]


def _words(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str) and value.isidentifier():
        yield value
    elif depth and isinstance(value, dict):
        yield from _words([*value, *value.values()], depth)
    elif depth and isinstance(value, list | tuple | set | frozenset) and len(value) < 200:
        for item in value:
            yield from _words(item, depth - 1)

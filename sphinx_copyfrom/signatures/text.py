"""Read a signature as people write it, which is often not quite Python."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from ..core import limits
from ..core.findings import MalformedError, shorten
from ..core.names import plain
from .model import Origin, Parameter, Passing, Signature

_TOKEN = re.compile(r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+"|#.*|\[ *+,|[\w .*]++|[\s\S]""")
_OPENS = re.compile(r"\[ *,")
_NEXT_SLOT = {(":", "name"): "annotation", ("=", "name"): "default", ("=", "annotation"): "default"}
_FULL_WIDTH = str.maketrans("（），：＝＊［］‘’“”\u3000\xa0\t", "(),:=*[]''\"\"   ")


def split_call(text: str) -> tuple[str, str | None, str]:
    """``name(parameters) rest``. The parameters are None if there are no brackets."""
    if len(text) > limits.SIGNATURE_CHARACTERS:
        raise MalformedError(
            f"The signature is longer than the limit of {limits.SIGNATURE_CHARACTERS:,} characters."
        )
    text = ascii_punctuation(text)
    name, bracket, rest = text.partition("(")
    if not bracket:
        return name.strip(), None, ""
    depth = 1
    for token in _TOKEN.finditer(rest):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 0:
            return name.strip(), rest[: token.start()], rest[token.end() :]
    raise MalformedError("its opening bracket is never closed")


def ascii_punctuation(text: str) -> str:
    """Full-width punctuation as ASCII, except inside strings."""
    if text.isascii():
        return text
    return "".join(
        token if token[0] in "'\"" else token.translate(_FULL_WIDTH)
        for token in _TOKEN.findall(text)
    )


def split_parameters(text: str) -> Iterator[tuple[str, str | None, str | None, bool]]:
    """``(name, annotation, default, optional)``, as written. ``f(a[, b])`` makes b optional."""
    parts: dict[str, list[str]] = {"name": []}
    slot, depth, optional, is_optional = "name", 0, 0, False
    # In "a=1[, b]" the bracket opens what is optional; it is no subscript.
    tokens = (each for t in _TOKEN.findall(text) for each in (",[" if _OPENS.fullmatch(t) else [t]))
    for token in [*tokens, None]:
        if token is None or (token == "," and not depth):
            texts = {key: "".join(part).strip() for key, part in parts.items()}
            if any(texts.values()):
                yield texts["name"], texts.get("annotation"), texts.get("default"), is_optional
            parts, slot, is_optional = {"name": []}, "name", False
        elif token[0] == "#":
            continue
        elif not depth and (token == "]" or (token == "[" and slot == "name")):
            optional += 1 if token == "[" else -1
        elif not depth and (token, slot) in _NEXT_SLOT:
            slot = _NEXT_SLOT[token, slot]
            parts[slot] = []
        else:
            is_optional |= optional > 0 and slot == "name" and bool(token.strip())
            depth = max(0, depth + (token in "([{") - (token in ")]}"))
            parts[slot].append(token)


def parse_parameters(text: str, origin: Origin = Origin.PAGE) -> Signature:
    parameters: list[Parameter] = []
    passing = Passing.EITHER
    for written, annotation, default, optional in split_parameters(text):
        name = plain(written).replace("\\", "").replace("* ", "*")
        bare = name.lstrip("*")
        if name == "/":
            parameters = [replace(each, passing=Passing.POSITION_ONLY) for each in parameters]
        elif name == "*":
            passing = Passing.KEYWORD_ONLY
        elif name == "...":
            parameters.append(Parameter("kwargs", Passing.DOUBLE_STAR))
        elif not bare.isidentifier() or len(name) - len(bare) > 2:
            raise MalformedError(f"'{shorten(written, 60)}' is not a parameter")
        elif name != bare:
            stars = Passing.DOUBLE_STAR if name.startswith("**") else Passing.STAR
            parameters.append(Parameter(bare, stars))
            passing = Passing.KEYWORD_ONLY
        else:
            shown = re.sub(r"\s*\n\s*", " ", default) if default else "..." if optional else None
            parameters.append(Parameter(name, passing, shown, annotation or ""))
    return Signature(tuple(parameters), origin)

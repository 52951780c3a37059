"""Read a signature as people write it, which is often not quite Python."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..core import limits
from ..core.names import plain
from ..model.findings import MalformedError, shorten
from .model import Parameter, Passing, Signature, SignatureOrigin

_TOKEN = re.compile(r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+"|#.*|\[ *+,|[\w .*]++|[\s\S]""")
_OPENS = re.compile(r"\[ *,")
_LAMBDA = re.compile(r" *+lambda\b")
#: Three dots, alone or as in ``x2...xn`` and ``args...``.
_ELISION = re.compile(r"\w*+ ?\.\.\. ?\w*+")
_NEXT_SLOT = {(":", "name"): "annotation", ("=", "name"): "default", ("=", "annotation"): "default"}
_FULL_WIDTH = str.maketrans("（），：＝＊［］‘’“”\u3000\xa0\t", "(),:=*[]''\"\"   ")


def split_call(text: str) -> tuple[str, str | None, str]:
    """Split ``name(parameters) rest`` in three. The parameters are None without brackets."""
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
        if token[0] == "(":
            depth += 1
        elif token[0] == ")":
            depth -= 1
        if depth == 0:
            return name.strip(), rest[: token.start()], rest[token.end() :]
    raise MalformedError("its opening bracket is never closed")


def ascii_punctuation(text: str) -> str:
    """Replace full-width punctuation with ASCII, except inside strings."""
    if text.isascii():
        return text
    return "".join(
        token if token[0] in "'\"" else token.translate(_FULL_WIDTH)
        for token in _TOKEN.findall(text)
    )


@dataclass(frozen=True, slots=True)
class ParameterSpan:
    """Where one parameter, ``*`` or ``/`` stands between the brackets, without white space."""

    name: slice
    annotation: slice | None
    default: slice | None
    #: Whether square brackets mark the parameter as optional, as in ``f(a[, b])``.
    is_optional: bool

    @property
    def whole(self) -> slice:
        return slice(self.name.start, (self.default or self.annotation or self.name).stop)


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    for token in _TOKEN.finditer(text):
        # In "a=1[, b]" the bracket opens what is optional; it is no subscript.
        if _OPENS.fullmatch(token[0]):
            yield ",", token.start()
            yield "[", token.start()
        else:
            yield token[0], token.start()


def parameter_spans(text: str) -> Iterator[ParameterSpan]:
    """Yield the place of each parameter in the text between a signature's brackets."""
    spans: dict[str, slice] = {}
    slot = "name"  # The part of the parameter that is being read.
    depth = 0  # Open brackets within an annotation or a default.
    optional_depth = 0  # Open square brackets that mark parameters as optional.
    lambdas = 0  # Lambdas in a default that have not reached their colon, and so own the commas.
    is_optional = False
    for token, at in [*_tokens(text), ("", len(text))]:
        if not token or (token == "," and not depth and not lambdas):
            if spans:
                name = spans.get("name", slice(at, at))
                yield ParameterSpan(
                    name, spans.get("annotation"), spans.get("default"), is_optional
                )
            spans, slot, is_optional = {}, "name", False
        elif token[0] == "#" or token.isspace():
            continue
        elif not depth and (token == "]" or (token == "[" and slot == "name")):
            optional_depth += 1 if token == "[" else -1
        elif not depth and (token, slot) in _NEXT_SLOT:
            slot = _NEXT_SLOT[token, slot]
            spans[slot] = slice(at + 1, at + 1)
        else:
            is_optional |= optional_depth > 0 and slot == "name"
            if slot == "default" and not depth:
                if _LAMBDA.match(token):
                    lambdas += 1
                elif token == ":" and lambdas:
                    lambdas -= 1
            if token in "([{":
                depth += 1
            elif token in ")]}" and depth:
                depth -= 1
            start, before = at + len(token) - len(token.lstrip()), spans.get(slot)
            if before and before.start < before.stop:
                start = before.start
            spans[slot] = slice(start, at + len(token.rstrip()))


def split_parameters(text: str) -> Iterator[tuple[str, str | None, str | None, bool]]:
    """Yield ``(name, annotation, default, is_optional)`` as written, but without comments."""

    def part(span: slice) -> str:
        return "".join(token for token in _TOKEN.findall(text[span]) if token[0] != "#")

    for span in parameter_spans(text):
        annotation = part(span.annotation) if span.annotation else None
        default = part(span.default) if span.default else None
        yield part(span.name), annotation, default, span.is_optional


def clean_name(written: str) -> str:
    """Return a parameter's name with its stars, but without escapes or a space after a star."""
    return plain(written).replace("\\", "").replace("* ", "*")


def parse_parameters(text: str, origin: SignatureOrigin = SignatureOrigin.PAGE) -> Signature:
    """Parse the text between a signature's brackets, or raise ``MalformedError``."""
    parameters: list[Parameter] = []
    passing = Passing.EITHER
    for written, annotation, default, optional in split_parameters(text):
        name = clean_name(written)
        bare = name.lstrip("*")
        if name == "/":
            parameters = [replace(earlier, passing=Passing.POSITION_ONLY) for earlier in parameters]
        elif name == "*":
            passing = Passing.KEYWORD_ONLY
        elif _ELISION.fullmatch(name):
            parameters.append(Parameter("kwargs", Passing.DOUBLE_STAR, is_elision=True))
        elif not bare.isidentifier() or len(name) - len(bare) > 2:
            raise MalformedError(f"'{shorten(written, 60)}' is not a parameter")
        elif name != bare:
            stars = Passing.DOUBLE_STAR if name.startswith("**") else Passing.STAR
            parameters.append(Parameter(bare, stars))
            passing = Passing.KEYWORD_ONLY
        else:
            shown = "..." if optional else None
            if default:
                shown = re.sub(r"\s*\n\s*", " ", default)
            parameters.append(Parameter(name, passing, shown, annotation or ""))
    return Signature(tuple(parameters), origin)

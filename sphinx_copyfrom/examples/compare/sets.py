"""Put the items of each set in one order, since the order in which a set prints means nothing."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal

from .tokens import ADDRESSES, Token, value_of

_CLOSERS = {"{": "}", "[": "]", "(": ")", "<": ">"}
#: Deeper brackets are left as they are, which keeps the copying linear.
_DEEPEST = 32
#: Placed on both sides of each item, so that what follows a ``...`` must be a whole item.
_EDGE = Token("", "edge")


@dataclass
class _Bracket:
    """An opening bracket and the comma-separated items that follow it."""

    opener: Token
    items: list[list[Token]] = field(default_factory=lambda: [[]])
    commas: list[Token] = field(default_factory=list)
    #: Whether the way the bracket is written rules out a Python set.
    is_not_set: bool = False

    def as_written(self) -> list[Token]:
        tokens = [self.opener, *self.items[0]]
        for comma, item in zip(self.commas, self.items[1:], strict=True):
            tokens += [comma, *item]
        return tokens

    def in_order(self) -> list[Token]:
        if self.opener.text != "{" or self.is_not_set:
            return self.as_written()
        elided = [item for item in self.items if [token.kind for token in item] == ["any"]]
        between = elided[0] if elided else []
        tokens = [self.opener, *between]
        for item in sorted(self.items, key=_sort_key):
            if [token.kind for token in item] != ["any"]:
                edge = _EDGE._replace(start=(item or [self.opener])[0].start)
                tokens += [edge, *item, edge, *between]
        return tokens


def in_order(tokens: list[Token]) -> list[Token]:
    """Return the tokens with the items of every Python set sorted.

    A set stands in braces, outside any string, with a space after each comma and no colon. It is
    not glued to a word, as in a shell or in TeX, and no semicolon follows it, as in C.
    """
    stack = [_Bracket(_EDGE)]
    edged = [_EDGE, *tokens, _EDGE]
    for before, token, after in zip(edged, tokens, edged[2:], strict=False):
        text, inner = "" if token.is_quoted else token.text, stack[-1]
        # An item such as <Color.RED: 1> holds a colon. Elsewhere "<" may be an operator.
        is_operator = text == "<" and bool(inner.items[-1]) and inner.opener.text != "<"
        if text in _CLOSERS and not is_operator:
            if len(stack) > _DEEPEST:
                return tokens
            is_glued = token.gap == "" and before.text[-1:] not in "([{<=:,"
            stack.append(_Bracket(token, is_not_set=is_glued))
        elif text == _CLOSERS.get(inner.opener.text):
            stack.pop()
            inner.is_not_set |= after.text == ";"
            stack[-1].items[-1] += [*inner.in_order(), token]
        elif text == ",":
            inner.is_not_set |= after.gap == "" and after.kind != "any" and after.text != "}"
            inner.commas.append(token)
            inner.items.append([])
        else:
            inner.is_not_set |= text == ":"
            inner.items[-1].append(token)
    return [token for bracket in stack for token in bracket.as_written()][1:]


def _sort_key(item: list[Token]) -> list[tuple[str, Decimal]]:
    return [_token_sort_key(token) for token in item]


def _token_sort_key(token: Token) -> tuple[str, Decimal]:
    if token.kind in ADDRESSES:
        return "", Decimal(0)
    if token.is_quoted:
        return f"{token.gap or ''}{token.text}", Decimal(0)
    return ("", value_of(token.text)) if token.kind == "float" else (token.text, Decimal(0))

"""Tell which inline markup mentions a name, and find that name in the text as it was written.

Parsers give inline markup the line of its paragraph at best, so every front end searches for it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..core import limits
from ..core.names import is_dotted_name
from ..model.document import DocumentContext, Markup, Mention
from ..model.findings import Place

PYTHON_ROLES = {
    "mod",
    "func",
    "data",
    "const",
    "class",
    "meth",
    "attr",
    "type",
    "exc",
    "obj",
    "deco",
}
_DEFINITION_ROLES = {"func", "meth", "class", "exc", "deco"}
_LITERAL = re.compile(r"(\w+(?:\.\w+)+)(\(.*\))?")
#: A literal's opening quote. After a role it opens a target, which "!" may have switched off.
_BEFORE_A_LITERAL = r"(?<![:}])`~?|:code:`|\{code\}`"
_INSTALL_COMMAND = re.compile(
    r"\b(?:pip[3x]?|uv|uv tool|poetry|pdm|pipenv) +(?:install|add) +(?:\\\n|.)*"
)
#: With a version or an address after it, a requirement is about another release.
_REQUIREMENT = re.compile(r"""[\s"']([A-Za-z][\w.-]*)\\?\[([\w ,.-]+)\\?\](?! *[=<~@])""")
#: What may stand between a role's quote and its target, and what follows the target.
TARGET_MARKS, TARGET_END = r"\s*[~.]*", r"(?:\(\))?>?`"


@dataclass(frozen=True, slots=True)
class Candidate:
    """A mention that has not yet been found in the written text."""

    name: str
    markup: Markup
    #: Patterns for what stands just before and just after the name in its line.
    before: str
    after: str
    distribution: str = ""

    def at(
        self, place: Place, paragraph: str, context: DocumentContext, python_scope: str = ""
    ) -> Mention:
        """Return the mention, now that it has been found."""
        return Mention(
            place, self.name, self.markup, paragraph, python_scope, self.distribution, context
        )


def in_literal(text: str, before: str = _BEFORE_A_LITERAL) -> Iterator[Candidate]:
    """Yield the dotted name that an inline literal holds, or the extras that it installs."""
    if (match := _LITERAL.fullmatch(text)) and is_dotted_name(match[1]):
        yield Candidate(match[1], Markup.CALL if match[2] else Markup.LITERAL, before, "[`(>]")
    for distribution, extra, _ in extras_in(text):
        listed = rf"{re.escape(distribution)}\\?\[[\w\s,.-]*(?<![\w.-])"
        yield Candidate(extra, Markup.EXTRA, listed, r"\s*[,\\\]]", distribution)


def extras_in(text: str) -> Iterator[tuple[str, str, int]]:
    """Yield the distribution, name and offset of each extra, as in ``pip install mylib[plot]``."""
    for command in _INSTALL_COMMAND.finditer(text) if "[" in text else ():
        for requirement in _REQUIREMENT.finditer(text, *command.span()):
            for extra in re.finditer(r"[^\s,]+", requirement[2]):
                yield requirement[1], extra[0], requirement.start(2) + extra.start()


def of_role(role: str, target: str, has_title: bool, kind: str) -> Candidate:
    """Return the candidate for a role. ``kind`` is the Python role behind it, such as "func"."""
    is_definition = kind in _DEFINITION_ROLES
    start = "<" if has_title else rf"[:{{]{re.escape(role)}[:}}]`"
    markup = Markup.DEFINITION if is_definition else Markup.ROLE
    return Candidate(target, markup, start + TARGET_MARKS, TARGET_END)


def in_role(role: str, text: str) -> Iterator[Candidate]:
    """Yield the target of a role that no parser has read, if the role is one of Python's."""
    target = text.removesuffix(">").rpartition("<")[2].lstrip("~.").removesuffix("()")
    kind = role.removeprefix("py:")
    if kind in PYTHON_ROLES and is_dotted_name(target) and not text.startswith("!"):
        yield of_role(role, target, text.endswith(">"), kind)


def of_see_also(name: str) -> Candidate:
    """Return the candidate for a bare name in the See Also section of a NumPy docstring."""
    return Candidate(name, Markup.SEE_ALSO, r"^\s*(?:[\w.~:`]+\s*,\s*)*[~.]*", r"\s*(?:[,:]|\.?$)")


def in_cross_reference(text: str, label: str) -> Iterator[Candidate]:
    """Yield the name in MkDocs' ``[text][label]``, which is the text if the label is empty."""
    name = label or text.strip("`")
    if is_dotted_name(name):
        before, after = (r"\]\[", r"\]") if label else (r"\[`?", r"`?\]\[\]")
        yield Candidate(name, Markup.CROSS_REFERENCE, before, after)


class MentionFinder:
    """Finds candidates in one text. Equal mentions are found one after the other."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        #: By candidate and line, the offset from which to search on.
        self._searched: dict[tuple[Candidate, int], int] = {}
        self._taken: set[tuple[int, int]] = set()

    def find(self, candidate: Candidate, indices: Iterable[int]) -> tuple[int, int] | None:
        """Return the index of its line, among those given, and its offset in that line."""
        name = candidate.name
        for index in (n for n in indices if name in self.lines[n]):
            line = self.lines[index]
            at = line.find(name, self._searched.get((candidate, index), 0))
            while at >= 0:
                self._searched[candidate, index] = at + 1
                if (index, at) not in self._taken and _stands_at(candidate, line, at):
                    self._taken.add((index, at))
                    return index, at
                at = line.find(name, at + 1)
        return None


def _stands_at(candidate: Candidate, line: str, at: int) -> bool:
    is_followed = re.compile(candidate.after).match(line, at + len(candidate.name))
    before = line[max(0, at - limits.REFERENCE_CHARACTERS) : at]
    return bool(is_followed and re.search(f"(?:{candidate.before})$", before))

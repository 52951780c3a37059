"""Find what a page and its docstrings mention: roles, See Also, inline literals and extras."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import replace

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ...checks.names import extras
from ...checks.names.model import Markup, Mention
from ...checks.names.places import Locator
from ...core.history import pattern_for
from ...core.names import is_dotted_name, top_level
from .. import records
from .history import ancestry, why_history

_DEFINITIONS = {"func", "meth", "class", "exc", "deco"}
_LITERAL = re.compile(r"(\w+(?:\.\w+)+)(\(.*\))?")
_ROLE = re.compile(r":([\w:+.-]+):`")
#: A sentence with one of these may name a thing in order to say that it is not there.
_GONE = re.compile(
    r"\b(?:removed|renamed|moved|replace[sd]|dropped|no longer|former(?:ly)?|"
    r"previously|used to be|deprecated|(?:does not|doesn't|not) exist|there is no|"
    r"(?:older|earlier|previous|prior to) (?:\w+ )?(?:versions?|releases?))\b",
    re.IGNORECASE,
)
#: How many characters from the name such a word may stand.
_REACH = 60
_UNSEEN = (nodes.system_message, nodes.substitution_definition, nodes.comment, nodes.raw)
_CODE = (nodes.literal_block, nodes.doctest_block, addnodes.desc_signature)
_INLINE = (addnodes.pending_xref, nodes.literal, nodes.title_reference)


def request_mentions(env: BuildEnvironment, doctree: nodes.document) -> None:
    page = _PageMentions(env, doctree)
    for node in page.candidates:
        for mention in page.mentions(node):
            skipped = records.why_skipped(node) or why_history(env, node)
            records.ask(env, replace(mention, skipped=skipped))


def _candidates(root: nodes.Element) -> Iterator[nodes.Element]:
    stack = [root]
    while stack:
        node = stack.pop()
        # Autosummary's "autolink" leaves emphasis where it finds no object.
        is_link = isinstance(node, nodes.emphasis) and "xref" in node["classes"]
        if is_link or isinstance(node, (*_CODE, *_INLINE)):
            yield node
        elif not isinstance(node, _UNSEEN):
            stack += [each for each in reversed(node.children) if isinstance(each, nodes.Element)]


class _PageMentions:
    def __init__(self, env: BuildEnvironment, doctree: nodes.document) -> None:
        self._env = env
        self._locator = Locator(env)
        self.candidates = list(_candidates(doctree))

    @functools.cached_property
    def _own_words(self) -> set[str]:
        code = (node.astext() for node in self.candidates if isinstance(node, _CODE))
        return set(re.findall(r"\w+", " ".join(code)))

    def mentions(self, node: nodes.Element) -> Iterator[Mention]:
        if isinstance(node, addnodes.desc_signature):
            return
        if isinstance(node, addnodes.pending_xref):
            yield from self._of_reference(node)
        elif "install" in (text := node.astext()) or " add " in text:
            yield from self._of_command(node, text)
        elif isinstance(node, nodes.Inline) and not {"file", "samp"} & {*node["classes"]}:
            # "!" before a role's target asks for no link, and is how a name that is gone is given.
            yield from self._of_literal(node, text, r"(?<![:}])`~?|:code:`|\{code\}`")

    def _of_reference(self, node: addnodes.pending_xref) -> Iterator[Mention]:
        name = node["reftarget"].removesuffix("()")
        is_python = node.get("refdomain") == "py"
        if not (is_python or node["reftype"] == "any") or not is_dotted_name(name):
            return
        marks, end = r"\s*[~.]*", r"(?:\(\))?>?`"
        role = _ROLE.match(node.rawsource)
        if not role or not is_python:
            # The default role also marks parameters and values, unless it is spelt as a link.
            is_link = is_python and re.search(r"[`<][~.]", node.rawsource)
            if is_link:
                yield from self._found(node, name, Markup.ROLE, f"[`<]{marks}", end)
            elif node.rawsource:
                yield from self._of_literal(node, name, f"[`<]{marks}")
            return
        markup = Markup.DEFINITION if node["reftype"] in _DEFINITIONS else Markup.ROLE
        start = "<" if node.get("refexplicit") else rf"[:{{]{re.escape(role[1])}[:}}]`"
        found = list(self._found(node, name, markup, start + marks, end))
        if not found and any(isinstance(each, addnodes.seealso) for each in ancestry(node)):
            entry = r"^\s*(?:[\w.~:`]+\s*,\s*)*[~.]*"
            found += self._found(node, name, Markup.SEE_ALSO, entry, r"\s*(?:[,:]|\.?$)")
        yield from found

    def _of_literal(self, node: nodes.Element, text: str, before: str) -> Iterator[Mention]:
        if (match := _LITERAL.fullmatch(text)) and is_dotted_name(match[1]):
            markup = Markup.CALL if match[2] else Markup.LITERAL
            yield from self._found(node, match[1], markup, before, "[`(>]")

    def _of_command(self, node: nodes.Element, text: str) -> Iterator[Mention]:
        if isinstance(node, nodes.Inline) and _LITERAL.fullmatch(text):
            yield from self._of_literal(node, text, "`")
        for distribution, extra in extras.in_commands(text):
            before = rf"{re.escape(distribution)}\\?\[[\w\s,.-]*(?<![\w.-])"
            for mention in self._found(node, extra, Markup.EXTRA, before, r"\s*[,\\\]]"):
                yield replace(mention, distribution=distribution, scopes=())

    def _found(
        self, node: nodes.Element, name: str, markup: Markup, before: str, after: str
    ) -> Iterator[Mention]:
        if not (spot := self._locator.find(node, name, before, after, markup is Markup.SEE_ALSO)):
            return
        starts = [".".join(filter(None, (node.get("py:module"), node.get("py:class"))))]
        first = top_level(name)
        unplaced = f"the page's own code has '{first}'" * (first in self._own_words)
        if docstring := spot.docstring:
            # An inherited docstring was written for the class that defines it.
            is_own = top_level(docstring.label) == top_level(docstring.name)
            starts = [docstring.name, docstring.label * is_own, *starts]
            if not (is_own and docstring.is_found):
                unplaced = "its docstring may have been written for another library"
        scopes = tuple(dict.fromkeys(each for start in starts for each in _outwards(start)))
        excuse = self._excuse(node, name)
        yield Mention(spot.place, name, markup, spot.nth, scopes, excuse=excuse, unplaced=unplaced)

    def _excuse(self, node: nodes.Element, name: str) -> str:
        for each in ancestry(node):
            if isinstance(each, nodes.section) and isinstance(each[0], nodes.title):
                title = each[0].rawsource
                if pattern_for(title, self._env.config.copyfrom_history):
                    return f"its section, '{title}', may speak of other releases"
            elif isinstance(each, nodes.paragraph) and _GONE.search(
                text := " ".join(each.rawsource.split())
            ):
                sentences = text.split(". ")
                around = re.compile(rf".{{0,{_REACH}}}{re.escape(name)}.{{0,{_REACH}}}")
                near = (words for sentence in sentences for words in around.findall(sentence))
                if any(map(_GONE.search, near)):
                    return "its sentence may speak of another release"
        return ""


def _outwards(name: str) -> Iterator[str]:
    while is_dotted_name(name):
        yield name
        name = name.rpartition(".")[0]

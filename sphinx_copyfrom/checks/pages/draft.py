"""Write the draft of an object's page, in reST or in MyST Markdown."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.text import backticks_for, display_width
from ...model.translation import marked
from ...signatures import markup
from .outline import DescribedParameter, Outline, Passage


@dataclass(frozen=True)
class DraftWriter:
    """Writes the parts of a page. Each part is a block of text with no final line break."""

    is_markdown: bool = False
    #: Whether the site is in another language than the docstrings, so that their text is marked.
    is_translated: bool = False

    def page(self, outline: Outline) -> str:
        """Return a page that describes the object with a directive of Sphinx's Python domain."""
        name = markup.inline(outline.name, self.is_markdown)
        title = f"# {name}" if self.is_markdown else f"{name}\n{'=' * display_width(name)}"
        return f"{title}\n\n{self._description(outline, outline.name)}\n"

    def text(self, paragraph: str) -> str:
        """Return a paragraph or a bullet of a docstring in the page's markup."""
        bullet = "- " if paragraph.startswith("- ") else ""
        words = markup.inline(paragraph.removeprefix(bullet), self.is_markdown)
        return bullet + (marked(words) if self.is_translated else words)

    def entry(self, head: str, paragraphs: Sequence[str], indent: str) -> str:
        """Return a field or a bullet that starts with ``head``."""
        lines = markup.lay_out(head, [*map(self.text, paragraphs)] or [""], indent, 0)
        return "\n".join(lines).rstrip()

    def passage(self, passage: Passage) -> str:
        """Return some paragraphs, or a directive."""
        content = passage.verbatim or "\n\n".join(map(self.text, passage.paragraphs))
        if not passage.directive:
            return content
        return self.directive(passage.directive, [passage.argument], content)

    def directive(self, name: str, arguments: Sequence[str], content: str = "") -> str:
        """Return a directive that has each of the arguments on a line of its own."""
        if self.is_markdown:
            # MyST takes only one line for the arguments, so each further one gets a directive.
            ticks = backticks_for(content)
            *earlier, last = (f"{ticks}{{{name}}} {each}".rstrip() for each in arguments)
            heads = [f"{head}\n:no-index:\n{ticks}\n" for head in earlier]
            return "\n".join((*heads, last, *(("", content) if content else ()), ticks))
        opening = f".. {name}:: "
        head = opening + f"\n{' ' * len(opening)}".join(arguments)
        return f"{head.rstrip()}\n\n{textwrap.indent(content, '   ')}".rstrip()

    def _description(self, outline: Outline, name: str) -> str:
        parts = [
            *map(self.passage, outline.description),
            "\n".join(self._fields(outline)),
            *(f"COPY-FROM: {reference}" for reference in outline.examples),
            *(self._description(member, member.short_name) for member in outline.members),
        ]
        heads = [name + signature for signature in outline.signatures] or [name]
        return self.directive(f"py:{outline.directive}", heads, "\n\n".join(filter(None, parts)))

    def _fields(self, outline: Outline) -> Iterator[str]:
        for described in outline.parameters:
            yield from self._parameter_fields(described)
        if outline.returns:
            yield self.entry(":returns: ", outline.returns, "   ")

    def _parameter_fields(self, described: DescribedParameter) -> Iterator[str]:
        name = described.parameter.name
        yield self.entry(f":param {name}: ", paragraphs_about(described), "   ")
        if described.type:
            yield f":type {name}: {markup.inline(described.type, self.is_markdown)}"


def paragraphs_about(described: DescribedParameter) -> Sequence[str]:
    """Return the text of a parameter's entry, or words that ask for one."""
    return described.paragraphs or ["Describe this parameter."]

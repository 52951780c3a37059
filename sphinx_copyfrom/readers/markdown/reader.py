"""Make a document of a Markdown page."""

from __future__ import annotations

import functools
import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from markdown_it.token import Token

from ...core import limits
from ...core.text import LINE_END, indent_of
from ...model.document import (
    NO_LANGUAGE,
    BlockForm,
    CodeBlock,
    Directive,
    Document,
    DocumentContext,
    Mention,
)
from ...model.findings import Finding, Place, Problem, shorten
from ...model.includes import Include
from ...model.kinds import SYNTAX
from ...model.tables import Table
from ..cells import CELL_DIRECTIVES, CellSettings, loaded_file
from ..fences import front_matter, read_info, split_options
from ..includes import read_directive
from ..markers import dangling_skip, marker_text
from ..mentions import Candidate, MentionFinder, in_cross_reference, in_literal, in_role
from ..pieces import CODE_DIRECTIVES, WITH_MARKUP, is_fence, margin_of, prompts_in_paragraph, scan
from . import html, parser
from .includes import Includer, Inclusion, NotIncludedError, SourceLine
from .tables import read_table

#: The name of the directive that stands for MkDocs' ``::: name``.
API_DIRECTIVE = ":::"
_DIRECTIVE = re.compile(r"\{([A-Za-z][\w:-]*)\}(?:\s+(.*))?")
_ROLE = re.compile(r"[:{]([\w:+-]+)[:}]$")
_VERSION_NOTE = re.compile(r"deprecated|version-?(?:changed|deprecated|removed)")
#: The options of an include that choose its lines in a way that only Sphinx follows.
_SELECTING = {
    "pyobject",
    "start-after",
    "start-at",
    "end-before",
    "end-at",
    "start-line",
    "end-line",
}


@dataclass(frozen=True)
class Dialect:
    """How the pages of one site, or the pages outside any site, are read."""

    #: The project's folder. With none, no file is included.
    root: Path | None = None
    #: Where included files are looked for, before the page's folder and ``root``.
    include_folders: tuple[Path, ...] = ()
    is_mkdocs: bool = False


def read_markdown(name: str, path: str, text: str, dialect: Dialect | None = None) -> Document:
    """Return the document of a page. ``name`` is what reports and baselines call it."""
    return MarkdownReader(name, path, text, dialect or Dialect()).document()


class MarkdownReader:
    """Reads one page. ``first_line`` is the line of the file at which the text starts."""

    def __init__(
        self, name: str, path: str, text: str, dialect: Dialect, first_line: int = 1
    ) -> None:
        self._name, self._path, self._text, self._dialect = name, path, text, dialect
        root = dialect.root or Path(path)
        folders = (*dialect.include_folders, root, Path(path).parent) if dialect.root else ()
        self._includer = Includer(name, folders, root)
        self.blocks: list[CodeBlock] = []
        #: The blocks that MyST does not find, or takes for something else.
        self.unknown_to_myst: list[CodeBlock] = []
        #: The places of the skips that cover such blocks.
        self.skips_unknown_to_myst: set[Place] = set()
        self.broken_blocks: list[Finding] = []
        self._directives: list[Directive] = []
        self._findings: list[Finding] = []
        self._includes: list[Include] = []
        self._tables: list[Table] = []
        #: Each paragraph, heading and table cell: its token, its lines and its context.
        self._prose: list[tuple[Token, Sequence[SourceLine], DocumentContext]] = []
        self._links: parser.Links = {}
        #: The open sections with their levels, and the directives and containers round a token.
        self._headings: list[tuple[int, str]] = []
        self._around: list[str] = []
        self._next_skip: tuple[Place, str] | None = None
        self._rest_skip = ""
        texts = LINE_END.split(text.removeprefix("\ufeff").replace("\0", "\ufffd"))
        self._front_matter = front_matter("\n".join(texts))
        hidden = self._front_matter.count("\n") + 1 if self._front_matter else 0
        lines = [SourceLine(each, path, n, each) for n, each in enumerate(texts, first_line)]
        self._read(self._includer.expanded(lines[hidden:], (path,)) if folders else lines[hidden:])

    def document(self) -> Document:
        findings = self._findings
        if self._next_skip:
            findings = [*findings, dangling_skip(*self._next_skip)]
        # Outside MkDocs, the text of a snippet is likely to be an example of that syntax.
        snippets = self._includer.snippets if self._dialect.is_mkdocs else ()
        includes = (*self._includes, *snippets)
        return Document(
            self._name,
            self._path,
            self._text,
            blocks=tuple(self.blocks),
            mentions=tuple(self._mentions()),
            tables=tuple(self._tables),
            directives=tuple(self._directives),
            includes=includes,
            broken_blocks=tuple(self.broken_blocks),
            unread_blocks=tuple(self._includer.unread),
            requests=tuple(findings),
            depends_on=tuple(dict.fromkeys((*self._includer.files, *(i.path for i in includes)))),
            included=tuple("\n".join(lines) for lines in self._includer.files.values()),
        )

    def _read(self, lines: Sequence[SourceLine]) -> None:
        """Read a page, or the content of a directive."""
        if len(self._around) > limits.MARKDOWN_DEPTH:
            self._too_deep(lines[:1])
            return
        texts = [line.text for line in lines]
        tokens = parser.parse_blocks("\n".join(texts), self._dialect.is_mkdocs, self._links)
        done = 0  # The lines before this index belong to prompts that have been taken.
        for position, token in enumerate(tokens):
            indices = parser.lines_of(token)
            own = lines[indices.start : indices.stop] if not token.nesting else ()
            if token.type == "container_open":
                self._around.append("container")
            elif token.type == "container_close":
                self._around.pop()
            elif indices and indices.stop <= done:
                continue
            elif token.nesting > 0 and token.level >= parser.DEEPEST_LEVEL - 1 and indices[1:]:
                self._too_deep(lines[indices.start :][:1])
            elif token.type == "heading_open" and not (token.level or self._around):
                self._open_section(int(token.tag[1]), tokens[position + 1].content)
            elif token.type in ("blockquote_open", "inline", "html_block"):
                done = max(done, self._text_block(token, lines, texts, done))
            elif token.type == "table_open":
                skip = self._context(lines[indices.start]).skip
                table = read_table(tokens[position:], lambda n: self._place(lines[n]), skip)
                self._tables.append(table)
            elif token.type == "fence":
                self._fence(token, own)
            elif token.type == "code_block":
                self._indented(token, own)
            elif token.type == "api_entry":
                self._add_directive(own[0], API_DIRECTIVE, token.info, {}, token.content)

    def _too_deep(self, lines: Sequence[SourceLine]) -> None:
        message = (
            f"The Markdown is nested more deeply than the limit of {limits.MARKDOWN_DEPTH}, "
            "so what follows was not read.\nFlatten it."
        )
        for line in lines:
            self._findings.append(
                Finding(self._place(line), self._name, Problem(SYNTAX, message, "depth"))
            )

    def _open_section(self, level: int, title: str) -> None:
        self._headings = [*(each for each in self._headings if each[0] < level), (level, title)]

    def _place(self, line: SourceLine) -> Place:
        return Place(self._name, line.path, line.number, column=indent_of(line.written) + 1)

    def _context(self, line: SourceLine, is_a_block: bool = False) -> DocumentContext:
        """Return the context of a part. A block uses up the ``copyfrom-skip`` before it."""
        skip = self._rest_skip
        if is_a_block and self._next_skip:
            skip, self._next_skip = self._next_skip[1], None
        notes = (name.replace("-", "") for name in self._around if _VERSION_NOTE.fullmatch(name))
        headings = tuple(title for _, title in reversed(self._headings))
        file = line.path if line.path.lower().endswith((".md", ".markdown")) else self._path
        return DocumentContext(headings, skip, next(notes, ""), file)

    def _skip(self, line: SourceLine, reason: str, is_rest: bool) -> None:
        if is_rest:
            self._next_skip, self._rest_skip = None, reason
        else:
            self._next_skip = self._place(line), reason

    # Prose and HTML.

    def _text_block(
        self, token: Token, lines: Sequence[SourceLine], texts: Sequence[str], done: int
    ) -> int:
        """Read a quote's first line, a paragraph or HTML. Return where its prompts end, or 0."""
        indices = parser.lines_of(token)
        if token.type == "blockquote_open":  # Markdown takes ">>>" for three levels of quotation.
            indices = indices[:1]
        elif token.type == "inline":
            self._paragraph(token, lines[indices.start : indices.stop])
        elif not self._html(token, lines[indices.start : indices.stop]):
            return 0
        session = prompts_in_paragraph(texts, range(max(done, indices.start), indices.stop))
        if session is None:
            return 0
        own = lines[session.start : session.stop]
        own = list(itertools.takewhile(lambda line: not re.match(r"\s*</\w+>\s*$", line.text), own))
        text = textwrap.dedent("\n".join(line.text.expandtabs() for line in own))
        self._add_block(own, text, form=BlockForm.TEXT, is_unknown_to_myst=True)
        return session.stop

    def _paragraph(self, token: Token, lines: Sequence[SourceLine]) -> None:
        if not lines:
            return
        self._prose.append((token, lines, self._context(lines[0])))
        for line, text in zip(lines, token.content.split("\n"), strict=False):
            if (reference := marker_text(text)) is not None:
                self._add_directive(line, "copy-from", reference.removesuffix("\\"), {}, "")

    def _html(self, token: Token, lines: Sequence[SourceLine]) -> bool:
        """Read a block of HTML. Return whether it may have prompts that are still to be found."""
        if skip := html.skip_comment(token.content):
            self._skip(lines[0], *skip)
        found = list(html.preformatted(token.content))
        for index, text, language in found:
            own = lines[index : index + text.count("\n") + 1]
            # An edit would have to be escaped, so none is made.
            self._add_block(own, text, language, is_exact=False, is_unknown_to_myst=True)
        return not (found or html.is_hidden(token.content))

    def _mentions(self) -> Iterator[Mention]:
        """Yield them at the end, since a page may define a link below the text that uses it."""
        finder, found_in = MentionFinder([]), None
        for token, lines, context in self._prose:
            if "`" not in token.content and "][" not in token.content:
                continue
            if lines != found_in:  # The cells of a table's row share their line.
                finder, found_in = MentionFinder([line.written for line in lines]), lines
            for candidate in _candidates(parser.parse_inline(token.content, self._links)):
                if found := finder.find(candidate, range(len(lines))):
                    place = replace(self._place(lines[found[0]]), column=found[1] + 1)
                    yield candidate.at(place, token.content, context)

    # Blocks of code.

    def _indented(self, token: Token, lines: Sequence[SourceLine]) -> None:
        content = _content(token.content, lines)
        # MkDocs finds a fence at any depth, as in a definition list or a footnote.
        if self._dialect.is_mkdocs and any(is_fence(line.text) for line in content):
            self._read_inside("container", content)
        else:
            self._add_block(content)

    def _fence(self, token: Token, lines: Sequence[SourceLine]) -> None:
        content, info = _content(token.content, lines[1:]), token.info.strip()
        if directive := _DIRECTIVE.fullmatch(info):
            if not parser.is_closed(token):
                self._unclosed(lines[0], info)
            self._directive(lines[0], directive[1].lower(), directive[2] or "", content)
            return
        language, no_run = read_info(info)
        skip = ""
        if not parser.is_closed(token) or _runs_into_the_next(token):
            self._unclosed(lines[0], info)
            skip = "its fence is not closed"
        is_unknown = info.startswith("{") or "container" in self._around
        self._add_block(
            content or [replace(lines[0], text="")],
            label=language,
            no_run=no_run,
            skip=skip,
            is_unknown_to_myst=is_unknown,
        )

    def _unclosed(self, line: SourceLine, info: str) -> None:
        message = (
            "This fence is not closed, so the text after it is shown as code.\n"
            "End the block with a line that has only the fence's marks, at the same indentation."
        )
        if not (self._rest_skip or self._next_skip):
            problem = Problem(SYNTAX, message, shorten(f"fence {info}", 120))
            self.broken_blocks.append(Finding(self._place(line), self._name, problem))

    def _add_block(
        self,
        lines: Sequence[SourceLine],
        text: str | None = None,
        label: str = "",
        *,
        skip: str = "",
        is_unknown_to_myst: bool = False,
        **fields: Any,
    ) -> None:
        """Add a block, or one for each file if its lines come from several."""
        is_unknown_to_myst &= all(map(WITH_MARKUP.fullmatch, self._around))
        if is_unknown_to_myst and self._next_skip:
            self.skips_unknown_to_myst.add(self._next_skip[0])
        context = self._context(lines[0], is_a_block=True)
        context = replace(context, skip=context.skip or skip)
        if text is not None:
            lines = _content(text + "\n", lines)
        parts = [list(part) for _, part in itertools.groupby(lines, key=lambda line: line.path)]
        for part in parts:
            path, code = part[0].path, "\n".join(line.text for line in part)
            if parts[1:] and all(line.text.strip()[:1] in ("", "#") for line in part):
                continue
            if not code.strip() and self._includer.unread:
                continue  # It held only an include, which has been counted as unread.
            numbers = tuple(line.number for line in part)
            margins = tuple(margin_of(line.text, line.written) for line in part)
            is_included = bool(parts[1:]) or path != context.markup_file
            before = self._includer.files.get(path, [])[: numbers[0] - 1]
            block = CodeBlock(
                self._place(part[0]).spanning(numbers, margins[0]),
                code,
                numbers,
                margins=margins,
                language=label.lower() or NO_LANGUAGE,
                label=label,
                included_file=path if is_included else "",
                preceding_code="\n".join(before) if path.endswith(".py") else "",
                context=context,
                **fields,
            )
            self.blocks.append(block)
            if is_unknown_to_myst:
                self.unknown_to_myst.append(block)

    # MyST's directives.

    def _directive(
        self, head: SourceLine, name: str, argument: str, content: Sequence[SourceLine]
    ) -> None:
        written = [line.written for line in (head, *content)]
        whole = "".join(line.text + "\n" for line in content)
        options, body = split_options(whole)
        content = content[len(content) - body.count("\n") :]
        code = list(itertools.dropwhile(lambda line: not line.text.strip(), content))
        if name == "copyfrom-skip":
            self._skip(head, argument or name, "rest" in options)
        elif name in CODE_DIRECTIVES:
            self._add_block(code or [replace(head, text="")], label=argument.partition(" ")[0])
        elif name in CELL_DIRECTIVES:
            if file := loaded_file(name, argument.strip(), options):
                code = self._included_lines(head, name, file, {})
            if code:
                cell = self._cell_settings.cell(name, argument.strip(), options)
                self._add_block(code, label=cell.language, cell=cell)
        elif name in ("literalinclude", "include"):
            self._note_include(head, argument, written)
            self._include(head, name, argument, options)
        elif name == "eval-rst":
            for piece in (each for each in scan(body) if each.code):
                own = content[piece.code_start : piece.code_start + piece.code.count("\n") + 1]
                self._add_block(own, piece.code, piece.language)
        else:
            self._add_directive(head, name, argument, options, body)
            self._read_inside(name, content)

    def _add_directive(
        self, head: SourceLine, name: str, argument: str, options: dict[str, str], body: str
    ) -> None:
        context = self._context(head, is_a_block=name in ("copy-from", API_DIRECTIVE))
        self._directives.append(
            Directive(self._place(head), name, argument, options, body, context)
        )

    def _read_inside(self, name: str, lines: Sequence[SourceLine]) -> None:
        self._around.append(name)
        self._read(lines)
        self._around.pop()

    def _note_include(self, head: SourceLine, file: str, written: Sequence[str]) -> None:
        # Only Sphinx knows the folder of an absolute name, or of a name in an included file.
        if head.path != self._path or file.startswith("/"):
            return
        path = self._includer.path_of(str(Path(head.path).parent / file))
        skip = self._next_skip[1] if self._next_skip else self._rest_skip
        if path and (found := read_directive(self._place(head), written, path, skip)):
            self._includes.append(found)

    def _include(self, head: SourceLine, name: str, file: str, options: dict[str, str]) -> None:
        lines = self._included_lines(head, name, file, options)
        if name == "include" and not {"code", "literal"} & options.keys():
            self._read_inside(name, lines)
        elif lines:
            self._add_block(lines, label=options.get("language") or options.get("code", ""))

    def _included_lines(
        self, head: SourceLine, name: str, file: str, options: dict[str, str]
    ) -> list[SourceLine]:
        """Return the lines that a directive takes from a file, or note that it was not read."""
        try:
            if _SELECTING & options.keys():
                raise NotIncludedError(f"only a Sphinx site can choose the lines of this {name}")
            wanted = Inclusion(str(Path(head.path).parent / file), options.get("lines", ""))
            return self._includer.read(wanted)
        except NotIncludedError as error:
            self._includer.note_unread(head, error)
            return []

    @functools.cached_property
    def _cell_settings(self) -> CellSettings:
        return CellSettings().with_front_matter(self._front_matter)


def _content(text: str, lines: Sequence[SourceLine]) -> list[SourceLine]:
    """Return the lines of a token's content, which lack the margins of lists and quotes."""
    texts = text.split("\n")[:-1]
    return [replace(line, text=own) for line, own in zip(lines, texts, strict=False)]


def _runs_into_the_next(fence: Token) -> bool:
    """Return whether a fence was ended by the marks of the next, whose opening line it holds."""
    opener = re.compile(rf"\n\n {{0,3}}{fence.markup}{fence.markup[0]}*[A-Za-z{{][^`\n]*\n")
    return bool(opener.search(fence.content))


def _candidates(tokens: Sequence[Token]) -> Iterator[Candidate]:
    for before, token in itertools.pairwise([None, *tokens]):
        assert token
        if token.type == "cross_reference":
            yield from (found := list(in_cross_reference(token.content, token.info)))
            in_text = _candidates(parser.parse_inline(token.content, {}))
            yield from (each for each in in_text if not (found and found[0].name == each.name))
        elif token.type == "code_inline":
            role = _ROLE.search(before.content[-100:]) if before and before.type == "text" else None
            if role and role[1] != "code":
                yield from in_role(role[1], token.content)
            else:
                yield from in_literal(token.content)

"""Record the examples that a page shows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...core import limits
from ...core.blocks import scan
from ...core.findings import Finding, Place, Problem
from ...core.kinds import SYNTAX
from ...core.names import top_level
from ...core.pysource import parses
from ...pages import blocks, docstrings, records
from ...pages.blocks import Block
from ...pages.docstrings import Docstring
from ...pages.nodes import PLACE, walk
from . import copied, directives, imports, rules
from .model import Page, Role, Rules, Shown, Unchecked


def read(app: Sphinx, doctree: nodes.document) -> None:
    env = app.env
    if not app.config.copyfrom_check_examples:
        _count(env, doctree)
        return
    found, site = blocks.of_page(env, doctree), rules.current(app)
    passed_over: list[str] = []
    if site:
        tested = [each for each in found if _is_tested(each, site)]
        shown = [_of_directive(each, site) for each in tested]
        others = (b for b in found if b.is_code and _is_session(b) and not _is_tested(b, site))
        passed_over = [_of_block(each).ref for each in others]
    else:
        tested = [each for each in found if _is_session(each)]
        shown = [_of_block(each) for each in tested if not each.docstring]
        for docstring, reason in _docstrings_shown(env, doctree, tested).items():
            own = [each for each in tested if each.docstring is docstring]
            shown += _of_docstring(env, docstring, own, reason)
    for each in tested:
        each.node[PLACE] = each.place
    if shown or passed_over:
        records.ask(env, _page(env, shown, site, tuple(passed_over)))
    for number, block in enumerate(shown):
        records.ask(env, _within_limit(replace(block, number=number)))


def _count(env: BuildEnvironment, doctree: nodes.document) -> None:
    """It looks nothing up, since most sites pay for it on every page."""
    shown = sum(
        node["testnodetype"] in (Role.SESSION, Role.CODE)
        if "testnodetype" in node
        else not isinstance(node, nodes.comment | nodes.raw) and blocks.has_prompts(node.astext())
        for node in walk(doctree)
        if isinstance(node, nodes.FixedTextElement)
        if not isinstance(node.parent, nodes.system_message)
    )
    names = [each.name for each in docstrings.of_page(env) if shown or _has_prompts(each.written)]
    if shown or names or ">>>" in records.source_text(env):
        records.ask(env, Unchecked(records.place_of(env, None, 1), shown, (env.docname, *names)))


def _within_limit(block: Shown) -> Shown | Finding:
    if block.skip or len(block.text) <= limits.DOCSTRING_CHARACTERS:
        return block
    message = (
        f"The block is longer than the limit of {limits.DOCSTRING_CHARACTERS:,} characters.\n"
        "Shorten it, or leave it out with copyfrom-skip."
    )
    return Finding(block.place, block.ref, Problem(SYNTAX, message, "length"))


def _page(
    env: BuildEnvironment, shown: Sequence[Shown], site: Rules | None, passed_over: tuple[str, ...]
) -> Page:
    texts = [each.text for each in shown if not each.skip and (site or not each.docstring)]
    named = imports.packages([site.setup if site else "", *texts])
    if site:
        named += tuple({top_level(each.docstring): None for each in shown if each.docstring})
    early = imports.already_imported(named) if site else imports.leading("\n".join(texts[:3]))
    return Page(
        records.place_of(env, None, 1), site, named, early, passed_over, copied.has_markers(env)
    )


def _has_prompts(lines: Sequence[str]) -> bool:
    return blocks.has_prompts("\n".join(lines))


def _is_session(block: Block) -> bool:
    """Source code may have prompts too, in its docstrings. The page does not show those at work."""
    text = block.text
    return blocks.has_prompts(text) and (text.lstrip().startswith(">>>") or not parses(text))


def _is_tested(block: Block, site: Rules) -> bool:
    return "testnodetype" in block.node or bool(site.bare_group and blocks.is_bare(block.node))


def _of_block(block: Block) -> Shown:
    skip = records.why_skipped(block.node)
    shown = Shown(block.place, 0, block.text, block.lines, block.is_exact, skip=skip)
    return _from(block.docstring, shown) if block.docstring else shown


def _from(docstring: Docstring, block: Shown) -> Shown:
    return replace(block, docstring=docstring.name, module=docstring.module, whole=docstring.text)


def _of_directive(block: Block, site: Rules) -> Shown:
    node, names = block.node, {bit: name for name, bit in rules.flags_by_name().items()}
    fault = node.attributes.pop(directives.FAULT, None)
    return replace(
        _of_block(block),
        role=Role(node.get("testnodetype", Role.SESSION)),
        groups=tuple(node.get("groups", [site.bare_group])),
        options=tuple((names[bit], on) for bit, on in node.attributes.get("options", {}).items()),
        skipif=node.get("skipif", ""),
        skipif_line=_line_of_option(block, ":skipif:") if "skipif" in node else 0,
        pyversion=node.attributes.pop(directives.PYVERSION, ""),
        fault=fault,
        fault_line=_line_of_option(block, fault.detail) if fault else 0,
        is_refused=node.attributes.pop(directives.REFUSED, False),
    )


def _line_of_option(block: Block, option: str) -> int:
    """Options stand just above the code: ``:name: value``, or in MyST also ``name: value``."""
    written = re.compile(rf"[\s>]*:?{re.escape(option[1:])}", re.IGNORECASE)
    found = (line for line, text in blocks.lines_above(block) if written.match(text))
    return next(found, block.place.line)


def _docstrings_shown(
    env: BuildEnvironment, doctree: nodes.document, found: Sequence[Block]
) -> dict[Docstring, str]:
    """Those with prompts, and why each is skipped. Autosummary's extracts do not count."""
    # Of one that the page shows twice, a showing that is not skipped counts.
    skipped_first = sorted(found, key=lambda each: not records.why_skipped(each.node))
    seen = {(d.name, d.written): d for each in skipped_first if (d := each.docstring)}
    counting = set(seen.values())
    shown = {each.docstring: "" for each in found if each.docstring in counting and each.docstring}
    others = [
        each
        for each in docstrings.of_page(env)
        if (each.name, each.written) not in seen and _has_prompts(each.written)
    ]
    # A directive may have made something else of their blocks, such as a plot.
    sources: dict[str, str] = {}
    for node in blocks.elements(doctree) if others else ():
        if docstrings.is_source(node.source):
            sources.setdefault(str(node.source), records.why_skipped(node))
    for source, reason in sources.items():
        for each in docstrings.behind(env, source):
            if each in others and (each.name, each.written) not in seen:
                seen[each.name, each.written] = each
                shown[each] = reason
    return shown


def _of_docstring(
    env: BuildEnvironment, docstring: Docstring, own: Sequence[Block], reason: str
) -> Iterator[Shown]:
    """Its pieces as a marker would find them, in the text that its author wrote."""
    if _has_prompts(docstring.written):
        text, lines = docstring.written, docstring.written_lines
    else:  # A handler has put them in.
        text, lines = tuple(docstring.shown), docstring.shown_lines
    reasons = {line: records.why_skipped(each.node) for each in own for line in each.lines}
    if reasons and all(reasons.values()):
        reason = next(iter(reasons.values()))
    for piece in scan("\n".join(text)):
        if not piece.has_prompts or parses(piece.code):
            continue
        numbers = lines[piece.code_start : piece.code_start + piece.code.count("\n") + 1]
        path, first = docstrings.place(env, docstring, numbers[0])
        numbers = numbers if docstring.is_found else [first] * len(numbers)
        place = Place(env.docname, path, first, numbers[-1] if numbers[-1] > first else 0)
        skip = reason or (reasons.get(first, "") if docstring.is_found else "")
        block = Shown(place, 0, piece.code, tuple(numbers), docstring.is_found, skip=skip)
        yield _from(docstring, block)

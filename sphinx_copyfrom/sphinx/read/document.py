"""Make the document of a page from its doctree, and keep what the checks collect from it."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.machinery import ModuleSpec
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...engine.pages import collect
from ...model.document import ApiEntry, CodeBlock, Directive, Docstring, Document, Mention, Part
from ...model.history import pattern_for
from ...model.includes import Include
from ...model.settings import CHECKS
from ...readers.pieces import has_prompts
from .. import records
from ..directive import noted_directives
from ..nodes import walk
from ..state import is_read, readings
from . import docstrings, doctest, failures, markdown, signatures, sources
from .blocks import blocks_in
from .tables import tables_in

#: The key under which a parser may leave the document that it has read without a doctree.
READ_BY_PARSER = "copyfrom_document"
_CODE_SUFFIXES = {".py", ".pyc", ".pyi", ".so", ".pyd", ".mo"}
_IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf"}


def record(app: Sphinx, doctree: nodes.document) -> None:
    """Keep the page's requests on the environment."""
    env, reading = app.env, readings[app.env]
    # Tracking a docstring means importing its library, which is needless if nothing is checked.
    is_checked = docstrings.files_used(env) or any(getattr(reading.settings, n) for n in CHECKS)
    objects = tuple(docstrings.objects_shown(env)) if is_checked else ()
    page = collect(read_document(app, doctree), reading.checks, reading.settings)
    records.of(env)[env.docname] = records.PageRecord(page, objects)


def read_document(app: Sphinx, doctree: nodes.document) -> Document:
    """Return the document of the page being read.

    Call this only once for a doctree, since it removes our attributes from the nodes.
    """
    env, elements = app.env, walk(doctree)
    parsed: Document | None = env.current_document.get(READ_BY_PARSER)
    if parsed:
        return replace(parsed, requests=(*parsed.requests, *records.asked(env)))
    shown = _docstrings_in(env, elements)
    blocks = tuple(blocks_in(env, doctree))
    config = doctest.config_of(app)
    is_about_releases = pattern_for(env.docname, readings[env].settings.history)
    document = Document(
        env.docname,
        sources.page_path(env),
        sources.source_text(env),
        blocks=blocks,
        mentions=_mentions(env, doctree),
        signatures=tuple(signatures.of_page(env)),
        docstrings=shown,
        directives=tuple(_directives(env)),
        entries=tuple(_entries(elements)),
        tables=tuple(tables_in(env, elements)) if is_about_releases else (),
        includes=_includes(env, doctree, elements, blocks),
        broken_blocks=tuple(failures.dropped_blocks(env, elements, blocks)),
        import_failures=tuple(failures.of_page(env)),
        doctest=config,
        imported=_imported_packages() if config and blocks else frozenset(),
    )
    document = _with_requests_and_files(env, document, elements)
    if markdown.is_markdown(env) and _looks_at_blocks(env):
        return markdown.with_markdown(env, document)
    return document


def _looks_at_blocks(env: BuildEnvironment) -> bool:
    settings = readings[env].settings
    return settings.check_examples or settings.check_code or settings.check_commands


def _includes(
    env: BuildEnvironment,
    doctree: nodes.document,
    elements: Sequence[nodes.Element],
    blocks: Sequence[CodeBlock],
) -> tuple[Include, ...]:
    if not readings[env].settings.check_includes or "include" not in sources.source_text(env):
        return ()
    from .includes import includes_in

    return tuple(includes_in(env, doctree, elements, blocks))


def _mentions(env: BuildEnvironment, doctree: nodes.document) -> tuple[Mention, ...]:
    if not is_read(env, Part.MENTIONS):
        return ()
    from .mentions import mentions_in

    return tuple(mentions_in(env, doctree))


def _docstrings_in(
    env: BuildEnvironment, elements: Sequence[nodes.Element]
) -> tuple[Docstring, ...]:
    """Return the docstrings that some check needs."""
    wants_all = is_read(env, Part.DOCSTRINGS)
    return tuple(
        text.frozen
        for text in docstrings.shown_whole(env, elements)
        if wants_all or has_prompts("\n".join((*text.written, *text.shown)))
    )


def _directives(env: BuildEnvironment) -> Iterator[Directive]:
    for directive, node in noted_directives(env):
        yield replace(directive, context=sources.context_of(node, None))


def _entries(elements: Sequence[nodes.Element]) -> Iterator[ApiEntry]:
    for node in elements:
        if isinstance(node, addnodes.desc_signature):
            is_indexed = bool(node["ids"]) and node.parent.get("domain") == "py"
            yield ApiEntry(docstrings.name_of(node), node.rawsource, node.astext(), is_indexed)
        else:
            modules = (name for name in node["ids"] if name.startswith("module-"))
            yield from (ApiEntry(name.removeprefix("module-")) for name in modules)


def _with_requests_and_files(
    env: BuildEnvironment, document: Document, elements: Sequence[nodes.Element]
) -> Document:
    """Return the document with the requests on its nodes and the files that it depends on."""
    requests, included, generated = [], [], []
    for node in elements:
        if records.REQUEST in node.attributes:
            requests += records.with_skip(node[records.REQUEST], node)
        elif isinstance(node, nodes.literal_block) and "source" in node.attributes:
            included.append(node.astext())
        elif isinstance(node, addnodes.desc) and sources.is_autodoc(node):
            generated.append(node.astext())
        node.attributes.pop(records.SKIPPED, None)
    files = sorted(Path(env.srcdir, name) for name in env.dependencies.get(env.docname, ()))
    # Autodoc depends on whole modules, whose edits need not change the page.
    included += sorted(
        hashlib.sha256(file.read_bytes()).hexdigest()
        for file in files
        if file.suffix not in _CODE_SUFFIXES and file.is_file()
    )
    texts = (str(file) for file in files if file.suffix.lower() not in _IMAGE_SUFFIXES)
    return replace(
        document,
        requests=(*requests, *records.asked(env)),
        depends_on=(*texts, *docstrings.files_used(env)),
        included=tuple(included),
        generated=tuple(generated),
    )


def _imported_packages() -> frozenset[str]:
    """Return the packages outside the standard library that this process has imported."""
    tops = (name for name in list(sys.modules) if "." not in name)
    specs = {name: getattr(sys.modules[name], "__dict__", {}).get("__spec__") for name in tops}
    located = (
        name for name, spec in specs.items() if isinstance(spec, ModuleSpec) and spec.has_location
    )
    return frozenset(located) - sys.stdlib_module_names

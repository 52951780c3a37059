"""A page, a README or a module, as every check sees it.

A front end reads one kind of source and makes a ``Document``. Its parts are frozen data, and each
knows its real file, line and column. A field is here only because some check reads it.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import Protocol

from .findings import Finding, Place, Problem
from .includes import Include
from .tables import Table

#: The languages of a whole Python program, and all the languages that mean Python.
PROGRAM_LANGUAGES = frozenset({"python", "python3", "py", "py3"})
PYTHON_LANGUAGES = PROGRAM_LANGUAGES | {"pycon", "pycon3", "ipython", "ipython3"}
#: The language of a block that names none.
NO_LANGUAGE = "default"


class Part(Enum):
    """A part of a document that takes time to read, so that it is read only on demand."""

    MENTIONS = auto()
    SIGNATURES = auto()
    TABLES = auto()
    #: All the docstrings that a page shows. Those with prompts are always read.
    DOCSTRINGS = auto()


class Request(Protocol):
    """Something that a check is to judge. A request is a frozen dataclass that can be pickled."""

    @property
    def place(self) -> Place: ...


@dataclass(frozen=True, eq=False)
class Docstring:
    """A docstring that a document shows, as its author wrote it."""

    place: Place
    #: The dotted name under which the document shows it.
    name: str
    #: Autodoc's word for the object: "module", "class", "method", "attribute" and so on.
    kind: str
    #: The dotted name under which the object is defined.
    defined_as: str
    #: The module whose names the docstring's examples see.
    module: str
    text: str
    #: The line of the file for each line of ``text``.
    lines: tuple[int, ...]
    #: Whether the text was found in the file. If not, all ``lines`` are the line of the definition.
    is_exact: bool
    #: The reason to skip the whole docstring, if there is one.
    skip: str = ""


@dataclass(frozen=True, slots=True)
class DocumentContext:
    """What surrounds a part of a document."""

    #: The titles of the enclosing sections, from the innermost out.
    headings: tuple[str, ...] = ()
    #: The reason of a ``copyfrom-skip`` that covers the part.
    skip: str = ""
    #: The enclosing directive that speaks of other releases, such as "deprecated".
    version_note: str = ""
    #: The page or included file whose markup holds the part. A part of a docstring has none.
    markup_file: str = ""
    docstring: Docstring | None = None


class BlockForm(Enum):
    """How a page presents a block."""

    CODE = auto()
    #: A reST paragraph that starts with a prompt, which ``sphinx.ext.doctest`` may run.
    DOCTEST = auto()
    #: Not shown as code: prompts in a paragraph or a comment, or a hidden ``testsetup``.
    TEXT = auto()


@dataclass(frozen=True)
class Cell:
    """How a notebook or a directive asks for a block to be run."""

    language: str
    #: The page's name for the kernel that runs the cell. The ``ipython`` directive has no kernel.
    kernel: str = ""
    #: The reason not to run the cell, although it may still be read.
    no_run: str = ""
    may_raise: bool = False
    #: The rest is for the ``ipython`` directive.
    may_warn: bool = False
    #: Whether each ``Out[1]:`` is compared.
    is_compared: bool = False
    #: The lines that run before the page's first directive.
    setup: tuple[str, ...] = ()
    #: The patterns of the input and the output prompt, if the site sets its own.
    prompts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class DoctestDirective:
    """The directive of ``sphinx.ext.doctest`` that holds a block."""

    name: str
    groups: tuple[str, ...]
    flags: tuple[tuple[str, bool], ...] = ()
    skipif: str = ""
    skipif_line: int = 0
    pyversion: str = ""
    #: What is wrong with the options, at which line, and whether Sphinx drops the block for that.
    fault: Problem | None = None
    fault_line: int = 0
    is_refused: bool = False


@dataclass(frozen=True, slots=True)
class DoctestConfig:
    """The ``doctest_*`` settings of a site that lists ``sphinx.ext.doctest``."""

    setup: str
    cleanup: str
    flags: tuple[str, ...]
    path: tuple[str, ...]
    #: The group of a bare ``>>>`` block, or nothing if such blocks are not run.
    bare_group: str
    fail_fast: bool
    #: The file that has these settings.
    conf: str


@dataclass(frozen=True)
class CodeBlock:
    """A block of code in any language, or prompts that stand outside a block."""

    #: The span from the first line of ``text`` to its last.
    place: Place
    #: The code, with the doctest flags and the ``<BLANKLINE>`` that a page may hide.
    text: str
    #: The line of the file for each line of ``text``.
    lines: tuple[int, ...]
    #: Whether the text really stands at ``lines``. If not, nothing there may be edited.
    is_exact: bool = True
    #: For each line of ``text``, how much further the file indents it, if that is known.
    margins: tuple[int | None, ...] = ()
    #: The language in lower case, which is the site's default if the block has no ``label``.
    language: str = NO_LANGUAGE
    #: The language that the block itself names.
    label: str = ""
    form: BlockForm = BlockForm.CODE
    #: The reason not to run the block, although it may still be read.
    no_run: str = ""
    #: The modules without which the block is skipped.
    requires: tuple[str, ...] = ()
    #: The file that the block is a copy or an excerpt of, and the code before the excerpt.
    included_file: str = ""
    preceding_code: str = ""
    #: The module that the page is describing where the block stands.
    current_module: str = ""
    cell: Cell | None = None
    doctest: DoctestDirective | None = None
    context: DocumentContext = DocumentContext()

    @property
    def is_code(self) -> bool:
        """Whether the page shows the block as code."""
        return self.form is not BlockForm.TEXT

    @property
    def is_python(self) -> bool:
        """Whether the page shows the block as code, and calls that code Python."""
        return self.is_code and self.language in PYTHON_LANGUAGES

    @property
    def may_be_python(self) -> bool:
        """Whether the block is Python, or names no language and so may be anything."""
        return self.is_python or (self.is_code and self.language in (NO_LANGUAGE, "guess"))

    def place_at(self, index: int, offset: int | None = None) -> Place:
        """Return the place of a line of ``text``, or of a character in it. Both count from 0."""
        index = min(index, len(self.lines) - 1)
        margin = self.margins[index] if self.is_exact and self.margins else None
        column = 0 if margin is None or offset is None else margin + offset + 1
        return replace(self.place, line=self.lines[index], last=0, column=column)


class Markup(Enum):
    """How a mention is written."""

    #: A role of a function, a method, a class or an exception.
    DEFINITION = auto()
    #: Any other Python role.
    ROLE = auto()
    SEE_ALSO = auto()
    #: An inline literal, and one that ends in a call's brackets.
    LITERAL = auto()
    CALL = auto()
    #: An extra in a command that installs a distribution.
    EXTRA = auto()
    #: MkDocs' ``[text][name]``.
    CROSS_REFERENCE = auto()
    #: MkDocs' ``::: name``, or one of its ``members``.
    API_ENTRY = auto()


@dataclass(frozen=True, slots=True)
class Mention:
    """A name that the prose of a document mentions."""

    place: Place
    #: The name as written, without ``~``, a leading dot or a call's brackets.
    name: str
    markup: Markup
    #: The text of the mention's paragraph, with the markup.
    paragraph: str = ""
    #: The current module and class, as one dotted name.
    python_scope: str = ""
    #: The distribution of an extra.
    distribution: str = ""
    context: DocumentContext = DocumentContext()


@dataclass(frozen=True, slots=True)
class ListItem:
    """One bullet or field of a parameter list."""

    names: tuple[str, ...]
    path: str
    #: The approximate line, since parsers do not always count exactly.
    line: int
    #: A bullet's first line, without the bullet. It is empty for a field.
    start: str
    #: The item's words on one line, without nested lists or notes, if they may state a default.
    text: str
    #: The type that the item states, as it is written.
    type: str = ""


class ShownAs(StrEnum):
    """What a directive presents its object as, where that changes what its signature claims."""

    CLASS = auto()
    #: A method that is marked neither as a class method nor as a static one.
    METHOD = auto()
    FUNCTION = auto()
    DECORATOR = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class WrittenSignature:
    """What a hand-written API page says about one object."""

    place: Place
    name: str
    #: One signature for each overload that the page gives.
    written: tuple[str, ...]
    #: The page's parameter list, if it has one.
    items: tuple[ListItem, ...] = ()
    #: Names that the list deals with in passing, such as in a nested item.
    mentioned: tuple[str, ...] = ()
    #: The object's signatures in the directives just before and after this one.
    beside: tuple[str, ...] = ()
    #: Whether the object is an attribute, a property, data or a module, and so has no parameters.
    is_data: bool = False
    #: Whether the signature is given to autodoc, which is how a page hides optional parameters.
    is_abridged: bool = False
    shown_as: ShownAs = ShownAs.OTHER
    #: Whether the page does not say which module the object is in, so that ``name`` has none.
    lacks_module: bool = False
    #: The reason of a ``copyfrom-skip`` that covers the signature.
    skip: str = ""

    @property
    def listed(self) -> tuple[str, ...]:
        """The names in the parameter list."""
        return tuple(name for item in self.items for name in item.names)


@dataclass(frozen=True, slots=True)
class ApiEntry:
    """An object that a document describes, by hand or from its docstring."""

    name: str
    #: The signature as it was given, and as the reader sees it.
    source: str = ""
    shown: str = ""
    #: Whether the object is a Python object with an entry in the site's index.
    is_indexed: bool = True


@dataclass(frozen=True)
class Directive:
    """A directive that a check has asked for by its name."""

    place: Place
    name: str
    argument: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    body: str = ""
    context: DocumentContext = DocumentContext()


@dataclass(frozen=True, slots=True)
class ImportFailure:
    """An object that a document was to show, and that cannot be imported."""

    place: Place
    name: str
    #: The exception's last line.
    raised: str
    #: Whether a page or the command line names the object. If not, it was only found in a folder.
    is_wanted: bool = True
    #: Whether the module may be a script, which need not work without its arguments and its files.
    may_be_script: bool = False
    #: Whether ``raised`` has only the exception's class, since its text may be private.
    lacks_text: bool = False


@dataclass(frozen=True, slots=True)
class UnreadBlock:
    """A block that a document includes from a file which could not be read."""

    place: Place
    reason: str


@dataclass(frozen=True)
class Document:
    """One page or module."""

    #: The name in baselines and reports: a path without its suffix, or a module's name.
    name: str
    path: str
    text: str = ""
    blocks: tuple[CodeBlock, ...] = ()
    mentions: tuple[Mention, ...] = ()
    #: A front end may leave out the tables of a page that is not about other releases.
    tables: tuple[Table, ...] = ()
    signatures: tuple[WrittenSignature, ...] = ()
    docstrings: tuple[Docstring, ...] = ()
    directives: tuple[Directive, ...] = ()
    entries: tuple[ApiEntry, ...] = ()
    includes: tuple[Include, ...] = ()
    #: What could not be read: markup that hides a block, an included file, or an object.
    broken_blocks: tuple[Finding, ...] = ()
    unread_blocks: tuple[UnreadBlock, ...] = ()
    import_failures: tuple[ImportFailure, ...] = ()
    #: The faults that were found while reading, and the checks that Sphinx directives ask for.
    requests: tuple[Request, ...] = ()
    #: The other files that the document's text comes from.
    depends_on: tuple[str, ...] = ()
    #: The included text, or digests of it, and the text that autodoc has generated.
    included: tuple[str, ...] = ()
    generated: tuple[str, ...] = ()
    is_module: bool = False
    #: The doctest settings, or None unless the site lists ``sphinx.ext.doctest``.
    doctest: DoctestConfig | None = None
    #: The packages that ``conf.py`` and autodoc have imported, which the site's doctests may rely
    #: on.
    imported: frozenset[str] = frozenset()

    @property
    def place(self) -> Place:
        """The document's first line."""
        return Place(self.name, self.path, 1)

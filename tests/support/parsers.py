"""Every parser of ours as a function of text, and the fragments to make their input from.

The tests look for crashes with these, and the benchmark for time that grows too fast.
"""

from sphinx_copyfrom.cli.migrate.inline import find_inline
from sphinx_copyfrom.examples.compare.output import Tolerance, agrees
from sphinx_copyfrom.examples.flags import Flags
from sphinx_copyfrom.examples.lines import display
from sphinx_copyfrom.examples.sources.selection import Examples, Reference, parse_reference
from sphinx_copyfrom.examples.statements import parse
from sphinx_copyfrom.model.findings import NOWHERE
from sphinx_copyfrom.paddle import conversions, formats
from sphinx_copyfrom.porting.calls.snippets import read_snippet
from sphinx_copyfrom.porting.mappings.rows import find_list, parse_row
from sphinx_copyfrom.porting.sphinx.conversion import split_sides
from sphinx_copyfrom.readers.markers import marker_text
from sphinx_copyfrom.signatures.text import parse_parameters, split_call

FRAGMENTS = [
    *("\n", "\n\n", " ", "    ", "a", "1", "1.", "1.0 ", "e9", "j", "0x1", "名", "\\", "...", "."),
    *("(", ")", "[", "]", ",", "，", "=", ":", "::", "*", "/", "'", '"', "'''", "`", "|", "<", "#"),
    *("\n>>> ", "\n... ", "\n>>> a\n", "\n```\n", "\n```py\n", "\n~~~", "\nExamples:\n", "@", "-"),
    *("\n.. code-block:: python\n", "\n   :name: a\n", "\n.. py:class:: a.B\n", "\na::\n "),
    *("# doctest: ", "+SKIP", "+REQUIRES(env:A)", "+TIMEOUT(", "# type: ", "else:", "a = 1"),
    *("\nTraceback (most recent call last):\n", "\n- ", " -> ", "none", "\n# a\n", "\n# b\n"),
    *("\n# PyTorch 写法\n", "\n# Paddle 写法\n", "COPY-FROM: "),
]


def docstring(text):
    examples = Examples(text)
    chosen = [examples.select(Reference("f"))] if examples.numbered else []
    return [(display(s.shown), [(x, x.expected_error) for x in parse(s)]) for s in chosen]


def snippet(text):
    try:
        return read_snippet("", text, ["a"], set())
    except SyntaxError as error:
        return error.msg


PARSERS = {
    "docstring": docstring,
    "example": lambda text: docstring(">>> " + text),
    "flags": lambda text: Flags().after("# doctest: " + text),
    "reference": lambda text: parse_reference(marker_text(text) or text),
    "comparison": lambda text: agrees(f"... {text[: len(text) // 2]} 2.5 ...", text, Tolerance()),
    "rows": lambda text: [parse_row(row, line) for line, row in find_list(text.split("\n"))[2]],
    "signature": lambda text: str(parse_parameters(split_call(f"f({text})")[1])),
    "sides": lambda text: split_sides(text, ("a", "b")),
    "snippet": snippet,
    "inline": lambda text: list(find_inline(text.split("\n"))),
    "paddle row": lambda text: formats.row(formats.cells(f"|{text}|a|b|"), 1),
    "paddle signatures": formats.signatures,
    "paddle conversions": lambda text: list(conversions.read(text, NOWHERE, "a", "b")),
}

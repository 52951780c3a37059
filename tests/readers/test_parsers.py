"""Properties of the parsers: they read back what was written, and nothing makes them crash."""

import doctest
import inspect
from collections import Counter

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sphinx_copyfrom.engine.baseline import Baseline, BaselineEntry
from sphinx_copyfrom.examples.sources.selection import (
    Examples,
    NoExampleError,
    Reference,
    parse_reference,
)
from sphinx_copyfrom.examples.statements import parse
from sphinx_copyfrom.model.findings import MalformedError
from sphinx_copyfrom.plugins import all_checks
from sphinx_copyfrom.porting.mappings.rows import parse_row
from sphinx_copyfrom.signatures.text import parse_parameters

from ..support.parsers import FRAGMENTS, PARSERS

names = st.from_regex(r"p[a-z_]{0,5}", fullmatch=True).filter(lambda name: name != "pass")
noise = st.lists(st.one_of(st.sampled_from(FRAGMENTS), st.text(max_size=2)), max_size=30)


@pytest.mark.parametrize("name", PARSERS)
@given(pieces=noise)
def test_any_text_is_read_or_refused(name, pieces):
    """Any other exception fails the test. A refusal says why, at a line that the text has."""
    text = "".join(pieces)
    try:
        PARSERS[name](text)
    except MalformedError as error:
        assert str(error).strip()
        assert 0 <= error.line <= len(text.splitlines()) + 1


@given(noise, st.sampled_from(["\r\n", "  \n"]), st.sampled_from(["", "    "]))
def test_line_ends_and_a_margin_change_no_statement(pieces, ending, margin):
    # In a string, white space counts.
    text = ">>> " + "".join(p for p in pieces if p in FRAGMENTS and not set(p) & set("'\"\\"))

    def read(docstring):
        try:
            statements = parse(Examples(docstring).select(Reference("f")))
        except (MalformedError, NoExampleError) as error:
            return type(error)
        return [(s.code, s.line, s.want.split(), s.flags) for s in statements]

    assert read("".join(margin + line + ending for line in text.split("\n"))) == read(text)


STATEMENTS = [
    "x = 1",
    "f(a,\n  b)  # why (",
    "s = '''\n  # no comment\n'''",
    "if x:\n    y\nelse:\n    z",
    "@d\ndef f():\n    return ')'",
    "a = 1 + \\\n    2",
]


@given(
    st.lists(
        st.tuples(st.sampled_from(STATEMENTS), st.sampled_from(["", "1\n", "a\n  b\n"])), min_size=1
    ),
    st.sampled_from([">>> ", "... "]),
)
def test_statements_are_those_that_doctest_finds(examples, continuation):
    def written(prompt):
        return "".join(
            ">>> " + code.replace("\n", "\n" + prompt) + "\n" + want for code, want in examples
        )

    ours = parse(Examples(written(continuation)).select(Reference("f")))
    theirs = doctest.DocTestParser().get_examples(written("... "))
    assert [(s.code + "\n", s.want, s.line) for s in ours] == [
        (e.source, e.want, e.lineno) for e in theirs
    ]


@given(st.lists(names, min_size=1, max_size=4), st.sampled_from(["", "a-b", "2", "2-4"]))
def test_a_reference_reads_back(parts, selector):
    reference = Reference(".".join(parts), selector)
    assert parse_reference(str(reference)) == parse_reference(str(reference).replace(":", " ： "))
    assert parse_reference(str(reference)) == reference


@given(st.lists(names, min_size=1, max_size=3), st.lists(names, max_size=3), st.text("ab:->`"))
def test_a_row_reads_back(source, target, note):
    row = parse_row(f"{', '.join(source)} -> {', '.join(target) or 'none'}: {note}", 1)
    assert (row.source, row.target, row.note) == (tuple(source), tuple(target), note)


defaults = st.recursive(st.none() | st.integers() | st.text("a,=)[#'\"，", max_size=4), st.lists)


@given(st.dictionaries(names, st.tuples(st.sampled_from([0, 1, 3]), defaults), max_size=5))
def test_a_signature_reads_back(parameters):
    ordered = sorted(parameters.items(), key=lambda item: item[1][0])
    text = str(inspect.Signature([inspect.Parameter(n, k, default=d) for n, (k, d) in ordered]))
    assert str(parse_parameters(text[1:-1])) == text


@given(st.lists(st.tuples(st.text(), st.text(), st.text()), max_size=5))
@example([("", "", "0 \x1b\r0")])
def test_a_baseline_reads_back(tmp_path, fields):
    entries = [BaselineEntry.make("syntax", *each) for each in fields]
    (tmp_path / "file").write_bytes(Baseline().rendered(Counter(entries)).encode())
    assert sorted(
        Baseline.read(str(tmp_path / "file"), all_checks().kinds).counts.elements()
    ) == sorted(entries)

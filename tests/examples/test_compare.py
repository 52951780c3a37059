"""The comparison of expected and actual output."""

import doctest
import itertools
import re

import pytest
from _pytest import doctest as pytest_doctest
from hypothesis import assume, given
from hypothesis import strategies as st

from sphinx_copyfrom.examples.compare.difference import marked
from sphinx_copyfrom.examples.compare.output import Tolerance, agrees


def same(want, got, **tolerance):
    return agrees(want + "\n", got + "\n", Tolerance(**tolerance))


@pytest.mark.parametrize(
    ("want", "got"),
    [
        ("[ 1,2 ]", "[1,\n 2]"),
        ("0.333", "0.3333333"),
        ("1.23e-05", "1.2345e-05"),
        ("loss=0.5000001s", "loss=0.5s"),
        ("损失0.667", "损失0.66666"),
        ("[0.100, ..., 0.667]", "[0.1000001, 3, 4, 0.66666]"),
        ("[0.666...,  1]", "[0.66666, 1]"),
        ("[1. +0.j]", "[1.-0.j]"),
        ("(1+6j)", "(1.000+6.000j)"),
        ("-0.", "0.0"),
        ("<A at 0x10ab>", "<A at 0x7f00deadbeef>"),
        ("a\n<BLANKLINE>\nb", "a b"),
        ("red", "\x1b[31mred\x1b[0m"),
        ("['a b',0.333]", "['a b', 0.33333]"),
        ("['a ... z',1]", "['a b  c z', 1]"),
        ("'<A at 0x10>'", "'<A at 0x7f00deadbeef>'"),
        ("<A 0x1034ab8>", "<A 0x7f00deadbeef>"),
        ("  a\n    b", "a\n  b"),
        ("s={2, 1}", "s={1, 2}"),
        ("it's 0.333, isn't  it", "it's 0.33333, isn't it"),
        ("{3, 1, 2}", "{1, 2, 3}"),
        ("frozenset({'b', 'a, }'})", "frozenset({'a, }', 'b'})"),
        ("{'k': {(2, 1), (1, 2)}}", "{'k': {(1, 2), (2, 1)}}"),
        ("{frozenset({2, 1}), 0.333}", "{0.33333, frozenset({1, 2})}"),
        ("{'a:', 'b'}", "{'b', 'a:'}"),
        ("{<Color.RED: 1>, <Color.BLUE: 2>}", "{<Color.BLUE: 2>, <Color.RED: 1>}"),
        ("{x < 1, y > 2}", "{y > 2, x < 1}"),
        ("{9, ..., 2}", "{1, 2, 3, 9}"),
        ("123456.78", "123456.784"),
        ("1.23457e+05", "1.234561e+05"),
        ("[3.1, 2.]", "[3.10, 2.00]"),
        ("2.", "2.0"),
        ("[2.50]", "[2.5]"),
        ("0.333", "0.333330"),
        ("0.333331", "0.333330"),
        ("a\nb  c", "a b c"),
        ("a\nb", "\na\n\nb"),
        ("a ... d", "a\nb\nc\n d"),
        ("T(a=1, b=')')", "T(a=1,\n  b=')'\n)"),
    ],
)
def test_agrees(want, got):
    assert same(want, got)


@pytest.mark.parametrize(
    ("want", "got"),
    [
        ("1", "1.0"),
        ("1.0", "1"),
        ("[1 2]", "[12]"),
        ("[1, 2]", "[1, 2, 3]"),
        ("1000000", "1000001"),
        ("0.33", "0.3333"),
        ("0.334", "0.3333"),
        ("0.5", "-0.5"),
        ("1e-10", "2e-10"),
        ("0.", "1e-20"),
        ("(1+6j)", "(1.000+7.000j)"),
        ("0xff", "0xfe"),
        ("1.100.0", "1.1.0"),
        ("float32", "float64"),
        ("[1, ..., 3]", "[1, 2, 4]"),
        ("a ... a", "a"),
        ("nan", "0.0"),
        ("'1.1'", "'1.10'"),
        ('["0.333"]', '["0.33333"]'),
        ("b'1.1'", "b'1.10'"),
        ("b '1'", "b'1'"),
        ("'x'", "'  x  '"),
        ("'x '", "'x'"),
        ("''", "' '"),
        ("'a, b'", "'a,b'"),
        ("'it\\'s 1.1'", "'it\\'s 1.10'"),
        ("[..., '1.1']", "[0, '1.10']"),
        ("'{1, 2}'", "'{2, 1}'"),
        ("{1, 2}", "{1, 2, 3}"),
        ("{1, 1, 2}", "{1, 2, 2}"),
        ("{(1, 2)}", "{(2, 1)}"),
        ("{1: 2, 3: 4}", "{3: 4, 1: 2}"),
        ("{<A: 1>: 1, <B: 2>: 2}", "{<B: 2>: 2, <A: 1>: 1}"),
        ("[{1}, {2}]", "[{2}, {1}]"),
        ("{2, ...}", "{-2, (1, 2, 3)}"),
        ("[123456.78]", "[123456.79]"),
        ("1700000000.5", "1700009999.5"),
        ("12.5", "12.50"),
        ("2.50", "2.5"),
        ("a\nb", "a\n b"),
        ("a:\n  b", "a:\n    b"),
        ("rm /tmp", "rm / tmp"),
        ("x = 1", "x=1"),
        ("<A at 0x10>", "<A at 0x7f00>"),
        ("<Color 0xff0000ff>", "<Color 0x00ff00ff>"),
        ("a[] = {2, 1};", "a[] = {1, 2};"),
        (r"\cite{b, a}", r"\cite{a, b}"),
        ("{2,1}", "{1,2}"),
        ("3.100", "3.10"),
        ("1.5e+03", "1.50e+03"),
        ("(a) 3.1", "(a) 3.10"),
        (":( 3.1", ":( 3.10"),
        ("'(' 3.1 ')'", "'(' 3.10 ')'"),
        ("[1] [2]", "[1]\n[2]"),
        ("(0, 1] 5 (1, 2] 6", "(0, 1] 5\n(1, 2] 6"),
        ("... b c", "a\nb\nc"),
    ],
)
def test_differs(want, got):
    assert not same(want, got)


@pytest.mark.parametrize(
    ("want", "got", "tolerance", "passes"),
    [
        ("123457.99", "123456.78", {"rtol": 1e-5}, True),
        ("123457.99", "123456.78", {"atol": 1}, False),
        ("0.5", "0.500001", {"rtol": 0}, False),
        ("3.1", "3.10", {"rtol": 1e-9}, False),
        ("3.1", "3.10", {"rtol": 0.01}, True),
    ],
)
def test_a_tolerance_that_the_user_sets_holds_as_it_is(want, got, tolerance, passes):
    assert same(want, got, **tolerance) == passes


@pytest.mark.parametrize(
    ("want", "got", "flag"),
    [
        ("123457.99", "123456.78", "FLOAT_CMP"),
        ("3.1", "3.10", "FLOAT_CMP"),
        ("3.1", "3.10", "NUMBER"),
        ("0.333 2 3", "0.33333 2\n3", "NORMALIZE_WHITESPACE"),
    ],
)
def test_a_flag_forgives_what_it_does_in_its_own_runner(want, got, flag):
    assert not same(want, got)
    assert agrees(want + "\n", got + "\n", Tolerance(), frozenset({flag}))


@pytest.mark.parametrize(
    ("want", "got", "flags"),
    [
        ("1", "True", ""),
        ("0", "False", ""),
        ("a1...5", "a1.5x5", "ELLIPSIS"),
        ("1.5e...", "1.5e-07", "ELLIPSIS"),
        ("....5", "0.25.5", "ELLIPSIS"),
        ("0x1...f", "0x1abf", "ELLIPSIS"),
    ],
)
def test_what_only_doctests_own_rules_accept(want, got, flags):
    for exact in (False, True):
        assert agrees(want + "\n", got + "\n", Tolerance(), frozenset(flags.split()), exact)


@pytest.mark.parametrize(
    ("want", "got"),
    [("[1,2]", "[1, 2]"), ("0.333", "0.33333"), ("{2, 1}", "{1, 2}"), ("a...", "ab"), ("a", "a ")],
)
def test_exact_has_none_of_our_freedom(want, got):
    assert same(want, got)
    assert not agrees(want + "\n", got + "\n", Tolerance(), frozenset(), exact=True)


@pytest.mark.parametrize(
    ("want", "got", "expected", "actual"),
    [
        ("[[0.333, nan],\n  [1., 2.]]", "[[0.33333, -inf],\n [1.0, 2.0]]", ["nan"], ["-inf"]),
        ("\n".join(["  0.333"] * 50 + ["  y 7"]), "\n".join(["0.33333"] * 50 + ["x 7"]), ["y"], ["x"]),
        ("[" + "0, " * 900 + "1]", "[" + "0,  " * 900 + "2]", ["1"], ["2"]),
        ("[1, ..., 5, ..., 9]", "[1, 2, 3, 4, 5, 6, 7, 8]", ["9"], ["8"]),
        ("f(1, 2, 3)", "f(0, 2, 4)", ["1", "3"], ["0", "4"]),
        ("['1.1', 1.1]", "['1.10', 1.10]", ["1.1"], ["1.10"]),
        ("x = {3, 1}, 4", "x = {1, 3}, 5", ["4"], ["5"]),
        ("1 2 3 4", "1 2\n3 4", ["3"], ["3"]),
        ("a ... x y wrong z ... b", "a 1 2 x y right z 3 b", ["wrong"], ["right"]),
        ("a wrong " + "x " * 700 + "b", "a right " + "y " * 800 + "b", ["wrong"], ["right"]),
    ],
    ids=range(10),
)  # fmt: skip
def test_the_marks_stand_under_what_decided(want, got, expected, actual):
    lines = marked(want + "\n", got + "\n", Tolerance(), frozenset({"ELLIPSIS"}))
    found = {"-": [], "+": []}
    for line, marks in itertools.pairwise(lines):
        if marks.startswith("  ?"):
            found[line[2]] += [line[slice(*run.span())] for run in re.finditer(r"\^+", marks)]
    assert found == {"-": expected, "+": actual}, "\n".join(lines)
    assert len(lines) < 12


floats = st.floats(allow_nan=False, allow_infinity=False, min_value=-1e30, max_value=1e30)
words = st.text("abcxyz_", min_size=1, max_size=6)
tokens = st.lists(st.one_of(st.integers(), floats, words), min_size=1, max_size=12)
texts = st.text("ab01.,-e[]' \n", max_size=30)


@given(tokens, st.sampled_from([" ", "   ", "\n  "]))
def test_white_space_is_free_in_brackets_and_its_amount_everywhere(values, space):
    commas = (", ", f",{space}", f"{space},{space}")
    plain, wide, spread = (comma.join(map(str, values)) for comma in commas)
    assert same(wide, plain) and same(f"[{plain}]", f"[{spread}]")
    assert same(spread, plain) == (len(values) == 1 or "\n" in space)


@given(tokens, st.data())
def test_a_page_may_add_line_breaks_and_drop_none(values, data):
    gaps = st.lists(st.sampled_from(" \n"), min_size=len(values), max_size=len(values))
    page, output = data.draw(gaps), data.draw(gaps)
    want, got = ("".join(map("{}{}".format, values, row)) + "end" for row in (page, output))
    assert same(want, got) == ((" ", "\n") not in zip(page, output, strict=True))


@given(st.integers(0, 10**12), st.integers(-1000, 1000), st.sampled_from(["total: {}", "[{}]"]))
def test_a_sum_of_money_is_right_to_the_cent(cents, error, form):
    want, got = (form.format(f"{n / 100:.2f}") for n in (cents + error, cents))
    assert same(want, " " + got) == (error == 0)


@given(st.integers(0, 9999), st.integers(0, 999), st.integers(1, 4))
def test_a_last_zero_counts_only_outside_brackets(whole, decimals, zeros):
    want, got = f"{whole}.{decimals}", f"{whole}.{decimals}{'0' * zeros}"
    assert not same(f"f() gives {want}", f"f() gives {got}")
    assert not same(f"f() gives {got}", f"f() gives {want}")
    assert same(f"f({want})", f"f({got})")


@given(tokens, st.data())
def test_a_changed_word_integer_or_float_is_noticed(values, data):
    index = data.draw(st.integers(0, len(values) - 1))
    old = values[index]
    new = (
        old + "q" if isinstance(old, str) else old + 1 if isinstance(old, int) else old * 1.5 or 1.0
    )
    changed = [*values[:index], new, *values[index + 1 :]]
    assert not same(" ".join(map(str, changed)), " ".join(map(str, values)))


@given(tokens, st.data())
def test_an_ellipsis_stands_for_any_stretch(values, data):
    start = data.draw(st.integers(0, len(values)))
    end = data.draw(st.integers(start, len(values)))
    want = "  ".join(map(str, [*values[:start], "...", *values[end:]]))
    assert same(want, " ".join(map(str, values)))


@given(floats.filter(lambda value: abs(value) > 1e-30), st.integers(2, 12))
def test_a_float_agrees_with_its_rounding(value, decimals):
    assert same(f"{value:.{decimals}e}", repr(value))


@given(texts, st.data())
def test_what_doctest_accepts_is_accepted(got, data):
    start, end = sorted(data.draw(st.integers(0, len(got))) for _ in range(2))
    want = f"{got[:start]}...{got[end:]}"
    assume(doctest.OutputChecker().check_output(want + "\n", got + "\n", doctest.ELLIPSIS))
    assert same(want, got)


@given(*[st.text("ab01.e ,", max_size=8)] * 2)
def test_two_strings_agree_only_if_they_are_equal(want, got):
    assume("..." not in want)
    assert same(repr([want]), repr([got])) == (want == got)


@given(st.lists(st.integers() | words | st.tuples(words, floats), min_size=1), st.data())
def test_a_set_agrees_in_any_order_and_with_no_other_items(items, data):
    def written(values):
        return "{" + ", ".join(map(repr, values)) + "}"

    shuffled = data.draw(st.permutations(items))
    assert same(written(shuffled), written(items))
    assert not same(written([*shuffled[1:], "other"]), written(items))


@given(
    st.floats(-1000, 1000),
    st.floats(-0.02, 0.02),
    st.sampled_from(["{:.2f}", "{:.1e}", "{:.0f}.", "u'{:.3f}'", "[b'x', {:.1f}]"]),
    st.sampled_from(["{!r}", "'{!r}'", "['x', {!r}]"]),
    st.sets(st.sampled_from(["NUMBER", "ALLOW_UNICODE", "ALLOW_BYTES"])),
)
def test_pytests_flags_mean_what_they_mean_there(value, error, shown, printed, flags):
    want, got = shown.format(value + error) + "\n", printed.format(value) + "\n"
    options = sum(pytest_doctest._get_flag_lookup()[name] for name in flags)
    theirs = pytest_doctest._get_checker().check_output(want, got, options)
    assert agrees(want, got, Tolerance(), frozenset(flags), exact=True) == theirs

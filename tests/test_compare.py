"""The comparison of expected and actual output."""

import doctest

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sphinx_copyfrom.running.compare import Tolerance, agrees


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
    ],
)
def test_differs(want, got):
    assert not same(want, got)


floats = st.floats(allow_nan=False, allow_infinity=False, min_value=-1e30, max_value=1e30)
words = st.text("abcxyz_", min_size=1, max_size=6)
tokens = st.lists(st.one_of(st.integers(), floats, words), min_size=1, max_size=12)
texts = st.text("ab01.,-e[] \n", max_size=30)


@given(tokens, st.sampled_from([" ", "   ", "\n  "]))
def test_the_amount_of_white_space_is_free(values, space):
    assert same(", ".join(map(str, values)), f"{space},{space}".join(map(str, values)))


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


@given(texts, texts)
def test_what_doctest_accepts_is_accepted(want, got):
    accepted = doctest.OutputChecker().check_output(want + "\n", got + "\n", doctest.ELLIPSIS)
    assert same(want, got) or not accepted

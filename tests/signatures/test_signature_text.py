"""Comparing two libraries' defaults, and rewriting a signature, apart from any page."""

import ast
import enum
import inspect
import math
import time
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sphinx_copyfrom.library.description import Description, ObjectKind
from sphinx_copyfrom.signatures.live import Live
from sphinx_copyfrom.signatures.model import Parameter, SignatureOrigin, compare_defaults
from sphinx_copyfrom.signatures.renames import match_by_position
from sphinx_copyfrom.signatures.rewrite import refit
from sphinx_copyfrom.worker.describe import defaults, parameters
from sphinx_copyfrom.worker.protocol.signatures import LiveSignature

Mode = enum.Enum("Mode", {"FAST": "fast", "SAFE": "safe"})
Style = enum.Enum("Style", ["SAFE", "PLAIN"])


@pytest.mark.parametrize(
    ("a", "b", "agreement"),
    [
        ((1, 2), [1, 2], "same"), (math.nan, math.nan, "same"), (math.inf, -math.inf, "different"),
        (Mode.FAST, Mode.SAFE, "different"), (Mode.SAFE, Style.SAFE, "same"),
        (Mode.FAST, Style.SAFE, "different"), (Mode.FAST, Style.PLAIN, "unknown"),
        (Mode.FAST, "fast", "same"), (Mode.FAST, "safe", "different"),
        (int, float, "different"), (float, "float64", "unknown"), (None, len, "different"),
        (time.time, time.time, "same"), (time.time, time.monotonic, "different"),
        (timedelta(1), timedelta(1), "same"), (timedelta(1), timedelta(2), "different"),
        (object(), object(), "unknown"), (None, object(), "unknown"), (None, inspect.Parameter.empty, "unknown"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)  # fmt: skip
def test_two_libraries_defaults(a, b, agreement):
    a, b = (Parameter("x", default="DEFAULT", value=defaults.value_of(each)) for each in (a, b))
    assert compare_defaults(a, b).value == compare_defaults(b, a).value == agreement


def live(function):
    signature = LiveSignature(parameters.of_live(function, False), SignatureOrigin.LIVE)
    return Live.of(Description("f", ObjectKind.FUNCTION, signatures=(signature,)))


def save(path: str, mode=0o600, *, clock=time.monotonic, kind: str = "text"): ...


@pytest.mark.parametrize(
    ("written", "fixed"),
    [
        ("f(path)", "f(path, mode=0o600, *, clock=time.monotonic, kind='text')"),
        ('f(self, file, mode=384, kind="raw")', 'f(self, path, mode=384, *, clock=time.monotonic, kind="text")'),
        ("f(path: P, *, kind: K = 'text', clock=monotonic) -> None", "f(path: P, mode=0o600, *, kind: K = 'text', clock=monotonic) -> None"),
        ("f(path,\n  old=1,\n  mode=0o600,\n  **kwargs)", "f(path,\n  mode=0o600,\n  **kwargs)"),
        ("f（path，mode=1，**kwargs）", "f（path，mode=0o600，**kwargs）"),
        ("f(file[, mode], ...)", "f(path[, mode], ...)"),
        ("f(path[, old[, mode]], ...)", "f(path, mode=0o600, ...)"),
        ("f(path,  # Where.\n  old=1)", None),
        ("f((path)", None),
        ("f", "f"),
    ],
)  # fmt: skip
def test_what_was_right_stays_as_written(written, fixed):
    assert refit(written, live(save)) == fixed


@st.composite
def signatures(draw):
    names = draw(st.lists(st.sampled_from("abcdef"), unique=True, max_size=5))
    kinds = sorted(draw(st.sampled_from([1, 1, 3])) for _ in names)
    required = draw(st.integers(0, 5))
    made = [
        inspect.Parameter(name, kind, **({"default": draw(st.integers(0, 1))} if n >= required else {}))
        for n, (name, kind) in enumerate(zip(names, kinds, strict=True))
    ]  # fmt: skip
    return inspect.Signature(made)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(signatures(), signatures())
def test_any_signature_becomes_python_that_fits(page, real):
    def function(): ...

    function.__signature__ = real
    fixed = refit(f"f{page}", live(function))
    names = {}
    exec(compile(ast.parse(f"def {fixed}: ..."), "<fixed>", "exec"), names)
    found = inspect.signature(names["f"]).parameters
    assert {n: p.default for n, p in found.items()} == {n: p.default for n, p in real.parameters.items()}  # fmt: skip
    positional = [name for name, each in found.items() if each.kind == 1]
    assert positional == [n for n, p in real.parameters.items() if p.kind == 1][: len(positional)]
    assert refit(fixed, live(function)) == fixed


def test_two_entries_are_never_renamed_to_one_name():
    listed, real = ["alpha", "x", "y", "other"], ["x", "y", "alpha"]
    assert match_by_position(listed, real, lambda old, new: True) == {}
    assert match_by_position(listed[1:], real, lambda old, new: True) == {"other": "alpha"}

"""Mappings tried on the calls that docstrings make."""

import json
import subprocess
import sys

import pytest

from ..support.project import ROOT, Project, function

#: The source's parameters, body and example; the target's parameters and body; the mapping's
#: content; its behavior; whether it is a finding; and what that, or else the report, says.
CASES = {
    "same": ("x", "x * 2", "@(3)", "x", "x + x", "", "agrees", False, "old.same(3)"),
    "other": ("x", "x * 2", "@(3)", "x", "x * 3", "", "differs", True, "# gives 9"),
    "later_call": ("x", "abs(x)", "@(3)\n>>> @(-3)", "x", "x", "", "differs", True, "(-3)"),
    "after_an_error": ("x", "x", "1 / 0\n>>> @(2)", "x", "-x", "", "differs", True, "-2"),
    "skipped_call": ("x", "x", "@(2)  # doctest: +SKIP", "x", "-x", "", "untried", False, ""),
    "renamed": ("a, b", "a - b", "@(5, b=1)", "d, c", "c - d", "- a -> c\n- b -> d", "agrees", False, "(1, c=5)"),
    "crossed": ("a, b", "a - b", "@(5, 1)", "c, d", "c - d", "- a -> d\n- b -> c", "differs", True, "-4"),
    "star": ("*size", "size", "@(2, 3)", "shape", "shape", "- *size -> shape", "agrees", False, "[2, 3]"),
    "unstar": ("shape", "shape", "@([2, 3])", "*size", "size", "- shape -> *size", "agrees", False, "*shape"),
    "keywords": ("**kw", "kw", "@(a=1)", "**more", "more", "", "agrees", False, "a=1"),
    "expression": ("up=True", "up", "@()", "down=False", "not down", "- up -> down = not up", "agrees", False, "(not up)"),
    "bad_expression": ("up", "up", "@(True)", "down", "not down", "- up -> down = up: Reversed.", "differs", True, "False"),
    "constant": ("x", "x", "@(1)", "x, k=2", "x * k", "- none -> k = 1", "agrees", False, "k=1"),
    "two_from_one": ("n", "n * n", "@(3)", "w, h", "w * h", "- n -> w, h = n, n", "agrees", False, "[1]"),
    "note_used": ("x, k=1", "x * k", "@(2, 3)", "x, k=1", "x + k", "- k -> k: It is added.", "differs", False, "'k' has a note"),
    "note_unused": ("x, k=1", "x * k", "@(2)", "x, k=1", "x + k", "- k -> k: It is added.", "differs", True, "3"),
    "only_the_name": ("x", "x", "@(2)", "y", "-y", "- x -> y: Only the name differs.", "differs", True, "-2"),
    "target_only": ("x", "x", "@(2)", "x, k=2", "x * k", "- none -> k: Set it to 1.", "differs", False, "has a note"),
    "defaults": ("x, k=1", "x * k", "@(2)", "x, k=2", "x * k", "", "differs", False, "defaults of 'k'"),
    "defaults_given": ("x, k=1", "x * k", "@(2, 5)", "x, k=2", "x + k", "", "differs", True, "7"),
    "returns": ("x", "x", "@(2)", "x", "[x]", "- returns -> returns: A list.", "differs", False, "of the result"),
    "claimed": ("x", "x", "@(2)", "x", "[x]", ":category: types-differ", "differs", False, "types-differ"),
    "rejected": ("x", "x", "@(2)", "x", "x[0]", "", "untried", False, "new raised TypeError"),
    "source_only": ("x, k=1", "x * k", "@(2, 3)", "x", "x", "", "untried", False, "no row carries 'k'"),
    "a_function": ("f", "f()", "@(lambda: numpy.pi)", "f", "2", "", "untried", False, "rebuild its function"),
    "too_large": ("x", "1", "@([0] * 10**6)", "x", "2", "", "untried", False, "too large"),
    "crashes": ("x", "x", "@(1)\n>>> @(2)", "x", "x == 1 or os.abort()", "", "untried", False, "SIGABRT"),
    "chance": ("n", "[random.random()] * n", "@(2)", "n", "[random.random()] * n", "", "shape", False, "random"),
    "rare_chance": ("n", "random.random() < 0.7", "@(2)", "n", "random.random() > 0.7", "", "shape", False, "random"),
    "chance_shape": ("n", "[random.random()] * n", "@(2)", "n", "[random.random()]", "", "differs", True, "lengths"),
    "own_folder": ("x", "os.path.abspath(x)", "@('a')", "x", "os.path.abspath(x)", "", "shape", False, ""),
    "seeded": ("x, seed", "random.Random(seed).random()", "@(1, 2)", "x, seed", "0.5", "", "shape", False, ""),
    "rounding": ("x", "[1e6, x]", "@(0.0)", "x", "[1e6, x + 0.01]", "", "agrees", False, ""),
    "not_rounding": ("x", "[1.0, x]", "@(0.0)", "x", "[1.0, x + 0.01]", "", "differs", True, "0.01"),
    "kinds": ("x", "int(x)", "@(2.0)", "x", "x", "", "differs", True, "kinds differ"),
    "out_of_domain": ("x", "float('nan')", "@(-1.0)", "x", "x", "", "untried", False, "only NaN"),
    "nan_given": ("x", "x", "@(float('nan'))", "x", "0.0", "", "differs", True, "nan"),
    "in_place": ("x", "x.sort()", "@([2, 1])", "x", "x.sort()", "", "agrees", False, ""),
    "not_in_place": ("x", "x.sort()", "@([2, 1])", "x", "None", "", "differs", True, "leaves x as [2, 1]"),
    "no_value": ("x", "None", "@(1)", "x", "None", "", "untried", False, "no value"),
    "dates": ("x", "x.year", "@(datetime.date(2020, 1, 2))", "x", "x.day", "", "differs", True, "datetime.date(2020, 1, 2)"),
    "arrays": ("x", "x + x", "@(numpy.array([100], 'int8'))", "x", "x * 2", "", "agrees", False, "dtype=numpy.int8"),
    "retyped": ("x", "x / 2", "@(numpy.array([1, 2]))", "x", "x.__itruediv__(3)", "", "differs", True, "dtype=numpy.float32"),
    "flag": ("x, neg=False", "-x if neg else x", "@(2)", "x, neg=False", "x * (1 - 2 * neg)", "", "agrees", False, ""),
    "flags_crossed": ("x, a=False, b=False", "x + a - b", "@(2)", "x, c=False, d=False", "x + c - d", "- a -> d\n- b -> c", "differs", True, "example's call with a=True"),
    "flag_inverted": ("x, up=True", "x + up", "@(2)", "x, down=False", "x + 1 - down", "- up -> down = not up", "agrees", False, ""),
    "flag_noted": ("x, a=False", "x + a", "@(2)", "x, a=False", "x - a", "- a -> a: It subtracts.", "agrees", False, ""),
    "flag_frees_order": ("x, sort=True", "sorted(x) if sort else x", "@([2, 3, 1])", "x, sort=True", "sorted(x)", "", "agrees", False, ""),
    "flag_crashes": ("x, a=False", "x", "@(2)", "x, a=False", "os.abort() if a else x", "", "agrees", False, ""),
    "numbers_crossed": ("x, a=1, b=1", "x * a + b", "@(2)", "x, c=1, d=1", "x * c + d", "- a -> d\n- b -> c", "differs", True, "example's call with a=2"),
    "number_given": ("x, y, w", "x + (y - x) * w", "@(1, 3, 0.5)", "a, b, w", "a + (b - a) * w", "- x -> b\n- y -> a", "differs", True, "example's call with w=0.25"),
    "crossed_with_defaults": ("x, lo=-1, hi=1", "x * lo + x * hi ** 2", "@(2)", "x, a=-1, b=1", "x * a + x * b ** 2", "- lo -> b\n- hi -> a", "differs", True, "(3, lo=-1, hi=1)"),
    "defaults_beside_a_flag": ("x, k=1, a=False", "x * k ** a", "@(2)", "x, k=2, a=False", "x * k ** a", "", "agrees", False, ""),
    "arrays_crossed": ("x, w: numpy.ndarray = None, b: numpy.ndarray = None", "x * (1 if w is None else w) + (0 if b is None else b)", "@(numpy.eye(2))", "x, v=None, c=None", "x * (1 if v is None else v) + (0 if c is None else c)", "- w -> c\n- b -> v", "differs", True, "example's call with an array for w"),
    "array_added": ("x, w: numpy.ndarray = None", "x if w is None else x * w", "@(numpy.eye(2))", "x, w=None", "x if w is None else w * x", "", "agrees", False, ""),
    "array_for_no_array": ("x, w: str = None", "x if w is None else x * w", "@(numpy.eye(2))", "x, w=None", "x", "", "agrees", False, ""),
    "number_rejected": ("x, n=1", "x[n]", "@([1, 2])", "x, n=1", "x[n % 2]", "", "agrees", False, ""),
    "variant_is_garbage": ("x", "x if x == 1 else random.random()", "@(1)", "x", "x + 1", "", "differs", True, "2"),
    "spread": ("x", "numpy.floor(x)", "@(numpy.array([0.5, 1.5]))", "x", "numpy.trunc(x)", "", "differs", True, "[-7.7, 8.6]"),
    "spread_keeps_order": ("x", "x", "@(numpy.array([0.5, 1.5, 4.0]))", "x", "numpy.sort(x)", "", "agrees", False, ""),
    "spread_keeps_labels": ("x, y", "1.0 * x * y", "@(numpy.array([0.5, 1.5]), numpy.array([1.0, -1.0]))", "x, y", "x / y", "", "agrees", False, ""),
    "spread_out_of_domain": ("x", "numpy.sqrt(x)", "@(numpy.array([0.5, 1.5]))", "x", "numpy.sqrt(abs(x))", "", "agrees", False, ""),
    "spread_crashes": ("x", "x", "@(numpy.array([0.5, 1.5]))", "x", "os.abort() if x[0] < 0 else x", "", "agrees", False, ""),
    "reshaped": ("x", "numpy.vsplit(x, 2)", "@(numpy.eye(2))", "x", "numpy.dsplit(x, 2)", "", "differs", True, "shape [2, 2, 2]"),
    "reshaped_alike": ("x", "x.sum()", "@(numpy.arange(3))", "x", "x.reshape(8).sum()", "", "untried", False, "new raised"),
    "with_nan": ("x", "x.max()", "@(numpy.array([0.5, 1.5]))", "x", "numpy.nanmax(x)", "", "differs", True, "NaN in its input"),
    "with_infinity": ("x", "x", "@([0.5, 1.5])", "x", "[min(each, 1e308) for each in x]", "", "differs", True, "infinities in its input"),
    "complex_infinity": ("x", "complex(float('inf'), x)", "@(0.5)", "x", "complex(float('inf'), x + 1e-9)", "", "agrees", False, ""),
    "with_integers": ("x", "x / 2", "@(numpy.array([0.5, 1.5]))", "x", "(x / 2).astype(x.dtype)", "", "differs", True, "integers as its input"),
    "with_nothing": ("x", "x.prod()", "@(numpy.array([0.5, 1.5]))", "x", "x.prod() * bool(len(x))", "", "differs", True, "empty input"),
    "special_rejected": ("x", "x", "@(numpy.array([0.5, 1.5]))", "x", "numpy.asarray_chkfinite(x)", "", "agrees", False, ""),
    "special_noted": ("x", "x.max()", "@(numpy.array([0.5, 1.5]))", "x", "numpy.nanmax(x)", "- x -> x: NaN is passed over.", "agrees", False, ""),
    "special_crashes": ("x", "numpy.floor(x)", "@(numpy.array([0.5, 1.5]))", "x", "numpy.trunc(x) if len(x) else os.abort()", "", "differs", True, "[-7.7, 8.6]"),
    "spoils": ("x", "STATE.append(x) or 1", "@(1)", "x", "1", "", "agrees", False, ""),
    "unspoilt": ("x", "len(STATE)", "@(1)", "x", "0", "", "agrees", False, ""),
    "left_out": ("x", "x", "@(1)", "x", "os.abort()", "", "untried", False, ""),
}  # fmt: skip

_IMPORTS = "import datetime, os, random\nimport numpy\nSTATE = []\n"
_CLASSES = '''
class Vector:
    def __init__(self, items): self.items, self.shape = list(items), (len(items),)
    def tolist(self): return list(self.items)
    def __repr__(self): return f"Vector({self.items})"
    def flip(self): return Vector(self.items[::-1])
    def flip_(self):
        self.items.{reverse}()
        return self
    @property
    def first(self):
        """
        >>> Vector([4, 5]).first
        """
        return self.items[0]

def flip(x):
    """
    >>> flip(Vector([1, 3, 2]))
    """
    return x.flip()

class Scale:
    """
    >>> triple = Scale(3)
    >>> triple(5)
    """
    def __init__(self, k): self.k = k
    def __call__(self, x): return x {times} self.k
'''
_PAGE = """
.. api-mapping:: old.Vector.flip new.Vector.flip

   .. api-conversion:: old new

      # old
      v.flip()
      # new
      new.flip(v)

   .. api-conversion:: old new

      # old
      v.flip()
      # new
      v

   .. api-conversion:: old new

      # old
      v.flip()
      # new
      new.flip(w) + unknown

.. api-mapping:: old.Vector.flip_ new.Vector.flip_

.. api-mapping:: old.Vector.first new.Vector.first

.. api-mapping:: old.Vector.flip new.flip

.. api-mapping:: old.Scale new.Scale

.. api-mapping:: old.bare new.shown

.. api-mapping:: old.alias new.other

.. api-mapping:: old.VERSION new.VERSION

.. api-mapping:: old.PI new.PI

.. api-mapping:: old.scale new.scale

.. api-mapping:: old.bare
   :category: composite

   .. api-conversion:: old new

      # old
      old.bare(2)
      # new
      1 + 1

.. api-mapping:: old.same
   :category: composite

   .. api-conversion:: old new
      :compare: output

      # old
      print(old.same(n))
      # new
      print(n + n)

   .. api-conversion:: old new
      :compare: raises

      # old
      old.same(n)
      # new
      n + n

.. api-mapping:: old.nan_given new.same
   :category: usage-differs

   .. api-conversion:: old new

      # old
      old.nan_given(n)
      # new
      new.same(unknown, axis=0)

   .. api-conversion:: old new

      # old
      old.nan_given(n)
      # new
      new.flip(n, axis=0)

   .. api-conversion:: old new

      # old
      for _ in [old.nan_given(n)]: pass
      # new
      pass

.. api-mapping:: old.other
   :category: composite

   .. api-conversion:: old new

      # old
      [old.other(n), 0.0]
      # new
      [n + n, 0 * float("inf")]
"""


def _mapping(name, content):
    lines = "".join(f"   {line}\n" for line in content.split("\n") if line)
    gap = "" if content.startswith(":") else "\n"
    return f".. api-mapping:: old.{name} new.{name}\n{gap}{lines}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("replay"))
    old = [_IMPORTS, _CLASSES.replace("{reverse}", "reverse").replace("{times}", "*")]
    new = [_IMPORTS, _CLASSES.replace("{reverse}", "sort").replace("{times}", "+")]
    for name, (takes, gives, example, its_own, its_result, *_) in CASES.items():
        old.append(function(name, f">>> {example.replace('@', name)}", f"return {gives}", takes))
        new.append(function(name, "No example.", f"return {its_result}", its_own))
    old.append(function("bare", "No example.", "return x", "x") + "asarray = Vector\n")
    old.append(function("alias", "An alias of :func:`old.later_call`.", "return abs(x)", "x"))
    old.append(function("scale", "See :class:`old.Scale` for details.", "return x", "x"))
    new.append(function("scale", "No example.", "return x", "x"))
    old.append("VERSION, PI = '1.0', 3.14\n")
    new.append("VERSION, PI = '2.0', 2.72\n")
    new.append(function("shown", ">>> nw.shown(4)", "return -x", "x"))
    project.library("".join(old), "old")
    project.library("".join(new), "new")
    project.conf(libraries={"new": {"carry": {"array": "new.Vector"}}}, skip=["old.left_out"])
    project.page("\n".join([*(_mapping(name, case[5]) for name, case in CASES.items()), _PAGE]))
    return project


@pytest.fixture(scope="module")
def build(site):
    return site.build(builder="copyfrom")


def _found(build, source, target):
    [entry] = [
        m for m in build.report["mappings"] if (m["source"], m["target"]) == (source, target)
    ]
    return entry, [
        finding["message"] for finding in build.findings if finding["line"] == entry["line"]
    ]


@pytest.mark.parametrize("name", CASES)
def test_verdict(build, name):
    *_, behavior, is_finding, says = CASES[name]
    entry, messages = _found(build, f"old.{name}", f"new.{name}")
    seen = entry["behavior"], len(messages), entry["status"] == "failed"
    assert seen == (behavior, is_finding, is_finding), (entry, messages)
    assert says in (messages[0] if messages else json.dumps([entry["calls"], entry["remark"]]))


@pytest.mark.parametrize(
    ("source", "target", "behavior", "code"),
    [
        ("Vector.flip", "Vector.flip", "agrees", "self = new.Vector([1, 3, 2])\nself.flip()"),
        ("Vector.flip_", "Vector.flip_", "differs", "self.flip_()"),
        ("Vector.first", "Vector.first", "agrees", "self.first"),
        ("Vector.flip", "flip", "agrees", "new.flip(self)"),
        ("Scale", "Scale", "differs", "data1 = 5\nnew.Scale(3)(data1)"),
        ("bare", "shown", "differs", "new.shown(4)"),
        ("alias", "other", "differs", "new.other(3)"),
        ("VERSION", "VERSION", "untried", "new.VERSION"),
        ("PI", "PI", "differs", "new.PI"),
    ],
)
def test_twins_receivers_instances_and_the_targets_own_example(
    build, source, target, behavior, code
):
    entry, messages = _found(build, f"old.{source}", f"new.{target}")
    assert (entry["behavior"], len(messages)) == (behavior, behavior == "differs")
    assert entry["calls"][0]["target"].endswith(code)


def test_a_function_borrows_no_calls_from_the_class_that_it_points_to(build):
    entry, messages = _found(build, "old.scale", "new.scale")
    assert (entry["behavior"], entry["calls"], messages) == ("untried", [], [])


def test_conversions_take_recorded_values_and_count_as_calls(build):
    right, wrong, open_, _, prints, calm = build.report["conversions"][:6]
    assert (prints["status"], calm["status"]) == ("verified", "unverified")
    assert "does not raise" in calm["reason"]
    assert (right["status"], right["reason"]) == ("verified", "by value, on recorded values")
    assert wrong["status"] == open_["status"] == "unverified"
    assert "v = old.asarray([1, 3, 2])" in wrong["reason"] and "differ" in wrong["reason"]
    assert "never defines" in open_["reason"]
    assert _found(build, "old.bare", None)[0]["behavior"] == "agrees"


def test_what_no_other_input_would_cure_fails_a_conversion(build):
    mapped, other, no_result, nan = build.report["conversions"][6:]
    assert [entry["status"] for entry in (mapped, other, nan)] == ["failed"] * 3
    assert "'axis'" in mapped["reason"] and "'axis'" in other["reason"]
    assert "against nan" in nan["reason"]
    assert no_result["reason"] == "on recorded values, there is no value to compare"


def test_the_calls_that_differ_can_be_pasted(site, build):
    calls = (call for entry in build.report["mappings"] for call in entry["calls"])
    code = [c[side] for c in calls if c["behavior"] == "differs" for side in ("source", "target")]
    assert len(code) > 30
    script = f"for code in {code!r}: exec(code, {{}})"
    subprocess.run([sys.executable, "-c", script], cwd=site.root / "lib", check=True)


def _counting_project(project, result):
    note = f"open({str(project.root / 'imports')!r}, 'a').write('x')\n"
    project.library(note + function("f", ">>> f(2)", "return x", "x"), "old")
    project.library(note + function("f", "", f"return {result}", "x"), "new")
    project.page(".. api-mapping:: old.f new.f")
    return project.root / "imports"


def test_a_rebuild_imports_nothing_and_a_change_to_either_side_is_noticed(project):
    imports = _counting_project(project, "x")
    first = project.build(builder="copyfrom").passes().report["mappings"]
    imports.unlink()
    assert project.build(builder="copyfrom").passes().report["mappings"] == first
    assert not imports.exists()
    project.edit("lib/new/__init__.py", "return x", "return abs(x)")
    project.edit("lib/old/__init__.py", ">>> f(2)", ">>> f(-2)")
    assert project.build(builder="copyfrom").warnings == ["mapping"]
    project.edit("lib/new/__init__.py", "return abs(x)", "return +x")
    project.build(builder="copyfrom").passes()


def test_it_can_be_turned_off_and_the_baseline_keeps_its_entry(project):
    _counting_project(project.conf(baseline="baseline.txt"), "-x")
    assert project.build(builder="copyfrom").warnings == ["mapping"]
    project.accept()
    [entry] = project.build("-Dcopyfrom_replay=0", builder="copyfrom").passes().report["mappings"]
    assert (entry["status"], entry["behavior"], entry["calls"]) == ("verified", "untried", [])


def test_the_guide_from_pandas_to_polars(project):
    build = project.build(source=ROOT / "example_docs/polars").passes()
    behaviors = [entry["behavior"] for entry in build.report["mappings"]]
    assert len(behaviors) >= 20 and "untried" not in behaviors
    assert behaviors.count("agrees") >= 16
    assert set(build.statuses("conversions")) == {"verified"}


def test_false_mappings_from_pandas_to_polars_are_found(project):
    pairs = [
        ("Series.abs", "Series.sqrt", ""),
        ("Series.cumsum", "Series.cum_prod", ""),
        ("Series.max", "Series.min", ""),
        ("Series.isna", "Series.is_not_null", ""),
        ("Series.str.upper", "Series.str.to_lowercase", ""),
        ("Series.dt.year", "Series.dt.month", ""),
        ("Series.clip", "Series.clip", "   - lower -> upper_bound\n   - upper -> lower_bound\n"),
        ("DataFrame.sort_values", "DataFrame.sort", "   - ascending -> descending\n"),
    ]
    project.page("\n".join(f".. api-mapping:: pandas.{a} polars.{b}\n\n{c}" for a, b, c in pairs))
    build = project.build(builder="copyfrom")
    assert [entry["behavior"] for entry in build.report["mappings"]] == ["differs"] * len(pairs)
    assert build.warnings == ["mapping"] * len(pairs)

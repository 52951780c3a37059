"""api-conversion."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sphinx_copyfrom.porting.calls.values import ValueComparison

from ..support.project import Project

#: Options, the code of each side, the status, and what the reason or the finding says.
CASES = {
    "array": ("", "numpy.array(data) * 2", "[[2.0, 4.00001]]", "verified", "by value"),
    "nested": ("", "({'a': numpy.int8(1)}, 1j)", "[{'a': 1}, 1j]", "verified", "by value"),
    "assigned": ("", "x = numpy.zeros(2)\nx[0] = 1", "y, _ = [1.0, 0.0], 9", "verified", "by value"),
    "in_a_with": ("", "with numpy.errstate():\n    1; 2", "2", "verified", "by value"),
    "nan": ("", "numpy.nan", "math.nan", "verified", "by value"),
    "missing": ("", "numpy.array([1.0, None])", "[1.0, math.nan]", "verified", "by value"),
    "other_number": ("", "numpy.array(data)", "[[1.0, 2.1]]", "failed", "[0][1]: 2.0"),
    "tolerated": (":rtol: 0.1", "numpy.array(data)", "[[1.0, 2.1]]", "verified", "by value"),
    "other_shape": ("", "numpy.array(data)", "[1.0, 2.0]", "failed", "lengths differ"),
    "other_kind": ("", "numpy.array([1])", "[1.0]", "failed", "kinds differ"),
    "bool_is_no_int": ("", "[True]", "[1]", "failed", "kinds differ"),
    "random": ("", "numpy.random.rand(2)", "[0.5, 0.5]", "unverified", "random"),
    "random_shape": ("", "numpy.random.rand(2)", "[0.5]", "failed", "lengths differ"),
    "by_shape": (":compare: shape", "numpy.random.rand(2)", "[0.5, 0.5]", "verified", "by shape"),
    "only_runs": (":compare: none", "1", "2", "unverified", "not compared"),
    "opaque": ("", "object()", "object()", "unverified", "cannot be compared"),
    "no_value": ("", "print(1)", "print(2)", "unverified", "no value"),
    "too_large": ("", "numpy.zeros(10**7)", "import numpy\nnumpy.ones(10**7)", "unverified", "too many"),
    "free_name": ("", "numpy.abs(x)", "math.fabs(x)", "unverified", "never defines x"),
    "builtin_as_data": ("", "numpy.ones(2) + input", "1", "unverified", "never defines input"),
    "misspelt": ("", "numpy.linalg.nrom(x)", "x", "failed", "numpy.linalg.norm"),
    "misspelt_import": ("", "import numpy.linalg as la\nla.nrom(x)", "x", "failed", "has no 'nrom'"),
    "raises": ("", "1", "math.sqrt(-1)", "failed", "math side of the conversion raised ValueError"),
    "crashes": ("", "import os; os.abort()", "1", "failed", "SIGABRT"),
    "crashes_when_read": ("", "import os\nclass A: shape = (1,); tolist = os.abort\nA()", "[1]", "unverified", "cannot be read"),
    "not_python": ("", "f(1，2)", "1", "failed", "not Python"),
    "needs": (":requires: env:NO_SUCH", "1 / 0", "1", "skipped", "env:NO_SUCH"),
    "in_an_if": ("", "x = 1\nif x:\n    x + 5\nelse:\n    0", "x = 1\nif not x:\n    0\nelse:\n    y = 6", "verified", "by value"),
    "differs_in_an_if": ("", "x = 1\nif x: x + 5", "x = 1\nif x: x + 7", "failed", "6 (int) against 8"),
    "if_not_taken": ("", "x = 0\nif x: x + 5", "x = 0\nif x: x + 7", "unverified", "no value"),
    "in_a_try": ("", "x = 1\ntry: x / 0\nexcept Exception: 2", "x = 1\nfor n in [1]: x + 2", "failed", "2 (int) against 3"),
    "filled_by_a_loop": ("", "x = []\nfor n in [1]: x.append(n)", "[1]", "verified", "by value"),
    "loose": (":kinds: loose", "numpy.array([1, 2])", "[1.0, 2.0]", "verified", "by value"),
    "loose_value": (":kinds: loose", "[1, 2]", "[1.0, 2.5]", "failed", "values differ"),
    "loose_bool": (":kinds: loose", "[True]", "[1.0]", "failed", "kinds differ"),
    "reordered": ("", "[1, 2]", "[2, 1]", "failed", ":compare: unordered"),
    "rows": (":compare: unordered", "numpy.array([[3, 4], [1, 2]])", "[[1, 2], [3, 4]]", "verified", "any order"),
    "within_rows": (":compare: unordered", "numpy.array([[4, 3], [1, 2]])", "[[1, 2], [3, 4]]", "failed", "differ"),
    "counts": (":compare: unordered", "[1, 1, 2]", "[1, 2, 2]", "failed", "differ"),
    "rows_torn": (":compare: unordered", "{'a': [1, 2], 'b': [3, 4]}", "{'a': [2, 1], 'b': [3, 4]}", "failed", "differ"),
    "prints": (":compare: output", "print('a', 0.1 + 0.2)", "print('a 0.3')", "verified", "by output"),
    "prints_else": (":compare: output", "print(1); print(2)", "print(1)", "failed", "line 2"),
    "prints_nothing": (":compare: output", "1", "1", "unverified", "printed nothing"),
    "both_raise": (":compare: raises", "data[5]", "math.sqrt(-1)", "verified", "by raising"),
    "one_raises": (":compare: raises", "numpy.sqrt(-1)", "math.sqrt(-1)", "failed", "numpy side does not raise"),
    "raises_for_a_name": (":compare: raises", "x = x + 1", "1 / 0", "unverified", "NameError"),
    "raises_by_crashing": (":compare: raises", "import os; os.abort()", "1 / 0", "failed", "SIGABRT"),
    "years": ("", "numpy.array([1], 'm8[Y]')", "import numpy\nnumpy.array([12], 'm8[M]')", "verified", "by value"),
    "units": ("", "numpy.timedelta64(1, 'ns')", "1", "failed", "0.000000001 seconds"),
    "duration": ("", "numpy.array([90 * 10**9], 'm8[ns]')", "import datetime\n[datetime.timedelta(minutes=1.5)]", "verified", "by value"),
    "moment": ("", "numpy.array(['2020-01-10T10:00'], 'M8[ns]')", "import datetime\n[datetime.datetime(2020, 1, 10, 10)]", "verified", "by value"),
    "zone": ("", "numpy.datetime64('2020-01-10')", "import datetime as d\nd.datetime(2020, 1, 10, tzinfo=d.timezone.utc)", "failed", "UTC"),
}  # fmt: skip


def conversion(option, left, right):
    code = f"# given\ndata = [[1.0, 2.0]]\n# numpy\n{left}\n# Math:\n{right}"
    return f"```{{api-conversion}} numpy math\n{option}\n\n{code}\n```"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("conversions")).myst()
    project.page("\n\n".join(conversion(*case[:3]) for case in CASES.values()), "index.md")
    return project.build()


@pytest.mark.parametrize("name", CASES)
def test_verdict(build, name):
    *_, status, says = CASES[name]
    entry = build.report["conversions"][list(CASES).index(name)]
    messages = [
        finding["message"] for finding in build.findings if finding["line"] == entry["line"]
    ]
    assert (entry["status"], len(messages)) == (status, status == "failed"), (entry, messages)
    assert says in (messages[0] if messages else entry["reason"])


def test_the_code_is_shown(build):
    assert build.code()[:3] == ["data = [[1.0, 2.0]]", *CASES["array"][1:3]]


def test_a_change_to_either_library_is_noticed(project):
    project.library("X = 1", "old")
    project.library("X = 1", "new")
    project.page(".. api-conversion:: old new\n\n   # old\n   old.X\n   # new\n   new.X")
    assert project.build().passes().statuses("conversions") == ["verified"]
    for name in ("old", "new"):
        project.library("X = 2", name)
        assert project.build().warnings == ["conversion"]
        project.library("X = 1", name)
    assert project.build("-D", "copyfrom_run=0").passes().statuses("conversions") == ["skipped"]


def test_a_side_that_is_missing_is_a_finding(project):
    project.page(".. api-conversion:: math cmath\n\n   # math\n   1")
    build = project.build()
    assert "no code for cmath" in build.finding["message"]
    assert build.code() == ["# math\n1"]


def test_a_skipped_conversion_does_not_run(project):
    code = f"   # math\n   open({str(project.root / 'ran')!r}, 'w')\n   # cmath\n   1"
    project.page(f".. copyfrom-skip:: it is slow\n\n.. api-conversion:: math cmath\n\n{code}")
    assert project.build(builder="copyfrom").passes().statuses("conversions") == ["skipped"]
    assert not (project.root / "ran").exists()


_ROWS = st.lists(
    st.tuples(st.sampled_from([1.0, 2.0]), st.integers(0, 3), st.text("ab", max_size=1))
)


@given(_ROWS.filter(bool), st.randoms())
def test_rows_in_any_order_agree_until_one_changes(rows, random):
    ours = [list(row) for row in rows]
    theirs = [[x + random.uniform(-1e-6, 1e-6), n, text] for x, n, text in rows]
    random.shuffle(theirs)
    same = ValueComparison(1e-4, 1e-5).add_unordered(ours, theirs)
    assert not (same.form or same.value)
    theirs[0][1] += 10
    assert ValueComparison(1e-4, 1e-5).add_unordered(ours, theirs).value


def test_the_reports_code_of_a_conversion_imports_an_old_release_by_its_plain_name(project):
    project.library("def total(items): return sum(items)")
    project.write("old/lib.py", "def add_up(items): return sum(items)")
    project.conf(libraries={"lib@1": {"path": "../old"}})
    project.page("""
        .. api-mapping:: lib@1.add_up lib.total

           .. api-conversion:: lib@1 lib

              # lib@1
              lib.add_up([2, 3])
              # lib
              lib.total([2, 3])
        """)
    [call] = project.build().passes().report["mappings"][0]["calls"]
    assert call["source"] == "import lib\nlib.add_up([2, 3])"

"""api-conversion."""

import pytest

from .project import Project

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
    messages = [each["message"] for each in build.findings if each["line"] == entry["line"]]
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

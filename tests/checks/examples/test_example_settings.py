"""The keys of a library that decide how its examples are judged, and what a finding holds."""

import ast
import re

import pytest

from ...support.project import function

TRACEBACK = "Traceback (most recent call last):\n"


def check(project, source="", *, library=None, extra="", **docstrings):
    project.conf(extra=extra, libraries={"lib": library or {}}).examples(**docstrings)
    file = project.root / "lib/lib/__init__.py"
    file.write_text(file.read_text() + source)
    return project.build(builder="copyfrom")


def test_exact_takes_away_each_freedom_and_an_option_gives_it_back(project):
    free = {
        "unshown": ">>> 1 == 2",
        "ellipsis": ">>> 'abc'\n'a...'",
        "rounded": ">>> 1 / 3\n0.333",
        "covers_two": ">>> print(1)\n>>> print(2)\n1\n2",
        "only_returned": ">>> print(1) or 2\n2",
        "varies": ">>> 1  # may vary\n2",
        "unqualified": f">>> import json; json.loads('')\n{TRACEBACK}JSONDecodeError: Expecting value: line 1 column 1 (char 0)",
    }
    flagged = {
        "asked": ">>> 'abc'  # doctest: +ELLIPSIS\n'a...'\n>>> 1 / 3  # doctest: +FLOAT_CMP\n0.333333",
        "script": "```python\nprint(1)\n```",
    }
    build = check(project, library={"compare": "exact"}, **free, **flagged)
    assert build.statuses() == ["failed"] * len(free) + ["passed"] * 2
    project.page("\n\n".join(f".. copy-from:: lib.{name}\n   :compare: output" for name in free))
    project.build(builder="copyfrom").passes()
    project.conf().page(".. copy-from:: lib.unshown\n   :compare: exact")
    assert "+ False" in project.build(builder="copyfrom").finding["message"]


def test_flags_start_every_example_and_may_be_registered(project):
    build = check(
        project,
        "import doctest\ndoctest.register_optionflag('OF_THE_LIBRARY')\n",
        extra="import doctest; doctest.register_optionflag('OF_THE_SITE')",
        library={"flags": ["IGNORE_EXCEPTION_DETAIL", "-ELLIPSIS", "OF_THE_LIBRARY"]},
        detail=f">>> 1 / 0\n{TRACEBACK}ZeroDivisionError: other words",
        registered=">>> 1  # doctest: +OF_THE_SITE, -OF_THE_LIBRARY\n1",
        switched_off=f">>> 1 / 0  # doctest: -IGNORE_EXCEPTION_DETAIL\n{TRACEBACK}ZeroDivisionError: no",
        ellipsis=">>> 'abc'\n'a...'",
        slip=">>> open('ran', 'w')\n>>> 1  # doctest: +SKPI",
    )
    assert build.statuses() == ["passed", "passed", "failed", "failed", "failed"]
    assert build.findings[-1]["detail"] == "flag"
    assert "Did you mean 'SKIP'?" in build.findings[-1]["message"]


CHECKERS = """
import doctest
LOUD = doctest.register_optionflag("LOUD")
class Loud(doctest.OutputChecker):
    def check_output(self, want, got, flags):
        print("noise")
        return want == (got.upper() if flags & LOUD else got)
loud = Loud()
class Broken(doctest.OutputChecker):
    def check_output(self, want, got, flags):
        raise RuntimeError("cannot tell")
"""


@pytest.mark.parametrize("name", ["lib:Loud", "lib:loud", "__main__:made"])
def test_a_checker_alone_decides(project, name):
    build = check(
        project,
        CHECKERS,
        library={"checker": name, "setup": "made = Loud()"},
        flagged=">>> print('a')  # doctest: +LOUD\nA\n>>> 1\n1",
        raises=f">>> raise OSError('a')  # doctest: +LOUD\n{TRACEBACK}OSERROR: A",
        own_class=">>> class A: pass\n>>> A\n<class 'lib.A'>",
        unflagged=">>> print('a')\nA",
        rounded=">>> 1 / 3\n0.333",
        other_error=f">>> 1 / 0\n{TRACEBACK}ZeroDivisionError: ...",
    )
    assert build.statuses() == ["passed"] * 3 + ["failed"] * 3


@pytest.mark.parametrize(
    ("library", "kind", "says"),
    [
        ({"checker": "absent:Checker"}, "import", "No module named 'absent'"),
        ({"checker": "lib:LOUD"}, "import", "no check_output"),
        ({"checker": "lib:Broken"}, "import", "cannot tell"),
        ({"flags": ["ELIPSIS"]}, "syntax", "Did you mean 'ELLIPSIS'?"),
        ({"flags": ["TIMEOUT(soon)"]}, "syntax", "expected seconds"),
    ],
)
def test_a_setting_that_cannot_be_used_is_one_finding(project, library, kind, says):
    build = check(project, CHECKERS, library=library, a=">>> 1\n1", b=">>> 2\n3")
    assert (build.finding["kind"], build.statuses()) == (kind, ["skipped", "skipped"])
    assert says in build.finding["message"]
    assert f"copyfrom_libraries['lib']['{next(iter(library))}']" in build.finding["message"]
    assert "conf.py:6: WARNING" in build.stderr


@pytest.mark.parametrize(
    ("written", "line", "owner"),
    [
        ("{\n'*': {'setup': ''},\n'lib': {\n'rtol': 0.1,\n'setup': '1/0'}}", 9, "lib"),
        ("{\n'lib': {'rtol': 0.1},\n'*': dict(\nsetup='1/0')}", 8, "*"),
        ("dict(\nlib={**{'setup': '1/0'}})", 6, "lib"),
        ("{name: {'setup': '1/0'} for name in ['*']}", 5, "*"),
    ],
)
def test_a_failing_setup_is_one_finding_where_conf_py_has_it(project, written, line, owner):
    project.conf(extra=f"copyfrom_libraries = {written}", check_examples=True)
    project.library(function("f", ">>> 1\n1"))
    project.page("COPY-FROM: lib.f\n\n>>> 2\n2")
    build = project.build(builder="copyfrom")
    assert f"conf.py:{line}: WARNING" in build.stderr
    assert f"Correct copyfrom_libraries['{owner}']['setup']." in build.finding["message"]
    assert sorted(build.statuses()) == ["skipped" if owner == "*" else "passed", "skipped"]


def test_a_known_fault_of_the_shared_setup_stays_known_while_nothing_runs(project):
    project.conf(libraries={"*": {"setup": "1/0"}}, check_examples=True, baseline="baseline.txt")
    project.page(">>> 2\n2")
    assert project.build(builder="copyfrom").warnings == ["import"]
    project.accept()
    project.build(builder="copyfrom").passes()
    project.build("-D", "copyfrom_run=0", builder="copyfrom").passes()


def test_what_setup_does_to_display_holds_and_what_import_does_is_as_under_doctest(project):
    setup = (
        "import decimal, sys; decimal.getcontext().prec = 3; print('from setup')\n"
        "shown = sys.displayhook; sys.displayhook = lambda v: shown(v if v is None else str(v))"
    )
    source = "import sys\nsys.displayhook = lambda value: print('from the import')\n"
    example = ">>> decimal.Decimal(1) / 3\n'0.333'\n>>> _ * 3\n'0.999'"
    build = check(project, source, library={"setup": setup, "compare": "exact"}, f=example)
    assert build.statuses() == ["passed"], build.stderr


def test_a_handler_bound_at_import_counts_but_may_be_left_out_as_under_doctest(project):
    source = "import logging, sys\nlog = logging.getLogger('lib')\n"
    source += "log.addHandler(logging.StreamHandler(sys.stdout))\nlog.warning('imported')\n"
    code = ">>> print('a'); log.warning('b'); print('c')\n"
    build = check(project, source, all=code + "a\nb\nc", some=code + "a\nc", other=code + "a\nx\nc")
    assert build.statuses() == ["passed", "passed", "failed"]


def test_every_mismatch_is_in_one_finding_that_the_first_names(project):
    build = check(project, f=">>> 6 * 7\n41\n>>> 1\n1\n>>> 'ab'.upper()\n'Ab'\n>>> 1 / 0\n>>> 8\n9")
    finding = build.finding
    assert (finding["kind"], finding["detail"]) == ("example-output", "6 * 7")
    assert (finding["expected"], finding["actual"]) == ("41", "42")
    assert re.findall(r"At lib/__init__.py:(\d+)", finding["message"]) == ["3", "7", "9", "10"]
    assert "+ 'AB'" in finding["message"] and "ZeroDivisionError" in finding["message"]
    assert build.examples["lib.f"]["origin"] == "marker"


def test_the_last_lines_give_the_setup_that_fixes_many_examples(project):
    project.write("lib/quickmaths/__init__.py", "def twice(x): return 2 * x")
    project.write("lib/lib/inner.py", "import fractions as fr\n" + function("half", "Half."))
    uses = ">>> qm.twice(fr.Fraction(1, 2)), os.sep, Deque()\n(Fraction(1, 1), '/', deque([]))"
    source = "from . import inner\nfrom collections import deque as Deque\n"
    library = {"namespace": "empty", "setup": "import re"}
    build = check(project, source, library=library, a=uses, b=uses + "\n>>> 1", c=uses + "\n>>> 2")
    assert build.statuses() == ["failed"] * 3
    [advice] = re.findall(r"copyfrom_libraries.setdefault\('lib', {}\).update(.*)", build.stdout)
    setup = ast.literal_eval(advice)["setup"]
    assert "import quickmaths as qm" in setup and setup.startswith("import re\n")
    project.conf(libraries={"lib": {**library, "setup": setup}})
    assert "Many examples" not in project.build(builder="copyfrom").passes().stdout


@pytest.mark.parametrize("runner", [(), ("sphinx.ext.doctest",)])
def test_pages_that_import_nothing_are_advised_to_import_what_the_site_describes(project, runner):
    project.library("def lib(x): return x\nclass Box: ...")
    project.write("lib/lib/deep.py", "def far(): return 1")
    project.page(".. py:function:: lib.lib(x)\n.. py:function:: lib.deep.far()")
    for name in "abc":
        project.page(">>> lib(1)\n1\n>>> far()\n1\n>>> _ = Box()\n>>> os.sep\n'/'", f"{name}.rst")
    extensions = ("sphinx_copyfrom", *runner)
    project.conf(extensions, check_examples=True)
    stdout = project.build(builder="copyfrom").stdout
    [advice] = re.findall(r"(?:copyfrom_libraries|doctest_global_setup) = .*", stdout)
    project.conf(extensions, advice, check_examples=True)
    assert project.build(builder="copyfrom").passes().statuses() == ["passed"] * 3


def test_a_wrong_exception_is_marked_and_advised_by_what_decided(project):
    source = "class Odd(Exception): ...\ndef fail(): raise Odd('two')\n"
    wrong = f">>> fail()\n{TRACEBACK}Odd: one"
    build = check(project, source, a=wrong, b=wrong.replace("fail", "absent"))
    message, undefined = (finding["message"] for finding in build.findings)
    assert "+ Odd: two" in message and "+IGNORE_EXCEPTION_DETAIL" in message
    assert "Define the name" in undefined and "+IGNORE_EXCEPTION_DETAIL" not in undefined

"""What passes and what fails: doctest's dialect, xdoctest's, and ours."""

import pytest

from ...support.project import Project

BLOCK = "Examples:\n    .. code-block:: python\n\n"


def block(code):
    return BLOCK + "".join(f"        {line}\n" for line in code.split("\n"))


TRACEBACK = "Traceback (most recent call last):\n  ...\n"

#: Docstring, and the status or the kind of finding.
CASES = {
    "prompt_continues": (">>> for i in (1, 2):\n>>>     print(i)\n1\n2", "passed"),
    "clauses": (">>> try:\n>>>     1/0\n>>> # why\n>>> except Exception:\n>>>     print(0)\n0", "passed"),
    "decorator": (">>> @staticmethod\n>>> def f(): pass\n>>> 1\n1", "passed"),
    "two_in_one": (">>> a = 1\n... a + 1\n2", "passed"),
    "bare_string_lines": (block(">>> s = '''\n    a\n\n    '''\n>>> len(s)\n4"), "passed"),
    "loop_displays": (">>> for i in (1, 2):\n...     i\n...\n1\n2", "passed"),
    "underscore": (">>> 20\n20\n>>> _ + 1\n21", "passed"),
    "prints_freely": (">>> print('anything')\n>>> 1\n1", "passed"),
    "covers_all_since": (">>> print(1)\n>>> 9\n>>> print(2)\n1\n2", "passed"),
    "covers_no_more": (">>> print(1)\n1\n>>> print(2)\n1\n2", "example-output"),
    "prints_nothing": (">>> x = 1\n1", "example-output"),
    "shows_none": (">>> print\n<built-in function print>\n>>> [].sort()\nNone", "passed"),
    "print_is_not_none": (">>> print(1)\nNone", "example-output"),
    "script": (block("x = 1\nassert x == 1"), "passed"),
    "script_fails": (block("x = 1\nassert x == 2"), "example-error"),
    "script_skips": (block("x = 1\n1/0  # doctest: +SKIP"), "partial"),
    "literal": ("Example::\n\n    x = 1\n    assert x", "passed"),
    "main_guard_runs": (block("if __name__ == '__main__':\n    1/0"), "example-error"),
    "own_class_as_doctest": (">>> class A: pass\n>>> A\n<class 'lib.A'>", "passed"),
    "own_class_as_prompt": (">>> class A: pass\n>>> A()\n<__main__.A object at 0x10>", "passed"),
    "getsource": (">>> def f(): return 5\n>>> import inspect\n>>> inspect.getsource(f)\n'def f(): return 5\\n'", "passed"),
    "awaits": (">>> import asyncio\n>>> await asyncio.sleep(0, 3)\n3", "passed"),
    "blankline": (">>> print('a\\n\\nb')\na\n<BLANKLINE>\nb", "passed"),
    "real_blank_line": (block(">>> print('a\\n\\nb')\na\n\nb"), "passed"),
    "prose_after_output": (block(">>> print('a')\na\n\nThat is all."), "partial"),
    "stderr_is_no_output": (">>> import sys; print(1, file=sys.stderr)\n1", "example-output"),
    "raises": (f">>> int('x')\n{TRACEBACK}ValueError: invalid literal ...\n>>> 1\n1", "passed"),
    "raises_other": (f">>> int('x')\n{TRACEBACK}TypeError: invalid literal ...", "example-error"),
    "raises_other_text": (f">>> 1/0\n{TRACEBACK}ZeroDivisionError: nought", "example-error"),
    "raises_nothing": (f">>> 1\n{TRACEBACK}ValueError: no", "example-output"),
    "raises_unqualified": (f">>> import json; json.loads('')\n{TRACEBACK}JSONDecodeError: ...", "passed"),
    "ignores_detail": (f">>> 1/0  # doctest: +IGNORE_EXCEPTION_DETAIL\n{TRACEBACK}a.ZeroDivisionError: x", "passed"),
    "expects_syntax_error": (f">>> f(\n{TRACEBACK}SyntaxError: ...", "passed"),
    "expects_exit": (f">>> raise SystemExit(3)\n{TRACEBACK}SystemExit: 3", "passed"),
    "not_python": (">>> x = = 1", "syntax"),
    "inline_skip_is_local": (">>> 1/0  # doctest: +SKIP\n>>> 1\n2", "example-output"),
    "skip_on_next_line": (">>> 1/0\n... # doctest: +SKIP\n>>> 1\n2", "example-output"),
    "skip_holds": (">>> # xdoctest: +SKIP(\"can't (yet)\")\n>>> 1/0\n\n>>> 1/0", "skipped"),
    "skip_before_output": (">>> 1\n>>> # doctest: +SKIP\n2", "partial"),
    "flag_in_a_string": (">>> '# doctest: +SKIP'\n'no'", "example-output"),
    "no_flag_at_all": (">>> 1  #doctest:\n1", "passed"),
    "unknown_flag": (">>> 1  # doctest: +SKPI\n1", "syntax"),
    "unknown_requirement": (">>> # doctest: +REQUIRES(GPU)\n>>> 1", "syntax"),
    "bad_timeout": (">>> # doctest: +TIMEOUT(soon)\n>>> 1", "syntax"),
    "has_module": (">>> # doctest: +REQUIRES(module:json.decoder, env: SET, env:DECLARED)\n>>> 1\n1", "passed"),
    "lacks_module": (">>> # doctest: +REQUIRES(env:SET, module:not_installed)\n>>> 1/0", "skipped"),
    "requirement_ends": (">>> # doctest: +REQUIRES(env:NO)\n>>> 1/0\n>>> # doctest: -REQUIRES(env:NO)\n>>> 1", "partial"),
    "ignore_want": (">>> 1  # doctest: +IGNORE_WANT, +FLOAT_CMP\n2", "partial"),
    "may_vary": (">>> 1  # may vary\n2\n>>> 1\n2 # random", "partial"),
    "may_vary_with_reason": (">>> 1\n-1  # may vary (signs)", "partial"),
    "may_vary_still_runs": (">>> 1/0  # may vary\n2", "example-error"),
    "random_as_prose": (">>> 1  # random numbers\n2", "example-output"),
    "solo": (">>> # doctest: +SOLO('why')\n>>> import os, lib\n>>> lib.PID == os.getpid()\nTrue", "passed"),
    "true_for_one": (">>> 1 == 1\n1", "passed"),
    "exact_ellipsis": (">>> 'abc'  # doctest: -ELLIPSIS\n'a...'", "example-output"),
    "traceback_names_nothing": (f">>> typo\n{TRACEBACK}", "example-error"),
    "indented_exception": (f">>> 1/0\n{TRACEBACK}  ZeroDivisionError: division by zero", "passed"),
    "indented_other_exception": (f">>> typo\n{TRACEBACK}  ValueError", "example-error"),
    "exception_of_another_package": (f">>> import json; json.loads('')\n{TRACEBACK}yaml.JSONDecodeError: ...", "example-error"),
    "exception_by_its_public_name": (f">>> import json; json.loads('')\n{TRACEBACK}json.JSONDecodeError: ...", "passed"),
    "prints_then_raises": (f">>> print(1); 1/0\n1\n{TRACEBACK}ZeroDivisionError: ...", "passed"),
    "prints_other_then_raises": (f">>> print(1); 1/0\n2\n{TRACEBACK}ZeroDivisionError: ...", "example-output"),
    "prints_and_returns": (">>> print('a') or 1\na\n1\n>>> print('a') or 1\na\n>>> print('a') or 1\n1", "passed"),
    "returns_then_prints": (">>> print('a') or 1\n1\na", "example-output"),
    "output_under_a_comment": (">>> 1\n>>> # so\n2", "example-output"),
    "prose_under_a_comment": (">>> x = 1\n>>> # so\nThat is all.", "partial"),
    "output_under_a_first_comment": (">>> # so\n2\n>>> 1\n1", "partial"),
    "comments_with_no_prompt": (">>> x = 1\n# Next:\n>>> x\n1\n# Done.", "partial"),
    "output_as_a_comment": (">>> 1\n# 2", "example-output"),
    "prints_a_flag": (">>> print('a\\n# doc' + 'test: +ELLIPSIS')\na\n# doctest: +ELLIPSIS", "passed"),
    "slip_in_a_flag_line": (">>> 1\n1\n# doctest: +SKPI", "syntax"),
    "unknown_flag_on_skipped_code": (">>> 1  # doctest: +SKIP, +NOPE", "syntax"),
    "unknown_flag_alone": (">>> 1\n1\n>>> # doctest: +NOPE", "syntax"),
    "name_from_above_the_heading": (">>> a = 1\n\nExamples:\n\n>>> a\n1", "passed"),
    "sketch_above_the_heading": (">>> import os; os._exit(1)\n\nExamples:\n\n>>> 1\n1", "passed"),
    "sketch_in_a_text_fence": (">>> 0\n0\n\n```text\n>>> sketch(\n\n```\n\n>>> 1\n1", "passed"),
    "number": (">>> 2 / 3  # doctest: +NUMBER\n0.66", "passed"),
    "number_is_off": (">>> 2 / 3  # doctest: +NUMBER\n0.65", "example-output"),
    "allow_prefixes": (">>> 'a', b'b'  # doctest: +ALLOW_UNICODE, +ALLOW_BYTES\n(u'a', 'b')", "passed"),
    "ignore_output": (">>> 1  # doctest: +IGNORE_OUTPUT\n2", "partial"),
    "remote_data": (">>> 1/0  # doctest: +REMOTE_DATA", "skipped"),
    "ignore_warnings": (">>> import warnings; warnings.simplefilter('error')\n>>> warnings.warn('a')  # doctest: +IGNORE_WARNINGS\n"
                        f">>> warnings.warn('a')\n{TRACEBACK}UserWarning: a", "passed"),
    "show_warnings": (">>> import warnings\n>>> warnings.warn('a') or 1  # doctest: +SHOW_WARNINGS\n1\nUserWarning: a", "passed"),
    "shows_another_warning": (">>> import warnings\n>>> warnings.warn('a')  # doctest: +SHOW_WARNINGS\nUserWarning: b", "example-output"),
    "environment": (">>> import os\n>>> os.listdir(), os.listdir(os.path.expanduser('~'))\n([], [])\n"
                    ">>> os.environ['PYTHONHASHSEED'], os.environ['MPLBACKEND']\n('0', 'Agg')", "passed"),
}  # fmt: skip


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("dialect")).conf(capabilities=["DECLARED"])
    project.env["SET"] = "1"
    project.examples(**{name: docstring for name, (docstring, _) in CASES.items()})
    library = project.root / "lib/lib/__init__.py"
    library.write_text(library.read_text() + "PID = __import__('os').getpid()\n")
    return project.build()


@pytest.mark.parametrize("name", CASES)
def test_verdict(build, name):
    kinds = [finding["kind"] for finding in build.findings if finding["ref"] == f"lib.{name}"]
    assert (kinds or [build.examples[f"lib.{name}"]["status"]]) == [CASES[name][1]]


def test_earlier_paragraphs_run_unseen(project):
    project.examples(f=">>> a = 1\n>>> a\n'wrong'\n\n>>> a += 1\n\n>>> a\n2\n\n>>> 1/0")
    project.page("COPY-FROM: lib.f:2-3")
    build = project.build().passes()
    assert (build.code(), build.statuses()) == ([">>> a += 1\n\n>>> a\n2"], ["passed"])


def test_namespace_setup_tolerance_and_normalize(project):
    project.examples(
        module_name=">>> tolerant\n<function ...>",
        from_setup=">>> m.floor(1.5)\n1",
        tolerant=">>> 0.52\n0.5",
        normalized=">>> print('np.float64(0.5)')\n0.5",
    )
    build = project.build()
    assert build.statuses() == ["passed", "failed", "failed", "failed"]
    assert "'normalize' in copyfrom_libraries['lib']" in build.findings[2]["message"]
    settings = {"namespace": "empty", "setup": "import math as m", "atol": 0.05}
    project.conf(libraries={"lib": {**settings, "normalize": [(r"np\.float64\((.*?)\)", r"\1")]}})
    assert project.build().statuses() == ["failed", "passed", "passed", "passed"]


def test_running_can_be_switched_off(project):
    build = project.examples(f=">>> 1/0").build("-D", "copyfrom_run=0").passes()
    assert (build.statuses(), build.code()) == (["skipped"], [">>> 1/0"])

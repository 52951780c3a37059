"""Fixes of expected output, and of typos in a marker."""

import ast
import doctest
import inspect
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sphinx_copyfrom.examples.compare.output import Tolerance, agrees
from sphinx_copyfrom.examples.fix.corrections import correct
from sphinx_copyfrom.examples.fix.edits import edits_for
from sphinx_copyfrom.examples.session import Correction, SourceMap
from sphinx_copyfrom.model.edits import TextFiles

from ...support.project import function


def loosely(want, got):
    return agrees(want, got, Tolerance())


def as_doctest(want, got):
    return doctest.OutputChecker().check_output(want, got, doctest.ELLIPSIS)


@pytest.mark.parametrize(
    ("want", "got", "new"),
    [
        ("1", "2", "2"),
        ("0.333\n7\n[1,2]", "0.33333\n8\n[1, 2]", "0.333\n8\n[1,2]"),
        ("a\nc", "a\nb\n\nc", "a\nb\n<BLANKLINE>\nc"),
        ("a\nb\nc", "a\nc", "a\nc"),
        ("[0, 1, ..., 7]", "[0, 1, 2, 3, 8]", "[0, 1, ..., 8]"),
        ("[5, 1, ..., 8]", "[0, 1, 2, 3, 8]", "[0, 1, ..., 8]"),
        ("0.444...", "0.3333333", "0.333..."),
        ("(<A at 0x...>, 3)", "(<A at 0x7f00aa00bb00>, 4)", "(<A at 0x...>, 4)"),
        ("no <A object at ...>", "<A object at 0x7f00aa00bb00>", "<A object at ...>"),
        ("<A object at ...>", "<a.A object at 0x7f00aa00bb00>", "<a.A object at ...>"),
        ("<A at 0x...> 1 2", "<A at 0x7f00aa00bb00> 3", "<A at 0x...> 3"),
        ("x\n...\nz", "a\nb\nc\nz", "a\n...\nz"),
        ("a\n...\nm n\n...\nz", "a\nb\nm o\nc\nz", "a\n...\nm o\n...\nz"),
        ("[1, 2,\n 3, 9,\n 5]", "[1, 2, 3, 4, 5]", "[1, 2,\n 3, 4,\n 5]"),
        ("T([[1],\n [9]])", "T([[1],\n   [2]])", "T([[1],\n   [2]])"),
        ("1", "<A at 0x7f00aa00bb00>", None),
        ("1", "'/home/me/x.txt'", None),
        ("1", "'C:\\\\Users'", None),
        ("1", "'https://example.org/a/b' 1/2", "'https://example.org/a/b' 1/2"),
        ("1\n# Next:", "2", None),
        ("# a", "# b", "# b"),
        ("1", ">>> 2", None),
        ("1", "... 2", None),
        ("1", "a\x07", None),
        ("1", "x\n" * 300, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_as_little_changes_as_will_do(want, got, new):
    correction = correct(want + "\n", got + "\n", loosely, line=1, after=">>> f()")
    assert (correction and "\n".join(correction.new)) == new


@pytest.mark.parametrize(
    "prose",
    [
        ":param x: The number.",
        "Args:\n    x: A number.",
        "Returns\n-------",
        "Notes",
        "See also",
        "The total is 4 because we add",
        "(and so on for others)",
        ".. versionadded:: 1.0",
        "@return 4",
        "# 4",
        "- a point",
        "Use `g`",
        "```",
        "结果是四",
        "y_i = 2 x_i",
        "**Syntax**",
        "is_even, is_odd, is_zero",
        "|\\Gamma(u)|",
        "match(a, b).",
    ],
)
@pytest.mark.parametrize(
    ("want", "got"),
    [("4\n", "4\n"), ("3\n", "4\n"), ("", ""), ("The total is 3\n", "The total is 4\n")],
)
def test_no_fix_takes_an_authors_words_for_output(prose, want, got):
    assert correct(f"{want}{prose}\n", got, loosely, line=1, after=">>> f()") is None
    assert correct(f"{prose}\n{want}", got, loosely, line=1, after=">>> f()") is None


@pytest.mark.parametrize(
    ("want", "got", "is_fixed"),
    [
        ("This doubles the number", "4", False),
        ("This greets the user.", "Hello there, my friend.", False),
        ("[1, 2, 3]  # in order", "[1, 2, 4]", False),
        ("3\nDone.", "4\n5", False),
        ("wrong", "4", True),
        ("Table(rows=2, kind=int,\n      [1, 2], flat)", "4", True),
        ("3\n(see\nabove)", "4", False),
        ("Hello world", "Goodbye moon", True),
        ("Done.", "Finished.", True),
        ("The cart has three items.", "The cart has four items.", True),
        ("epoch 1 of the run\nepoch 2 of the run", "epoch 1 of the run", True),
        ("apple\ncherry", "apple", True),
        ("True\n'a few plain words'\n[nan inf x y]\n<A object of ours>", "1", True),
        ("0  ann  rome  red", "0  bob  oslo  blue", True),
        ("one two three four", "one two\nthree four", True),
        ("Title\n-----", "Longer title\n------------", True),
        (":a: 1", ":a: 2", True),
    ],
)
def test_words_are_replaced_only_by_their_like(want, got, is_fixed):
    correction = correct(want + "\n", got + "\n", loosely, line=1, after=">>> f()")
    assert (correction and correction.text) == (got + "\n" if is_fixed else None)


def test_nothing_of_this_machine_or_this_day_is_written(project):
    project.env.update(M_PIN="4711", M_UNIT="cm")
    private = ["os.environ['M_UNIT']", "int(os.environ['M_PIN']) + 1", "os.getcwd()", "sys.prefix"]
    private += [
        "getpass.getuser()",
        "socket.gethostname()",
        "os.cpu_count()",
        "platform.platform()",
    ]
    private += [
        "date.today()",
        "date.today().year",
        "date.today().weekday()",
        "time.strftime('%b')",
    ]
    private += ["list(set('abcdefgh'))", "object()"]
    public = [
        "4711",
        "'cm'",
        "date(2001, 2, 3)",
        "f'0.{2000 + 27}'",
        "os.environ.get('M_UNSET', 1)",
    ]
    setup = "import getpass, os, platform, socket, sys, time; from datetime import date"
    project.conf(libraries={"lib": {"setup": setup}})
    project.examples(**{f"f{n}": f">>> {code}\n-1" for n, code in enumerate(private + public)})
    findings = project.build(builder="copyfrom").findings
    fixed = zip(private + public, findings, strict=True)
    assert [code for code, finding in fixed if finding["fix"]] == public


PIECES = ["a", "1", " ", "\\", "\\n", "'", '"', "'''", '"""', "名", "%s", "#", "\n", "\n\n", "..."]
outputs = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda parts: f"x{''.join(parts)}\n")


@given(
    got=outputs,
    old=st.sampled_from([["old"], ["'x'", "0"], ["[a\\b]", "<BLANKLINE>", "  3"], []]),
    prefix=st.sampled_from(["", "r", "u", "R"]),
    quotes=st.sampled_from(['"""', "'''"]),
    indent=st.sampled_from(["    ", "\t", "  "]),
    ending=st.sampled_from(["", "\n{}", "\n\n{}More \\\n{}text.\n{}"]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_a_fixed_file_is_the_same_code_and_its_example_passes(
    tmp_path, got, old, prefix, quotes, indent, ending, newline
):
    is_raw = prefix in ("r", "R")
    written = [line if is_raw else line.replace("\\", "\\\\") for line in old]
    body = "".join(f"\n{indent}{line}" for line in [">>> 1", "1", ">>> show()", *written])
    docstring = f"{prefix}{quotes}名.\n{body}{ending.replace('{}', indent)}{quotes}"
    source = f"X = '名'\ndef f():\n{indent}{docstring}  # why\n{indent}return 1\n"
    path = tmp_path / "module.py"
    path.write_bytes(source.replace("\n", newline).encode())

    want = "".join(line + "\n" for line in old)
    correction = correct(want, got, as_doctest, line=5, after=">>> show()")
    origin, files = SourceMap("docstring", shifts=((0, 3),), path=str(path)), TextFiles()
    edits = edits_for(origin, [correction] if correction else [], files)
    assert edits or (is_raw and quotes in got)
    fixed = files.get(str(path)).edited(edits)

    trees = [ast.parse(text) for text in (source, fixed)]
    docs = [tree.body[1].body.pop(0).value.value for tree in trees]
    assert ast.dump(trees[0]) == ast.dump(trees[1])
    assert fixed.count(b"\n") == fixed.count(newline.encode()) and b"  # why" in fixed
    before, after = (doctest.DocTestParser().parse(doc) for doc in docs)
    assert [p.strip() for p in before[::2]] == [p.strip() for p in after[::2]]
    names = {"show": lambda: sys.stdout.write(got) and None}
    test = doctest.DocTestParser().get_doctest(inspect.cleandoc(docs[1]), names, "f", None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    assert runner.run(test, out=lambda text: None).failed == (not edits)


@pytest.mark.parametrize(
    ("name", "text", "correction", "fixed"),
    [
        ("a.rst", "- >>> f()\n  1\n", Correction(1, ("1",), ("2", " 3"), ">>> f()"), "- >>> f()\n  2\n   3\n"),
        ("a.rst", "\t>>> f()\n\t1", Correction(1, ("1",), ("2",), ">>> f()"), "\t>>> f()\n\t2"),
        ("a.md", "> >>> f()\n> ```\n", Correction(1, (), ("2",), ">>> f()"), "> >>> f()\n> 2\n> ```\n"),
        ("a.md", "> >>> f()\n> > a\n", Correction(1, ("> a",), ("> b",), ">>> f()"), "> >>> f()\n> > b\n"),
        ("a.rst", "    a\n   b\n", Correction(0, (" a", "b"), ("c", "", "b")), "   c\n\n   b\n"),
        ("a.rst", "   a\n", Correction(0, ("a",), (" b",)), None),
        ("a.rst", "   a\n", Correction(0, ("a",), ()), None),
        ("a.md", ">>> f()\n1\n", Correction(1, ("1",), ("```",), ">>> f()"), None),
        ("a.rst", "| >>> f() |\n| 1       |\n", Correction(1, ("1",), ("2",), ">>> f()"), None),
        ("a.rst", ">>> g()\n1\n", Correction(1, ("1",), ("2",), ">>> f()"), None),
        ("a.py", '""">>> f()\n1"""', Correction(1, ("1",), (), ">>> f()"), '""">>> f()\n"""'),
        ("a.py", '"""\\\n>>> f()\\n1\n"""', Correction(1, ("1",), ("2",), ">>> f()"), '""">>> f()\n2\n"""'),
        ("a.py", '""">>> f()\n1""" "x"', Correction(1, ("1",), ("2",), ">>> f()"), None),
        ("a.py", 'f""">>> f()\n1\n{a}"""', Correction(1, ("1",), ("2",), ">>> f()"), None),
    ],
)  # fmt: skip
def test_an_edit_fits_its_place_or_is_not_offered(tmp_path, name, text, correction, fixed):
    path, files = tmp_path / name, TextFiles()
    path.write_text(text)
    origin = SourceMap("docstring" if name.endswith(".py") else "page", path=str(path))
    edits = edits_for(origin, [correction], files)
    assert (files.get(str(path)).edited(edits).decode() if edits else None) == fixed


def fix(project):
    done = project.cli("fix", "docs", "--write")
    assert done.returncode in (0, 1), done.stderr
    return done


def test_only_output_that_is_the_same_each_time_is_fixed(project):
    left = {
        "random": ">>> random.random()\n7",
        "fixed_at_import": ">>> SEED\n7",
        "address": ">>> object()\n7",
        "path": ">>> os.getcwd()\n7",
        "raises": ">>> 1 / 0\n7",
        "other_error": ">>> 1 / 0\nTraceback (most recent call last):\nOSError: no",
        "no_error": ">>> 1\nTraceback (most recent call last):\nOSError: no",
    }
    wrong = {
        "twice": ">>> 6 * 7\n41\n>>> 1 / 3\n0.333\n\nThen:\n\n>>> print('a\\n\\nb')\nc",
        "covers_two": ">>> print(1)\n>>> print(2)\n1\n3",
        "own_class": ">>> class A: pass\n>>> A\n1",
    }
    project.examples(**left, **wrong)
    file = project.root / "lib/lib/__init__.py"
    before = file.read_text() + "import os, random\nSEED = random.random()\n"
    before += function("filled", "%s\n\n>>> '5%'.strip()\n'5'".replace("5%", "5' '\\x25"))
    before += "filled.__doc__ %= 'Filled in.'\n"
    file.write_text(before)
    project.page("\n\n".join(f"COPY-FROM: lib.{name}" for name in [*left, *wrong, "filled"]))
    assert fix(project).returncode == 1
    assert file.read_text() == (
        before.replace("    41\n", "    42\n")
        .replace("    c\n", "    a\n    <BLANKLINE>\n    b\n")
        .replace("    1\n    3\n", "    1\n    2\n")
        .replace(">>> A\n    1\n", ">>> A\n    <class 'lib.A'>\n")
    )


def test_an_installed_docstring_is_fixed_only_in_its_checkout(project):
    source = function("f", ">>> 6 * 7\n41")
    installed = project.write("site-packages/lib/__init__.py", source)
    checkout = project.write("src/lib/__init__.py", source)
    extra = "sys.path.insert(0, os.path.abspath('../site-packages'))"
    project.conf(extra=extra).page("COPY-FROM: lib.f")
    assert not project.build(builder="copyfrom").finding["fix"]
    project.conf(extra=extra, libraries={"lib": {"source": "../src/lib"}})
    fix(project)
    assert (installed.read_text(), checkout.read_text()) == (source, source.replace("41", "42"))


def test_a_slip_in_a_marker_is_fixed_where_it_has_one_reading(project):
    names = ["with-gap", "example1", "cold", "bold"]
    blocks = "\n\n".join(f".. code-block:: python\n   :name: {name}\n\n   a = 1" for name in names)
    project.library(function("merge", blocks) + "def Twin(): ...\ndef twin(): ...\n")
    typos = {
        "COPY-FROM: lib.merge:With_Gap": "COPY-FROM: lib.merge:with-gap",
        "copy-from： lib.merge ： wiht-gap": "copy-from： lib.merge ： with-gap",
        ".. copy-from:: lib.merge:exampl1": ".. copy-from:: lib.merge:example1",
        "- COPY-FROM: lib.Merge:cold": "- COPY-FROM: lib.merge:cold",
    }
    doubtful = ["merge:example2", "merge:hold", "merge:9", "marge", "TWIN"]
    rest = [f"COPY-FROM: lib.{ref}" for ref in doubtful]
    page = project.page("\n\n".join([*typos, *rest]))
    fix(project)
    assert page.read_text(encoding="utf-8").endswith("\n\n".join([*typos.values(), *rest]) + "\n")

"""Seeded docstrings, with the standard doctest as the judge.

What it passes, we pass. What it fails for a changed exception, string or integer, we fail.
"""

import json
import os
import random
import re
import sys

import pytest

from ...support.project import Project

pytestmark = pytest.mark.oldest

COUNT = int(os.environ.get("FUZZ_EXAMPLES", 150))
TRACEBACK = "Traceback (most recent call last):\n"
LETTERS = ["a", "B", " ", "  ", "1.10", "0", ",", "'", '"', "\\", "#", "{2, 1}", ":", "名", "\n"]

JUDGE = """
import doctest, json, sys
sys.path.insert(0, "lib")
import lib
runner = doctest.DocTestRunner()
tests = doctest.DocTestFinder().find(lib)
print(json.dumps({t.name: not runner.run(t, out=lambda text: None).failed for t in tests}))
"""


def text(chance):
    return "".join(chance.choices(LETTERS, k=chance.randint(0, 4)))


def changed(string, chance):
    """Return another string, most often changed in a way that is allowed outside strings."""
    others = [string + " ", " " + string, string.replace("1.10", "1.1"), string.replace("  ", " ")]
    others += [string.replace("2, 1", "1, 2"), string.swapcase()]
    return chance.choice([other for other in others if other != string])


def step(chance):
    """Return code, its right output, and a wrong output or None."""
    n, s = chance.randint(-99, 10**7), text(chance)
    other, word = changed(s, chance), chance.choice(["a", "it's", "1.5"])
    frames = chance.choice(["", "  ...\n", '  File "<stdin>", line 1, in <module>\n    f()\n'])
    raised = TRACEBACK + frames
    printed = "\n".join(line if line.strip() else "<BLANKLINE>" for line in f"x{s}".split("\n"))
    choices = [
        (f"{n} + 0", f"{n}", f"{n + 1}"),
        (f"{s!r}", f"{s!r}", f"{other!r}"),
        (f"[{n}, {s!r}]", f"{[n, s]}", f"{[n, other]}"),
        (f"{{{s!r}: {n}}}", f"{({s: n})}", f"{({s: -n - 1})}"),
        (f"{s!r}.encode()", f"{s.encode()}", f"{other.encode()}"),
        (f"print({'x' + s + ' '!r}[:-1])" if not s.endswith("\n") else "0", printed if not s.endswith("\n") else "0", "y"),
        (f"for i in (1, {n}):\n    i", f"1\n{n}", f"1\n{n * 10 + 1}"),
        (f"print('a') or {n}", f"a\n{n}", f"a\n{n - 1}"),
        ('len("""a  \n  \nb""")', "8", "4"),
        (f"x = {n}  # a comment", "", None),
        ("# only a comment", "", None),
        ("def f():\n\n    return 1\n", "", None),
        (f"list(range(30)) + [{n}]  # doctest: +ELLIPSIS", f"[0, ..., {n}]", f"[0, ..., {n + 1}]"),
        (f"[1, {n}]  # doctest: +NORMALIZE_WHITESPACE", f"[1,\n  {n}]", f"[2,\n  {n}]"),
        ("print('# doc' + 'test: +FOO')", "# doctest: +FOO", "1"),
        ("__file__.endswith('__init__.py') or '__main__'", "True", "False"),
        ("class A: pass\n", "", None),
        (f"{n} == {n}", "1", "0"),
        (f"log.warning('hello') or {n}", f"{n}", f"{n + 1}"),
        (f"raise ValueError({word!r})", f"{raised}ValueError: {word}", f"{raised}TypeError: {word}"),
        (f"{{}}[{s!r}]", f"{raised}KeyError: {s!r}", f"{raised}KeyError: {other!r}"),
        (f"raise Own({n})", f"{raised}lib.Own: {n}", f"{raised}lib.Own: {n + 1}"),
        ("raise Own", f"{raised}lib.Own", f"{raised}other.Own"),
        ("1 / 0", f"{raised}ZeroDivisionError: division by zero", f"{raised}    ValueError: no"),
        ("typo", f"{raised}NameError: name 'typo' is not defined", raised.rstrip()),
        ("1 / 0  # doctest: +IGNORE_EXCEPTION_DETAIL", f"{raised}a.ZeroDivisionError: x", f"{raised}OSError: x"),
        ("noted()", f"{raised}SyntaxError: bad\n  a note", f"{raised}SyntaxError: bad\n  no note"),
    ]  # fmt: skip
    return chance.choice(choices)


def docstring(steps, breaks):
    lines = []
    for (code, want), gap in zip(steps, breaks, strict=True):
        lines.append(">>> " + code.replace("\n", "\n... ") + (want and "\n" + want) + gap)
    return "\n".join(lines) + "\n"


def docstrings():
    chance = random.Random(1)
    for number in range(COUNT):
        steps = [("0", "0", "1"), *(step(chance) for _ in range(chance.randint(1, 4)))]
        breaks = chance.choices(["", "", "\n", "\n\nProse.\n"], k=len(steps))
        right = [(code, want) for code, want, _ in steps]
        yield f"right{number}", docstring(right, breaks)
        index = max(n for n, each in enumerate(steps) if each[2] is not None)
        right[index] = steps[index][0], steps[index][2]
        yield f"wrong{number}", docstring(right, breaks)


LIBRARY = """\
import logging, sys
log = logging.getLogger("lib")
log.addHandler(logging.StreamHandler(sys.stdout))
class Own(Exception): pass
def noted():
    error = SyntaxError("bad")
    error.add_note("  a note")
    raise error
"""


@pytest.mark.parametrize("compare", ["output", "exact"])
def test_our_verdicts_are_doctests(tmp_path, compare):
    docs = dict(docstrings())
    project = Project(tmp_path).conf(libraries={"lib": {"compare": compare}})
    functions = "".join(f"def {name}(): {doc!r}\n" for name, doc in docs.items())
    project.library((LIBRARY + functions).encode())
    project.page("\n\n".join(f"COPY-FROM: lib.{name}" for name in docs))
    theirs = json.loads(project.run([sys.executable, "-c", JUDGE]).stdout.splitlines()[-1])
    ours = project.build(builder="copyfrom").examples

    passed = [name for name, passes in theirs.items() if passes]
    assert 0.9 * COUNT <= len(passed) <= COUNT
    assert all(re.match(r"lib\.right", name) for name in passed)
    differ = [
        (docs[name.removeprefix("lib.")], ours[name]["status"], ours[name]["reason"])
        for name, passes in theirs.items()
        if (passes or "wrong" in name)
        and ours[name]["status"] != ("passed" if passes else "failed")
    ]
    assert differ == []

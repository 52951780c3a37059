"""The standard library and NumPy, held against the standard doctest."""

import doctest
import json
import os
import random
import re
import sys

import pytest

from ..support.project import ROOT, Project, offline

MODULES = {
    "standard": ("", ["statistics", "fractions", "decimal", "collections", "difflib", "json"]),
    "numpy": ("import numpy as np", ["numpy", "numpy.linalg", "numpy.fft", "numpy.ma"]),
}
TOKEN = re.compile(
    r"(?<![\w.])(?:(?P<float>\d+\.\d*(?:e[-+]\d+)?)|(?P<integer>\d+)|(?P<word>[A-Za-z]{3,}))(?![\w.])"
)


pytestmark = pytest.mark.real
MUTANTS = 3 * int(os.environ.get("FUZZ_EXAMPLES", 150))


@pytest.fixture(scope="module", params=MODULES)
def corpus(request, tmp_path_factory):
    setup, modules = MODULES[request.param]
    project = Project(tmp_path_factory.mktemp(request.param))
    project.prefix = offline()
    script = ROOT / "tests/support/corpus.py"
    reference = json.loads(
        project.run([*project.prefix, sys.executable, script, setup, *modules]).stdout
    )
    accepted = {name: entry["doc"] for name, entry in reference.items() if entry["passes"]}
    libraries = {name: {"setup": setup} for name in (modules[0], "lib")}
    # Some examples save to /tmp, which is not writable by default since the project lies there.
    project.conf(libraries=libraries, writable=["/tmp"])
    project.page("\n\n".join(f"COPY-FROM: {name}" for name in accepted))
    return project, accepted, project.build(builder="copyfrom")


def test_what_doctest_passes_passes(corpus):
    _, accepted, build = corpus
    print(f"doctest passes {len(accepted)}")
    assert len(accepted) >= 25
    assert [finding["message"] for finding in build.findings] == []


def mutants(doc, chance):
    """The docstring with one word, one integer, or one float of an expected output changed."""
    lines = doc.split("\n")
    heading = next((n for n, line in enumerate(lines) if line.rstrip(":") == "Examples"), 0)
    places = {}
    for example in doctest.DocTestParser().get_examples(doc):
        first = example.lineno + example.source.count("\n")
        # What stands beside "..." or in a traceback's frames is not held to anything.
        if example.lineno > heading and "..." not in example.want and not example.exc_msg:
            for number in range(first, first + example.want.count("\n")):
                for token in TOKEN.finditer(lines[number].replace("<BLANKLINE>", "")):
                    places.setdefault(token.lastgroup, []).append((number, token))
    for kind, found in sorted(places.items()):
        number, token = chance.choice(found)
        if kind == "float":
            new = repr(float(token[0]) * 1.02 or 0.001)
        else:
            new = str(int(token[0]) + 1) if kind == "integer" else token[0] + "x"
        line = lines[number][: token.start()] + new + lines[number][token.end() :]
        yield "\n".join([*lines[:number], line, *lines[number + 1 :]])


@pytest.mark.sweep
def test_a_changed_output_fails(corpus):
    project, accepted, build = corpus
    chance = random.Random(1)
    compared = [name for name in accepted if build.examples[name]["status"] == "passed"]
    changed = [(name, doc) for name in compared for doc in mutants(accepted[name], chance)]
    changed = chance.sample(changed, min(MUTANTS, len(changed)))
    # Each mutant keeps the module of its original, and so the names that its example sees.
    project.library(
        "import pkgutil, sys\n"
        f"for n, (name, doc) in enumerate({changed!r}):\n"
        "    globals()[f'm{n}'] = f = lambda: None\n"
        "    f.__doc__, home = doc, getattr(pkgutil.resolve_name(name), '__module__', None)\n"
        "    f.__module__ = home if home in sys.modules else name.partition('.')[0]\n"
    )
    project.page("\n\n".join(f"COPY-FROM: lib.m{n}" for n in range(len(changed))))
    kinds = {f["ref"]: f["kind"] for f in project.build(builder="copyfrom").findings}
    print(f"{len(changed)} changes")
    assert len(changed) >= 30
    assert [
        changed[n] for n in range(len(changed)) if kinds.get(f"lib.m{n}") != "example-output"
    ] == []

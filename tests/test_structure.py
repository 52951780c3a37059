"""How the package's parts hang together."""

import ast
import re
import shutil
import sys
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from xml.etree import ElementTree

import pytest

from sphinx_copyfrom.plugins import all_checks

from .project import ROOT

PACKAGE = ROOT / "sphinx_copyfrom"
#: A part may import only the parts before it.
PARTS = "core worker library engine signatures pages examples report porting checks sphinxext paddle commands"


def imports(folder):
    """Each file below a folder with each module that it imports, wherever in the file."""
    for file in sorted(folder.rglob("*.py")):
        package = ".".join(file.relative_to(ROOT).parts[:-1])
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((file, f"{module}.{alias.name}") for alias in node.names)


def test_parts_import_in_one_direction():
    order = PARTS.split()
    assert {each.parent.name for each in PACKAGE.glob("*/__init__.py")} == set(order)
    for number, part in enumerate(order):
        later = tuple(f"sphinx_copyfrom.{name}." for name in [*order[number + 1 :], "cli"])
        assert [each for each in imports(PACKAGE / part) if f"{each[1]}.".startswith(later)] == []


def modules():
    """By its dotted name, the modules of ours that each one imports."""
    files = {".".join(f.relative_to(ROOT).with_suffix("").parts): f for f in PACKAGE.rglob("*.py")}
    names = {file: name.removesuffix(".__init__") for name, file in files.items()}
    graph = {name: set() for name in names.values()}
    for file, imported in imports(PACKAGE):
        module = imported if imported in graph else imported.rpartition(".")[0]
        graph[names[file]] |= {module} & graph.keys()
    return graph


def test_no_files_import_one_another_in_a_circle():
    order = list(TopologicalSorter(modules()).static_order())  # It raises on a circle.
    assert order.index("sphinx_copyfrom.core.findings") < order.index("sphinx_copyfrom.engine.step")


def test_no_check_imports_another():
    folders = {type(check).__module__ for check in all_checks()}

    def check_of(module):
        return next((each for each in folders if f"{module}.".startswith(f"{each}.")), None)

    pairs = {(check_of(a), check_of(b)) for a, own in modules().items() for b in own}
    assert len(folders) > 5 and [(a, b) for a, b in pairs if a and b and a != b] == []


def test_no_two_classes_share_a_name():
    trees = (ast.parse(file.read_bytes()) for file in PACKAGE.rglob("*.py"))
    names = Counter(n.name for tree in trees for n in ast.walk(tree) if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_worker_needs_only_the_standard_library():
    known = {*sys.stdlib_module_names, "annotationlib"}  # The second is new in Python 3.14.
    for file, module in imports(PACKAGE / "worker"):
        is_own = module.startswith("sphinx_copyfrom.worker")
        assert is_own or module.partition(".")[0] in known, (file, module)


def test_the_engine_and_the_report_know_no_check_by_name():
    names = {name for check in all_checks() for name in (check.section, *check.kinds)} - {""}
    for file in [*(PACKAGE / "engine").rglob("*.py"), *(PACKAGE / "report").rglob("*.py")]:
        nodes = ast.walk(ast.parse(file.read_bytes()))
        assert not names & {n.value for n in nodes if isinstance(n, ast.Constant)}, file


@pytest.fixture
def with_own_check(project):
    """The check that docs/architecture.md walks through."""
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    [source] = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    project.write("lib/versions.py", re.sub(r"from \.\.\.", "from sphinx_copyfrom.", source))
    setup = (
        "def setup(app):\n    import versions\n    from sphinx_copyfrom.sphinxext import add_check\n"
        "    add_check(app, versions.CHECK)"
    )
    project.conf(extra=setup, baseline="baseline.txt").library("__version__ = '2.0'")
    project.page(".. library-version:: lib 2.0\n\n.. library-version:: lib 1.0")
    return project


def test_a_new_check_reaches_the_warnings_the_baseline_and_every_format(with_own_check):
    project = with_own_check
    build = project.build()
    message = "lib is version 2.0, not 1.0."
    assert build.warnings == ["version"] and f"index.rst:6: WARNING: {message}" in build.stderr
    assert "2 versions (1 verified, 1 failed)" in build.stdout
    assert build.statuses("versions") == ["verified", "failed"]
    [suite] = ElementTree.parse(build.reports / "junit.xml").getroot()
    assert [suite.get(key) for key in ("name", "tests", "failures")] == ["versions", "2", "1"]
    for name in ("index.html", "summary.md"):
        text = (build.reports / name).read_text(encoding="utf-8")
        assert "2 versions" in text and message in text

    project.accept()
    assert "version | index | lib | 1.0 | 1" in (project.root / "docs/baseline.txt").read_text()
    assert project.build().passes().finding["known"]
    project.edit("docs/index.rst", "1.0", "2.0")
    assert project.build().warnings == ["baseline"]


def test_a_request_that_no_check_takes_is_an_error(with_own_check):
    with_own_check.edit("lib/versions.py", "request_types = (Claim,)", "request_types = ()")
    build = with_own_check.build()
    assert build.status == 2 and "No check takes a Claim" in build.stderr


def test_other_code_of_ours_reads_the_pages_again(project):
    shutil.copytree(PACKAGE, project.root / "lib/sphinx_copyfrom")
    project.page("")
    project.build().passes()
    assert "0 added" in project.build().stdout
    project.edit("lib/sphinx_copyfrom/core/limits.py", "\nREFERENCE", "\n\nREFERENCE")
    assert "1 added" in project.build().passes().stdout

"""How the package's parts hang together."""

import ast
import functools
import shutil
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from sphinx_copyfrom.plugins import all_checks

from .support.project import ROOT

PACKAGE = ROOT / "sphinx_copyfrom"
#: A part may import only the parts before it.
PARTS = (
    "core model worker library signatures readers engine examples report checks plugins checking "
    "api sites sphinx cli porting paddle"
)


def imports(folder):
    """Each file below a folder with each module that it imports, wherever in the file."""
    return [(file, module) for file, module in all_imports() if folder in file.parents]


@functools.cache
def all_imports():
    return list(read_imports())


def read_imports():
    for file in sorted(PACKAGE.rglob("*.py")):
        package = ".".join(file.relative_to(ROOT).parts[:-1])
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((file, f"{module}.{alias.name}") for alias in node.names)


def test_parts_import_in_one_direction():
    """So the core imports neither porting nor Paddle, which it finds through entry points."""
    order = PARTS.split()
    assert {each.stem for each in PACKAGE.glob("[a-z]*") if each.suffix in ("", ".py")} == set(
        order
    )
    for number, part in enumerate(order):
        later = tuple(f"sphinx_copyfrom.{name}." for name in order[number + 1 :])
        own = [
            pair
            for pair in imports(PACKAGE)
            if pair[0].relative_to(PACKAGE).with_suffix("").parts[0] == part
        ]
        assert own and [each for each in own if f"{each[1]}.".startswith(later)] == []


def test_only_the_sphinx_folders_import_sphinx_or_docutils():
    # The two functions that Sphinx calls name its types, but only for the type checker.
    entry_points = {PACKAGE / "__init__.py", PACKAGE / "paddle/__init__.py"}
    users = {
        file
        for file, module in imports(PACKAGE)
        if module.partition(".")[0] in ("sphinx", "docutils")
    }
    assert {
        file for file in users if "sphinx" not in file.relative_to(PACKAGE).parts
    } == entry_points


def test_markdown_is_parsed_in_one_folder():
    users = {file.parent for file, module in imports(PACKAGE) if module.startswith("markdown_it")}
    assert users == {PACKAGE / "readers/markdown"}


@pytest.mark.parametrize("path", ["README.md", "pkg", "book.ipynb"])
def test_files_outside_a_site_are_checked_where_sphinx_cannot_be_imported(project, path):
    shutil.rmtree(project.root / "docs")
    for name in ("sphinx", "docutils"):
        project.write(f"blocked/{name}/__init__.py", "raise ImportError")
    project.env["PYTHONPATH"] = str(project.root / "blocked")
    project.write("README.md", "```pycon\n>>> 1 / 0\n```\n")
    project.write("pkg/__init__.py", '"""\n>>> 1 / 0\n"""\n')
    project.write("book.ipynb", '{"cells": [{"cell_type": "code", "source": ["1 / 0"]}]}')
    done = project.cli("check", path)
    assert done.returncode == 1 and "ZeroDivisionError" in done.stdout, done.stderr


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
    assert order.index("sphinx_copyfrom.model.findings") < order.index(
        "sphinx_copyfrom.engine.step"
    )


def test_no_check_imports_another():
    """The markers are a part of the check of examples, in whose folder they lie."""
    folders = sorted({type(check).__module__ for check in all_checks()})

    def check_of(module):
        return next((each for each in folders if f"{module}.".startswith(f"{each}.")), None)

    pairs = {(check_of(a), check_of(b)) for a, own in modules().items() for b in own}
    assert len(folders) > 5 and [(a, b) for a, b in pairs if a and b and a != b] == []


def test_the_worker_needs_only_the_standard_library():
    known = {*sys.stdlib_module_names, "annotationlib"}  # The second is new in Python 3.14.
    for file, module in imports(PACKAGE / "worker"):
        is_own = module.startswith("sphinx_copyfrom.worker")
        is_the_project_s = module == "pytest" and "runners" in str(file)
        assert is_own or is_the_project_s or module.partition(".")[0] in known, (file, module)


def test_the_engine_and_the_report_know_no_check_by_name():
    names = {name for check in all_checks() for name in (check.section, *check.kinds)}
    names -= {"", "version"}  # The second is also the key of the report's own format.
    ruff_s_keys = {"code"}
    for file in [*(PACKAGE / "engine").rglob("*.py"), *(PACKAGE / "report").rglob("*.py")]:
        nodes = ast.walk(ast.parse(file.read_bytes()))
        found = names & {n.value for n in nodes if isinstance(n, ast.Constant)}
        assert found <= (ruff_s_keys if file.stem == "json_formats" else set()), file


def test_other_code_of_ours_reads_the_pages_again(project):
    shutil.copytree(PACKAGE, project.root / "lib/sphinx_copyfrom")
    project.page("")
    project.build().passes()
    assert "0 added" in project.build().stdout
    project.edit("lib/sphinx_copyfrom/core/limits.py", "\nREFERENCE", "\n\nREFERENCE")
    assert "1 added" in project.build().passes().stdout

"""The project's pytest leads, with its plug-ins, on the oldest and the newest major release."""

import doctest
import os
import tomllib
import warnings

import pytest

from sphinx_copyfrom.worker.runners import compat

from ..support.distributions import installed
from ..support.project import CASES, Project
from ..test_small_projects import PROJECTS, run_case

PLUGINS = ("scipy-doctest==2.2.0", "pytest-env==1.1.5", "pytest-django==4.11.1", "django==5.2.7")
WITH_PLUGINS = tomllib.loads((CASES / "plugins/pytest.toml").read_text(encoding="utf-8"))
SESSIONS = {name: case for name, case in PROJECTS.items() if name.startswith("sessions-")}


def add_to_path(project, *pins):
    folders = [str(installed(*pins, dependencies=False)), project.env.get("PYTHONPATH")]
    project.env["PYTHONPATH"] = os.pathsep.join(filter(None, folders))


@pytest.mark.real
@pytest.mark.parametrize("release", ["pytest==8.3.5", "pytest==9.0.2"])
@pytest.mark.parametrize("name", WITH_PLUGINS)
def test_plugins_set_examples_up(tmp_path_factory, name, release):
    project = Project(tmp_path_factory.mktemp("case"))  # scipy-doctest ignores a path with "test_".
    add_to_path(project, *PLUGINS, "asgiref==3.10.0", "sqlparse==0.5.3")
    add_to_path(project, release)
    run_case(project, WITH_PLUGINS[name])


@pytest.mark.real
@pytest.mark.parametrize("name", SESSIONS)
def test_pytest_8_gives_the_same_verdicts(project, name):
    add_to_path(project, "pytest==8.3.5")
    run_case(project, SESSIONS[name])


@pytest.mark.by_python
def test_the_private_names_of_the_standard_library_still_exist(capsys):
    checker = doctest.OutputChecker()
    assert compat.checker_of(doctest.DocTestRunner(checker)) is checker
    with warnings.catch_warnings(record=True) as outer:
        warnings.simplefilter("always")
        restore = compat.warning_display_restorer()
        with warnings.catch_warnings(record=True) as inner:
            restore()
            warnings.warn("shown", stacklevel=1)
    assert (len(outer), len(inner)) == (1, 0)


def test_the_private_names_of_pytest_and_sybil_still_exist():
    from sybil.integration.pytest import SybilItem

    assert compat.is_sybil_item(object.__new__(SybilItem))
    assert compat.is_stock_collector(object.__new__(pytest.DoctestItem))

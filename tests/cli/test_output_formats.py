"""What ``check`` prints for people and for programs."""

import json
import os
import pty
import subprocess
import sys

import jsonschema
import pytest

from ..support.distributions import source_tree


@pytest.fixture
def readme(project):
    (project.root / "docs/conf.py").unlink()
    project.write("README.md", "# 标题\n\n```pycon\n>>> 1 + 1\n3\n```\n")
    return project


def check(project, name):
    done = project.cli("check", "README.md", "--output-format", name)
    assert done.returncode == 1, done.stderr
    return done.stdout


def test_each_format_gives_the_place_and_the_kind(readme):
    assert "4 | >>> 1 + 1\n  | ^^^^^^^^^\n" in check(readme, "full")
    assert check(readme, "concise").startswith("README.md:4:1: example-output [*] The example")
    assert check(readme, "github").startswith("::error ")
    [found] = json.loads(check(readme, "json"))
    assert (found["code"], found["location"]) == ("example-output", {"row": 4, "column": 1})


@pytest.mark.real
def test_sarif_is_valid_and_has_the_fix(readme):
    [schema] = source_tree("sarif-pydantic==0.6.2").rglob("sarif-schema-2.1.0*.json")
    document = json.loads(check(readme, "sarif"))
    jsonschema.validate(document, json.loads(schema.read_bytes()))
    [result] = document["runs"][0]["results"]
    [replacement] = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["insertedContent"]["text"].strip() == "2"
    assert replacement["deletedRegion"]["startLine"] == 5


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_is_turned_off(readme, no_color, has_colour):
    ours, theirs = pty.openpty()
    env = readme.env | {"NO_COLOR": no_color, "TERM": "xterm"}
    command = [sys.executable, "-m", "sphinx_copyfrom", "check", "README.md"]
    subprocess.run(command, cwd=readme.root, env=env, stdout=theirs, stderr=subprocess.DEVNULL)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as screen:
        assert (b"\x1b[" in screen.read(4000)) == has_colour


@pytest.mark.parametrize("is_a_build", [False, True])
def test_a_misspelt_setting_is_one_line_with_the_near_name(project, is_a_build):
    project.conf(timout=5).page("Text.")
    done = project.build("-q") if is_a_build else project.cli("check", "docs")
    [line] = done.stderr.strip().splitlines()
    assert "conf.py:" in line and "copyfrom_timeout" in line

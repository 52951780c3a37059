"""Replays on some of PaddlePaddle's real mapping pages."""

import json
import sys

import pytest

from ..support.paddle_site import SITE
from ..support.project import ROOT
from .test_paddle_site import paddle_project, pytestmark

__all__ = ["pytestmark"]

FAULTS = {
    "torch.vdot": "(16+1j) (complex) against (12+1j)",
    "torch.as_strided": "storage_offset=1",
    "torch.frexp": "1 (int) against 1.0 (float)",
}
#: The first two differ in ways that their pages tell of, and the third only by rounding.
NO_FAULTS = {
    "torch.Tensor.median": "differs",
    "torch.Tensor.gather": "differs",
    "torch.nn.functional.conv_transpose3d": "agrees",
    "torch.Tensor.abs_": "agrees",
    "torch.nn.Conv1d": "agrees",
    "torch.isfinite": "agrees",
    "torch.lcm": "agrees",
    "torch.rand": "shape",
    "torch.empty": "shape",
}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    files = [f for f in SITE.glob("mapping/**/torch.*.md") if f.stem in {*FAULTS, *NO_FAULTS}]
    return paddle_project(tmp_path_factory.mktemp("replay"), files).build(builder="copyfrom")


def test_the_known_faults_are_found_and_no_others(build):
    found = {f["ref"].split()[0]: f["message"] for f in build.findings if f["detail"] == "behavior"}
    assert found.keys() == FAULTS.keys()
    assert all(FAULTS[name] in message for name, message in found.items())
    behaviors = {entry["source"]: entry["behavior"] for entry in build.report["mappings"]}
    assert {name: behaviors[name] for name in NO_FAULTS} == NO_FAULTS


def test_an_out_argument_that_a_page_never_defines_is_supplied(build):
    [entry] = [
        entry for entry in build.report["conversions"] if entry["page"].endswith("torch.lcm")
    ]
    assert (entry["status"], entry["reason"]) == ("verified", "by value, on recorded values")


@pytest.mark.sweep
def test_seeded_wrong_mappings_are_caught(tmp_path):
    project = paddle_project(tmp_path, [])
    code = (
        f"import json, pathlib, sys; sys.path.insert(0, {str(ROOT)!r})\n"
        "from measurements.wrong_mappings import measure\n"
        "print(json.dumps(list(measure(pathlib.Path('seeded'), 15, 'torch.Tensor.[e-f]*').values())))"
    )
    done = project.run([*project.prefix, sys.executable, "-c", code])
    assert done.returncode == 0, done.stderr
    outcomes = json.loads(done.stdout.splitlines()[-1])
    assert len(outcomes) >= 10
    assert outcomes.count("caught by a call") >= 0.7 * len(outcomes)

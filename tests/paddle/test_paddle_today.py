"""PaddlePaddle's pages of 2026, read by the site's own parser."""

import random
import tomllib

import pytest

from measurements import mapping_drafts, planted_claims
from measurements.todays_site import INDEX, apply_fixes

from ..support.paddle_site import TODAY, todays_project
from ..support.project import CASES
from ..test_small_projects import run_case
from . import test_paddle_site

pytestmark = [
    *test_paddle_site.pytestmark,
    pytest.mark.skipif(not TODAY.is_dir(), reason=f"the pages of 2026 are not in {TODAY}"),
]
SMALL_SITES = tomllib.loads((CASES / "plugins/paddle.toml").read_text(encoding="utf-8"))
#: Only a stub or a None speaks against these, or they have a literal in place of a target.
RIGHT = (
    "torch.iinfo",
    "torch.sparse_csr_tensor",
    "torch.nn.functional.cosine_similarity",
    "torch.nn.functional.pad",
    "torchvision.models.ResNet50_Weights.DEFAULT",
)


@pytest.fixture(scope="module")
def site(request, tmp_path_factory):
    files = sorted(TODAY.glob("mapping/api_difference/*/*.md"))
    if not request.config.getoption("--all-pages"):
        files = [*random.Random(5).sample(files, 70), *(f for f in files if f.stem in RIGHT)]
    project = todays_project(tmp_path_factory.mktemp("today"), [*files, INDEX], replay=False)
    project.first, project.count = project.build(builder="copyfrom"), len({*files})
    return project


def test_every_page_is_checked_and_right_ones_pass(site):
    assert len({entry["page"] for entry in site.first.report["mappings"]}) == site.count
    names = [f["page"].rpartition("/")[2] for f in site.first.findings if f["kind"] != "conversion"]
    assert names and not {*names} & {*RIGHT}


def test_the_rows_of_missing_apis_are_checked(site):
    rows = {entry["ref"]: entry["status"] for entry in site.first.report["missing_apis"]}
    assert len(site.first.report["missing_apis"]) == 668
    assert (rows["torch.Tensor.rename"], rows["torch.kaiser_window"]) == ("failed", "unverified")


def test_each_page_that_is_fixed_meets_the_rules_of_the_format(site):
    broken = apply_fixes(site, site.first)
    assert len(broken) >= 3 and not any(broken.values()), broken


def test_planted_aliases_and_defaults_are_found(tmp_path):
    assert sum(planted_claims.measure(tmp_path, 12, seed=3).values()) >= 11


@pytest.mark.parametrize("name", SMALL_SITES)
def test_a_small_site_gets_the_right_verdict(project, name):
    run_case(project, SMALL_SITES[name])


@pytest.mark.sweep
def test_drafts_of_mapping_pages_pass_the_checks_and_the_rules_of_the_format(tmp_path):
    faults = mapping_drafts.measure(tmp_path, count=3, seed=1)
    assert len(faults) == 3 and not any(faults.values()), faults

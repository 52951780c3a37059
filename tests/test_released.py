"""The promises of commit 8032f8b: what users wrote for it, and stored with it, keeps working.

That commit wrote released/baseline.txt and released/report.json for released/site. Only the paths
in them were shortened. Never remake them.

A name may be added to the lists here, and never removed or changed.
"""

import importlib
import inspect
import io
import json
import shutil
import subprocess
import zipfile
from dataclasses import fields

import pytest

from sphinx_copyfrom.model import settings
from sphinx_copyfrom.model.findings import Status
from sphinx_copyfrom.plugins import all_checks
from sphinx_copyfrom.porting.model.mapping import Category
from sphinx_copyfrom.porting.sphinx.conversion import ApiConversion
from sphinx_copyfrom.porting.sphinx.index import ApiMappingIndex
from sphinx_copyfrom.porting.sphinx.mapping import ApiMapping
from sphinx_copyfrom.sphinx.markers.directive import CopyFrom

from .support.project import ROOT

pytestmark = pytest.mark.oldest

COMMIT = "8032f8b"
RELEASED = ROOT / "tests/released"


@pytest.fixture
def site(project):
    shutil.copytree(RELEASED / "site", project.root, dirs_exist_ok=True)
    return project


def test_its_baseline_still_covers_every_fault(site):
    assert len(site.build().warnings) == 11
    shutil.copy(RELEASED / "baseline.txt", site.root / "docs")
    assert [finding["known"] for finding in site.build().passes().findings] == [True] * 11


def test_its_report_can_be_accepted(site):
    assert site.cli("accept", RELEASED / "report.json", "baseline.txt").returncode == 0
    assert (site.root / "baseline.txt").read_bytes() == (RELEASED / "baseline.txt").read_bytes()


def test_its_report_is_still_a_base_and_all_its_keys_are_still_written(site):
    old = json.loads((RELEASED / "report.json").read_bytes())
    option = f"copyfrom_compare_to={RELEASED / 'report.json'}"
    new = site.build("-D", option).report
    # A page with a mapping does differ: it now tells whether the mapping was run.
    assert new["version"] == 1 and "copied" not in [each["page"] for each in new["changed_pages"]]
    for key, value in old.items():
        if isinstance(value, list) and value:
            assert len(new[key]) == len(value)
            assert all(value[0].keys() <= entry.keys() for entry in new[key]), key

    site.edit("lib/shop.py", ">>> count([1, 2])", ">>> count([3, 4])")
    site.edit("docs/index.rst", "Shop\n", "Shed\n")
    changed = site.build("-D", option).report["changed_pages"]
    assert {each["page"]: each["why"] for each in changed}.items() >= {
        "index": "source",
        "copied": "library",
    }.items()


def test_a_build_on_its_doctrees_and_cache_gives_a_cold_builds_result(site):
    command = ["git", "archive", "--format=zip", COMMIT, "sphinx_copyfrom"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs a clone that has commit {COMMIT}")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(site.root / "lib")
    old = site.build()
    assert "fix" not in old.findings[0]  # It was the released code that ran.
    shutil.rmtree(site.root / "lib/sphinx_copyfrom")
    new = site.build()
    assert (new.status, sorted(new.warnings)) == (1, sorted(old.warnings))
    assert "fix" in new.findings[0] and new.code("copied") == [">>> count([1, 2])\n2"]


def test_python_names():
    public = {"": ["__version__", "setup"], ".paddle": ["setup"], ".cli": ["main"]}
    for module, names in public.items():
        assert importlib.import_module(f"sphinx_copyfrom{module}").__all__ == names
    main = importlib.import_module("sphinx_copyfrom.cli").main
    assert list(inspect.signature(main).parameters) == ["argv"]


def test_settings():
    unset = settings.read_settings(settings.defaults(), ROOT)
    defaults = {name: list(v) if isinstance(v, tuple) else v for name, v in vars(unset).items()}
    assert (
        defaults.items()
        >= {
            "libraries": {},
            "run": True,
            "jobs": 0,
            "timeout": 60,
            "memory_mb": 4096,
            "network": False,
            "capabilities": [],
            "check_signatures": False,
            "baseline": "",
            "cache_dir": "",
            "report_dir": "",
            "preview_url": "",
            "compare_to": "",
        }.items()
    )
    keys = "python setup namespace require source compare rtol atol normalize ignore_parameters isolation optional"
    assert {field.name for field in fields(settings.LibrarySettings)} >= set(keys.split())


@pytest.mark.parametrize(
    ("now", "then"),
    [
        (
            all_checks().kinds,
            "syntax import stale-library missing-object missing-example example-error example-output "
            "example-timeout example-crash example-network signature mapping conversion leftover baseline",
        ),
        (Status, "passed partial verified unverified skipped failed missing"),
        (
            Category,
            "no-parameters identical renamed target-extra defaults-differ source-extra usage-differs "
            "types-differ returns-differ composite removable missing",
        ),
        (
            CopyFrom.readers,
            "caption name class linenos lineno-start emphasize-lines force source no-run compare",
        ),
        (ApiMapping.readers, "category name"),
        (ApiConversion.readers, "compare rtol atol requires"),
        (ApiMappingIndex.readers, "depth unmapped"),
    ],
    ids=["kinds", "statuses", "categories", "copy-from", "mapping", "conversion", "index"],
)
def test_warning_types_statuses_categories_and_options(now, then):
    assert set(now) >= set(then.split())


@pytest.mark.parametrize(
    "command",
    ["show shop.count --run -c docs", "-c docs map shop.count shop.size", "migrate docs --write"],
)
def test_commands(site, command):
    site.edit("docs/conf.py", '">=1"', '""')
    done = site.cli(*command.split())
    assert (done.returncode, done.stderr) == (0, "") and done.stdout

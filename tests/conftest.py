import multiprocessing.util
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from .support.project import ROOT, Project

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
collect_ignore = [] if "COPYFROM_WINE_PYTHON" in os.environ else ["worker/test_windows.py"]


def pytest_addoption(parser):
    parser.addoption(
        "--all-pages", action="store_true", help="check all of Paddle's API pages, not a sample"
    )
    parser.addoption("--no-skips", action="store_true", help="take a skipped test for a failure")


def pytest_configure(config):
    # Examples may write in tmp_path only while the temporary folder does not hold this checkout.
    temporary = os.path.realpath(tempfile.gettempdir())
    if any(
        each.resolve().is_relative_to(temporary) for each in (ROOT, Path(sys.prefix), Path.home())
    ):
        os.environ["TMPDIR"] = tempfile.tempdir = own = tempfile.mkdtemp(prefix="t")
        # After multiprocessing has removed its own folder there.
        multiprocessing.util.Finalize(None, shutil.rmtree, (own, True), exitpriority=-1000)


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    return (yield) + 1  # The extra process uses the time in which a test waits for a time-out.


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def browser():
    names = (os.environ.get("BROWSER_PATH", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("needs Chromium on PATH, or named by BROWSER_PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # An emulated GPU and animated scrolling would take much of the tests' time.
        off = ("quic", "gpu", "software-rasterizer", "smooth-scrolling")
        options = [f"--disable-{name}" for name in off]
        chromium = playwright.chromium.launch(executable_path=path, args=options)
        yield chromium
        chromium.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"--no-skips forbids this: {report.longrepr[2]}"
    return report

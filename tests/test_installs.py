"""The package as users get it, in a new environment outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from .support.project import ROOT


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_example_site_and_the_manual_build_clean(project):
    site = project.build("-n", source=ROOT / "example_docs/quickstart").passes()
    assert "passed" in site.statuses() and set(site.statuses("mappings")) == {"verified"}
    source = ROOT / "example_docs/upgrade/docs"
    upgrade = project.build("-n", source=source, doctrees="upgrade", out="out/upgrade").passes()
    assert {mapping["outcome"] for mapping in upgrade.report["mappings"]} == {"verified"}
    assert upgrade.table(number=-1)[-1][:3] == ["shapes.square (1.4)", "—", "Not mapped"]
    manual = project.build("-n", source=ROOT / "docs", doctrees="manual", out="out/manual").passes()
    assert "copyfrom_memory_mb" in manual.html("settings").get_text()


@pytest.mark.install
@pytest.mark.skipif(
    not os.environ.get("CI"), reason="downloads packages, so it runs only if CI is set"
)
@pytest.mark.parametrize("form", ["wheel", "git"])
def test_an_install_builds_the_example_site(tmp_path, form):
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    python = tmp_path / "env/bin/python"
    if form == "git":
        source = f"git+{ROOT.as_uri()}"
    else:
        # It makes the wheel from the source distribution, and so tries both.
        run(sys.executable, "-m", "build", "--outdir", "dist", ROOT, cwd=tmp_path)
        source = next((tmp_path / "dist").glob("*.whl")).as_uri()
    run(
        python,
        "-m",
        "pip",
        "install",
        "--no-compile",
        f"sphinx-copyfrom[example] @ {source}",
        cwd=tmp_path,
    )
    shutil.copytree(ROOT / "example_docs/quickstart", tmp_path / "docs")
    options = "-W", "-Dlanguage=zh_CN", "-Dcopyfrom_report_dir=../report"
    run(python, "-m", "sphinx", *options, "docs", "out", cwd=tmp_path)

    assert "参数默认值不一致" in (tmp_path / "out/mappings.html").read_text(encoding="utf-8")
    for file in ("out/_static/copyfrom.css", "out/_static/copyfrom.js", "report/index.html"):
        assert (tmp_path / file).stat().st_size
    assert ">>> mean(" in run(
        tmp_path / "env/bin/sphinx-copyfrom", "show", "statistics.mean", cwd=tmp_path
    )

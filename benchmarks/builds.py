"""What the extension adds to a build."""

import shutil

from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.settings import Settings
from tests.support.paddle_site import SITE, copy_pages, expand_markers
from tests.support.project import function

from .measure import Row, accept_findings, report, sphinx_build

_RUNNING_OFF = "-Dcopyfrom_run=0"
_PLAIN = "plain Sphinx"


def _two_sites(folder, pattern, others=()):
    """The same pages for plain Sphinx and for us."""
    sites = folder / "ours", folder / "plain"
    for site, extensions in zip(sites, (["sphinx_copyfrom.paddle", *others], others), strict=True):
        copy_pages(SITE.glob(pattern), site / "docs")
        (site / "docs/index.rst").write_text("Site\n====\n")
        (site / "docs/conf.py").write_text(f"language = 'zh_CN'\nextensions = {list(extensions)}\n")
    return sites


def _cold(site, *options, builder="html"):
    for name in ("out", "doctrees"):
        shutil.rmtree(site / name, ignore_errors=True)
    return sphinx_build(site, *options, builder=builder)


def _best(rounds):
    """Of runs that took turns, the fastest of each side."""
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]


def api_pages(folder, repeat):
    ours, plain = _two_sites(folder, "api/**/*.rst")
    with Libraries(Settings(run=False)) as libraries:
        expand_markers(plain / "docs", libraries)
    a, b = _best([(_cold(ours, _RUNNING_OFF), _cold(plain)) for _ in range(repeat)])
    yield Row("cold HTML build of api/, running off", a.seconds, b.seconds, _PLAIN, at_most=1.1)
    yield Row("its peak memory", a.megabytes, b.megabytes, _PLAIN, "MB", at_most=1.2)

    sphinx_build(ours)
    accept_findings(ours)
    # A library's process leaves its job in a scratch folder, so one that is watched shows it.
    scratch = folder / "scratch"
    scratch.mkdir()
    with open(ours / "docs/conf.py", "a") as conf:
        conf.write("copyfrom_baseline = 'baseline.txt'\n")
        conf.write(f"import tempfile; tempfile.tempdir = {str(scratch)!r}\n")
    untouched = scratch.stat().st_mtime_ns
    a, b = _best([(sphinx_build(ours), sphinx_build(plain)) for _ in range(4 * repeat)])
    assert all(finding["known"] for finding in report(ours)["findings"])
    imported = "never" if scratch.stat().st_mtime_ns == untouched else "WRONGLY"
    work = f"rebuild, nothing changed; paddle is {imported} imported"
    yield Row(work, a.seconds, b.seconds, _PLAIN, at_most=1.1)


def mapping_pages(folder, repeat):
    ours, plain = _two_sites(folder, "mapping/**/*.md", ["myst_parser"])
    expanded = SITE / "expected/pytorch_api_mapping_cn.expanded.md"
    shutil.copyfile(expanded, plain / "docs/mapping/pytorch_api_mapping_cn.md")
    a, b = _best([(_cold(ours, _RUNNING_OFF), _cold(plain)) for _ in range(repeat)])
    yield Row("cold HTML build of mapping/, running off", a.seconds, b.seconds, _PLAIN, at_most=1.2)


def many_markers(folder, repeat):
    own = {}
    for count in (2_000, 20_000):
        docs = folder / str(count) / "docs"
        (docs / "lib").mkdir(parents=True)
        (docs / "lib/__init__.py").touch()
        (docs / "index.rst").write_text("Site\n====\n")
        for page in range(count // 50):
            examples = (function(f"f{n}", f">>> {page} + {n}\n{page + n}") for n in range(50))
            (docs / f"lib/m{page}.py").write_text("".join(examples))
            markers = "".join(f"COPY-FROM: lib.m{page}.f{n}\n\n" for n in range(50))
            (docs / f"page{page}.rst").write_text(f":orphan:\n\n{markers}")
        (docs / "conf.py").write_text("import os, sys; sys.path.insert(0, os.getcwd())\n")
        plain = _cold(docs.parent, builder="dummy")
        ours = _cold(docs.parent, "-Dextensions=sphinx_copyfrom", builder="dummy")
        assert f"({count} passed)" in ours.stdout
        own[count] = ours.seconds - plain.seconds, ours.megabytes - plain.megabytes
    for index, (what, unit) in enumerate((("time", "s"), ("memory", "MB"))):
        large, small = own[20_000][index], own[2_000][index]
        yield Row(f"our own {what} for 20,000 markers", large, small, "2,000", unit, at_most=11)

"""How soon ``check`` answers for one page, a README or a package.

Times are wall times, except for start-up and one page, where they are the processor's.
"""

import ast
import os
import resource
import shutil
import sys
from functools import partial

from tests.support.distributions import installed, source_tree
from tests.support.paddle_site import SITE, copy_pages
from tests.support.project import Project
from tests.support.real_sites import lay_out
from tests.support.watcher import Watcher

from .measure import IN_BARE_FORKS, ONE_THREAD, Row, timed
from .rerun import SCIKIT_LEARN

NETWORKX, PYDOCLINT = "networkx==3.6.1", "pydoclint"
#: What to install, what the project's own run gives pytest, and a function to edit.
PACKAGES = {
    "networkx": ((), (), "algorithms/reciprocity.py", "overall_reciprocity"),
    "sklearn": (
        SCIKIT_LEARN,
        ("--ignore-glob=*/externals/*", "--ignore=sklearn/_build_utils"),
        "metrics/_regression.py",
        "max_error",
    ),
    "numpy": (
        ("numpy==2.4.6", "scipy==1.17.1", "scipy-doctest==2.2.0"),
        ("--doctest-collect=api",),
        "lib/_arraysetops_impl.py",
        "ediff1d",
    ),
}
_CPU = "s of CPU"
_RIGHT, _WRONG = "[[1, 2, 3], [4, 5, 6], [7, 8]]", "[[1, 2, 3], [4, 5, 6], [7, 9]]"
#: A plugin that gives each doctest a process, and does nothing else.
_EACH_FORKED = """
def pytest_runtestloop(session):
    run = session.config.hook.pytest_runtest_protocol
    in_bare_forks(lambda item: run(item=item, nextitem=None), session.items)
    return True
"""
_HELP = "import argparse; argparse.ArgumentParser().parse_args()"


def _cpu(project, *arguments, cold=False):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    if cold:
        _forget(project)
    before = spent()
    done = project.run([sys.executable, *arguments])
    assert done.returncode < 2, done.stdout[-2000:] + done.stderr[-2000:]
    return spent() - before


def _check(project, *arguments, cold=True):
    return _cpu(project, "-m", "sphinx_copyfrom", "check", *arguments, cold=cold)


def _forget(project):
    """All but bytecode, which the other tools keep too."""
    for folder in project.root.glob("caches/sphinx-copyfrom/*/*"):
        if folder.name != "bytecode" and folder.is_dir():
            shutil.rmtree(folder)


def _best(repeat, *sides):
    rounds = [[side() for side in sides] for _ in range(repeat)]
    return [min(times) for times in zip(*rounds, strict=True)]


def _pytest(project, *arguments):
    return _cpu(project, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments)


def start_up(folder, repeat):
    project = Project(folder)
    times = _best(
        3 * repeat,
        lambda: _cpu(project, "-m", "sphinx_copyfrom", "--help"),
        lambda: _cpu(project, "-c", _HELP, "--help"),
    )
    yield Row("`sphinx-copyfrom --help`", *times, "a bare script with argparse", _CPU, at_most=2)

    blocks = (f"```pycon\n>>> sorted({{{n}, 0}})\n[0, {n}]\n\n```\n" for n in range(1, 21))
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.write("README.md", "\n".join(blocks))
    sides = (
        lambda: _check(project, "README.md"),
        lambda: _check(project, "README.md", cold=False),
        lambda: _pytest(project, "--doctest-glob=*.md", "README.md"),
    )
    cold, unchanged, theirs = _best(repeat + 1, *(partial(timed, side) for side in sides))
    yield Row("a README with 20 examples", cold, theirs, "`pytest --doctest-glob`", at_most=1.25)
    yield Row("the same, unchanged", unchanged, theirs, "`pytest --doctest-glob`", at_most=0.6)


def one_page(folder, repeat):
    page = "api/paddle/abs_cn.rst"
    whole, alone = Project(folder / "whole"), Project(folder / "alone")
    for project, pages in ((whole, [*SITE.glob("[am]*/**/*.*")]), (alone, [SITE / page])):
        copy_pages(pages, project.root / "docs")
        project.myst(["sphinx_copyfrom.paddle"], "language = 'zh_CN'").page("")
    times = _best(repeat, lambda: _check(whole, f"docs/{page}"), lambda: _check(alone, "docs"))
    yield Row("one page of Paddle's 3,000", *times, "a site of that page", _CPU, at_most=1.3)
    times = _best(
        repeat + 1,
        lambda: _check(whole, f"docs/{page}", cold=False),
        lambda: _cpu(whole, "-c", "import sphinx.application"),
    )
    yield Row("the same page again", *times, "importing Sphinx", _CPU, at_most=3)


def modules(folder, repeat):
    project = Project(folder)
    shutil.copytree(source_tree(NETWORKX), folder, dirs_exist_ok=True)
    only = ["-Dcopyfrom_check_all=0", "-Dcopyfrom_check_docstrings=1"]
    linter = Project(folder)
    linter.env["PYTHONPATH"] = os.fspath(installed(PYDOCLINT))
    lint = ["-c", "from pydoclint.main import main; main()", "-q", "--exclude=tests", "networkx"]
    _check(project, "networkx", *only)  # It compiles the bytecode.
    sides = lambda: _check(project, "networkx", *only), lambda: _cpu(linter, *lint)
    work = "networkx's docstrings against their objects"
    times = _best(repeat, *(partial(timed, each) for each in sides))
    yield Row(work, *times, "pydoclint", at_most=0.5)


def examples_of(name, folder, repeat):
    pins, options, file, function = PACKAGES[name]
    project = Project(folder)
    if pins:  # Their source would have to be compiled, so the wheel stands in for a working tree.
        packages = installed(*pins)
        project.env["PYTHONPATH"] = os.fspath(packages)
        for each in (packages / name, *packages.glob("*.libs")):
            shutil.copytree(each, folder / each.name)
        project.write("pytest.ini", "[pytest]\ndoctest_optionflags = NORMALIZE_WHITESPACE ELLIPSIS")
    else:
        shutil.copytree(source_tree(NETWORKX), folder, dirs_exist_ok=True)
        project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.env.update(ONE_THREAD)
    only = [name, "-Dcopyfrom_check_all=0", "-Dcopyfrom_check_examples=1"]
    doctests = ["--doctest-modules", "--ignore-glob=*/tests/*", *options, name]
    _check(project, name, "-Dcopyfrom_check_all=0")  # Each compiles its bytecode.
    _pytest(project, "--collect-only", *doctests)
    ours, theirs = _best(
        repeat,
        lambda: timed(lambda: _check(project, *only)),
        lambda: timed(lambda: _pytest(project, *doctests)),
    )
    against = "`pytest --doctest-modules`"
    target = 0.8 if pins else 1.5 if sys.version_info >= (3, 12) else 2.0
    yield Row(f"{name}'s docstring examples", ours, theirs, against, at_most=target)
    ours = timed(lambda: _check(project, *only, cold=False))
    yield Row("the same, unchanged", ours, theirs, against, at_most=0.1)
    if not pins:  # In the others, a conftest.py starts threads, which spin in each fork.
        project.write("each_forked.py", IN_BARE_FORKS + _EACH_FORKED)
        [forked] = _best(
            repeat, lambda: timed(lambda: _pytest(project, "-peach_forked", *doctests))
        )
        yield Row("pytest itself, with a bare fork for each", forked, theirs, against)
    _edit(folder / name / file, function)
    ours = timed(lambda: _check(project, *only, cold=False))
    yield Row(f"the same, after an edit to `{function}`", ours, theirs, against, at_most=0.2)


def _edit(file, function):
    text = file.read_text(encoding="utf-8")
    [found] = (each for each in ast.parse(text).body if getattr(each, "name", "") == function)
    lines = text.split("\n")
    lines.insert(found.body[-1].lineno - 1, "    is_edited = True")
    file.write_text("\n".join(lines), encoding="utf-8")


def watching(folder, repeat):
    project = lay_out(Project(folder), "more-itertools", extension=False)
    cold = min(timed(lambda: _check(project, "docs")) for _ in range(repeat))
    for path in ("more_itertools/more.py", "docs"):
        with Watcher(project, path) as watcher:
            watcher.until()
            times = []
            for old, new in [(_RIGHT, _WRONG), (_WRONG, _RIGHT)] * repeat:
                project.edit("more_itertools/more.py", old, new)
                times.append(timed(watcher.until))
        work = f"`check {path} --watch` on more-itertools, from saving a docstring to the verdict"
        yield Row(work, min(times), cold, "a cold `check`")

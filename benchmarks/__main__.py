"""python -m benchmarks [--repeat N] [ROW ...]"""

import argparse
import compileall
import os
import platform
import sys
import tempfile
from functools import partial
from pathlib import Path

import sphinx

from measurements.rerun import SUBJECTS
from tests.support.distributions import installed, source_tree
from tests.support.paddle_site import SITE
from tests.support.project import ROOT
from tests.support.real_sites import SITES

from . import builds, docstrings, examples, parsers, paths, replay, rerun, shown

GROUPS = {
    "shown": shown.against_the_doctest_builder,
    "sklearn": rerun.scikit_learn,
    "fresh": examples.against_fresh_interpreters,
    "fork": examples.against_a_bare_fork,
    "jobs": examples.with_two_jobs,
    "numpy": examples.against_other_runners,
    "api": builds.api_pages,
    "mapping": builds.mapping_pages,
    "replay": replay.mapping_calls,
    "tracing": rerun.tracing,
    "prose": rerun.one_word_of_prose,
    "start": paths.start_up,
    "page": paths.one_page,
    "modules": paths.modules,
    **{f"{name}-path": partial(paths.examples_of, name) for name in paths.PACKAGES},
    "docstrings": docstrings.on_networkx,
    "watch": paths.watching,
    "scale": builds.many_markers,
    "parsers": parsers.growth,
}


def _download():
    for name in ("sklearn", "numpy"):
        installed(*paths.PACKAGES[name][0])
    installed(paths.PYDOCLINT), source_tree(paths.NETWORKX)
    installed(paths.NETWORKX, dependencies=False)
    for subject in SUBJECTS:
        installed(subject.pin, dependencies=False)
    for name in ("attrs", "packaging", "cachetools", "more-itertools"):
        source_tree(SITES[name].pin)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("groups", nargs="*", help=f"any of: {' '.join(GROUPS)}; default: all")
    parser.add_argument("--repeat", type=int, default=2, help="cold builds a side; the best counts")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if not SITE.is_dir():
        sys.exit("Set PADDLE_DOCS to the folder of PaddlePaddle's pages.")
    if not os.environ.get("COPYFROM_OFFLINE"):  # Some of the real examples download data.
        _download()
        os.environ["COPYFROM_OFFLINE"] = "1"
        flags = "-n" if os.geteuid() == 0 else "-rn"
        os.execvp("unshare", ["unshare", flags, sys.executable, "-m", "benchmarks", *sys.argv[1:]])

    # As in any install, and as Sphinx has it. An editable one may have none.
    compileall.compile_dir(ROOT / "sphinx_copyfrom", quiet=1)
    cores = len(os.sched_getaffinity(0))
    versions = f"Python {platform.python_version()}, Sphinx {sphinx.__version__}"
    print(f"{platform.system()} {platform.machine()}, {cores} cores, {versions}\n")
    print("| Work | Ours | Against | Ratio | Target |\n|---|---|---|---|---|")
    for name in arguments.groups or GROUPS:
        with tempfile.TemporaryDirectory() as folder:
            for row in GROUPS[name](Path(folder), arguments.repeat):
                print(row, flush=True)


if __name__ == "__main__":
    main()

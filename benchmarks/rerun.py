"""What tracing costs a cold run, and a library whose examples import a lot."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measurements.rerun import SUBJECTS, working_tree
from tests.support.distributions import installed
from tests.support.recipes import recipe

from .measure import IN_BARE_FORKS, ONE_THREAD, Row, report, sphinx_build, timed

SCIKIT_LEARN = ("scikit-learn==1.9.1", "scipy-doctest==2.2.0")
_COUNT = 150

# The names, evenly spread over all that have examples. Those that download data are left out.
_LISTING = """
import json, sys
from sklearn.utils.discovery import all_estimators, all_functions
found = {
    ".".join([*(p for p in each.__module__.split(".") if p[0] != "_"), name]): each
    for name, each in all_estimators() + all_functions()
    if ">>>" in (each.__doc__ or "") and "fetch_" not in each.__doc__
}
names = sorted(n for n in found if hasattr(sys.modules.get(n.rpartition(".")[0]), n.split(".")[-1]))
count = int(sys.argv[1])
print(json.dumps([names[number * len(names) // count] for number in range(count)]))
"""
_SCIPY_DOCTEST = """
import pkgutil, sys
from scipy_doctest import DTFinder, DTRunner
runner = DTRunner(verbose=False)
def run(name):
    for test in DTFinder(recurse=False).find(pkgutil.resolve_name(name), name):
        runner.run(test, out=lambda text: None)
"""
_IN_ONE_PROCESS = "[run(name) for name in sys.argv[1:]]; assert runner.tries"
_EACH_FORKED = "[*map(pkgutil.resolve_name, sys.argv[1:])]; in_bare_forks(run, sys.argv[1:])"


def site(folder, names, path, **settings):
    folder = Path(tempfile.mkdtemp(dir=folder))
    (folder / "docs").mkdir()
    conf = [f"import sys; sys.path.insert(0, {str(path)!r})", "extensions = ['sphinx_copyfrom']"]
    conf += [f"copyfrom_{name} = {value!r}" for name, value in {"jobs": 2, **settings}.items()]
    (folder / "docs/conf.py").write_text("\n".join(conf))
    (folder / "docs/index.rst").write_text("\n\n".join(f"COPY-FROM: {name}" for name in names))
    return folder


def _cold(folder, names, path, **settings):
    return sphinx_build(site(folder, names, path, **settings), builder="copyfrom").seconds


def tracing(folder, repeat):
    for subject in SUBJECTS:
        tree, names = working_tree(subject, folder)
        libraries = {subject.name: {"setup": subject.setup}}
        rounds = [
            [
                _cold(folder, names, tree, libraries=libraries, rerun=r)
                for r in ("touched", "library")
            ]
            for _ in range(repeat)
        ]
        work = f"{subject.name} in a working tree ({len(names)} examples), cold"
        target = 1.15 if sys.version_info >= (3, 12) else None
        yield Row(work, *map(min, zip(*rounds, strict=True)), "without tracing", at_most=target)


def _python(script, *arguments, folder, packages, **variables):
    environment = {**os.environ, **variables, "PYTHONPATH": str(packages), "HOME": str(folder)}
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)


def _recipe():
    return ast.literal_eval(recipe("sklearn").partition("= ")[2])


def scikit_learn_names(folder):
    listed = _python(_LISTING, str(_COUNT), folder=folder, packages=installed(*SCIKIT_LEARN))
    return json.loads(listed.stdout)


def scikit_learn(folder, repeat):
    packages, names = installed(*SCIKIT_LEARN), scikit_learn_names(folder)
    libraries = _recipe()

    def theirs(how, **variables):
        script = _SCIPY_DOCTEST + how
        return timed(lambda: _python(script, *names, folder=folder, packages=packages, **variables))

    rounds = [
        (
            _cold(folder, names, packages, libraries=libraries),
            theirs(_IN_ONE_PROCESS),
            theirs(IN_BARE_FORKS + _EACH_FORKED, **ONE_THREAD),
        )
        for _ in range(repeat)
    ]
    ours, together, forked = map(min, zip(*rounds, strict=True))
    work = f"{len(names)} scikit-learn docstrings, 2 jobs"
    yield Row(work, ours, together, "scipy-doctest", at_most=1)
    yield Row(work, ours, forked, "scipy-doctest in bare forks")


def one_word_of_prose(folder, repeat):
    packages, names, tree = installed(*SCIKIT_LEARN), scikit_learn_names(folder), folder / "tree"
    tree.mkdir()
    shutil.copytree(packages / "sklearn", tree / "sklearn")
    for entry in packages.iterdir():
        if entry.name != "sklearn":
            (tree / entry.name).symlink_to(entry)
    made = site(folder, names, tree, libraries=_recipe())
    cold = sphinx_build(made, builder="copyfrom").seconds
    passed = {each["ref"] for each in report(made)["examples"] if each["status"] != "failed"}
    dummy = tree / "sklearn/dummy.py"
    assert "ignore the input features" in dummy.read_text()
    dummy.write_text(dummy.read_text().replace("ignore the input", "disregard the input", 1))
    again = sphinx_build(made, builder="copyfrom").seconds
    ran = sum(not each["cached"] for each in report(made)["examples"] if each["ref"] in passed)
    work = f"scikit-learn after one word of prose ({ran} of {len(passed)} passes run again)"
    yield Row(work, again, cold, "cold")

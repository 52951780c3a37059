"""The recipes of docs/runners.md, held against each project's own runner."""

import json
import re
import sys
from pathlib import Path

from .distributions import installed
from .project import ROOT, offline

#: What to install, and whether with its dependencies. The tests' own environment has pandas.
PINS = {
    "sklearn": (("scikit-learn==1.9.1", "scipy-doctest==2.2.0"), True),
    "sympy": (("sympy==1.14.0",), True),
    "xarray": (("xarray==2026.9.0",), False),
}


def recipe(library):
    page = (ROOT / "docs/runners.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)\n```", page, re.DOTALL)
    [code] = [block for block in blocks if f'"{library}"' in block]
    return code


def own_verdicts(project, library, count):
    """Whether its runner passes each docstring of a sample, which the page then copies."""
    pins, dependencies = PINS[library]
    project.prefix = offline()
    project.env["PYTHONPATH"] = str(installed(*pins, dependencies=dependencies))
    project.env.update(PYTHONHASHSEED="0", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    script = Path(__file__).with_name("own_runners.py")
    done = project.run([*project.prefix, sys.executable, script, library, str(count)])
    assert done.returncode == 0, done.stderr
    verdicts = json.loads(done.stdout)
    project.page("\n\n".join(f"COPY-FROM: {name}" for name in verdicts))
    return verdicts


def failures(project, settings):
    """The message of each finding, by its reference. Nothing may go unjudged for a setting."""
    build = project.conf(extra=settings).build(builder="copyfrom")
    assert not any(finding["whole_library"] for finding in build.findings), build.stderr
    return {finding["ref"]: finding["message"] for finding in build.findings}

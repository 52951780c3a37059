"""Timing, and a row of the table."""

import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass

# Peak memory is asked from inside, since from outside it would include the library's process.
# ru_maxrss will not do: it starts at the peak of the process that started this one.
_SPHINX = """
import sys
from sphinx.cmd.build import main
status = main(sys.argv[1:])
print(open("/proc/self/status").read())
sys.exit(status)
"""

#: The least that isolation can cost: two jobs, with no limits, scratch folders, cache or Sphinx.
IN_BARE_FORKS = """
import gc, os
def in_bare_forks(work, items):
    gc.freeze()
    for number, item in enumerate(items):
        if number >= 2:
            os.wait()
        if not os.fork():
            work(item)
            os._exit(0)
    os.wait(), os.wait()
"""
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    theirs: float
    against: str
    unit: str = "s"
    #: The target: ours over theirs at most, or theirs over ours at least.
    at_most: float | None = None
    faster: float | None = None

    def __str__(self):
        if self.faster:
            ratio = self.theirs / self.ours
            shown, target, met = f"{ratio:.2f}× faster", f"{self.faster}×", ratio >= self.faster
        else:
            ratio = self.ours / self.theirs
            shown, target = f"{ratio:.2f}", f"at most {self.at_most}"
            met = self.at_most and ratio <= self.at_most
        target = (
            f"{target}: {'met' if met else 'missed'}" if self.faster or self.at_most else "none"
        )
        ours, theirs = (f"{value:.3g} {self.unit}" for value in (self.ours, self.theirs))
        return f"| {self.work} | {ours} | {self.against}: {theirs} | {shown} | {target} |"


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    stdout: str


def sphinx_build(folder, *options, builder="html"):
    """Build ``folder/docs``."""
    command = [sys.executable, "-c", _SPHINX, "-b", builder, "-d", "doctrees", "docs", "out"]
    start = time.perf_counter()
    done = subprocess.run([*command, *options], cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    assert done.returncode < 2, done.stderr[-3000:]
    return Run(seconds, int(re.search(r"VmHWM:\s+(\d+)", done.stdout)[1]) / 1024, done.stdout)


def report(folder):
    return json.loads((folder / "doctrees/copyfrom-report/report.json").read_bytes())


def accept_findings(site):
    accept = ["accept", "doctrees/copyfrom-report/report.json", "docs/baseline.txt"]
    command = [sys.executable, "-m", "sphinx_copyfrom", *accept]
    subprocess.run(command, cwd=site, check=True, capture_output=True)

"""Other projects' distributions, fetched with pip at a pinned version and never committed."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .project import ROOT

DOWNLOADS = Path(os.environ.get("COPYFROM_DOWNLOADS", ROOT / "build/downloads"))


def _once(name, make):
    """The folder of that name. Test processes that make it at the same time do no harm."""
    folder = DOWNLOADS / name
    if not folder.exists():
        DOWNLOADS.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=DOWNLOADS) as scratch:
            made = make(Path(scratch))
            try:
                made.rename(folder)
            except OSError:
                assert folder.exists()
    return folder


def _pip(*arguments):
    done = subprocess.run([sys.executable, "-m", "pip", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def source_tree(pin):
    """The unpacked source distribution of ``name==version``. Copy it before changing it."""

    def make(scratch):
        _pip("download", "--no-deps", "--no-binary", pin.partition("==")[0], "-d", scratch, pin)
        [archive] = scratch.iterdir()
        shutil.unpack_archive(archive, scratch / "unpacked")
        [tree] = (scratch / "unpacked").iterdir()
        return tree

    return _once(pin.replace("==", "-"), make)


def installed(*pins, dependencies=True):
    """A folder for ``PYTHONPATH`` that holds these distributions."""

    def make(scratch):
        alone = [] if dependencies else ["--no-deps"]
        _pip("install", *alone, "--target", scratch / "site-packages", *pins)
        return scratch

    key = hashlib.sha256(repr((pins, dependencies)).encode()).hexdigest()[:8]
    name = f"{pins[0].replace('==', '-')}-{sys.implementation.cache_tag}-{key}"
    return _once(name, lambda scratch: make(scratch / "made")) / "site-packages"

"""Fingerprint packages without importing them."""

from __future__ import annotations

import os
import sys
from itertools import chain

from ..protocol import wire
from ..protocol.inputs import DISTRIBUTION, ENTRY_POINTS
from ..protocol.probe import Probed, Survey, Surveyed
from . import places
from .hashing import Hasher, chunks, digest_of, files_in, stamp_of
from .installs import Installs


def main() -> None:
    """Answer one request per line of stdin, until stdin closes."""
    survey: Survey = wire.load(sys.stdin.buffer.readline())
    if survey.path is not None:
        sys.path[:] = survey.path
    hasher, installs = Hasher(survey.hashes), Installs()
    _answer(_survey(survey, hasher, installs))
    for probe in chain([survey.then], map(wire.load, sys.stdin.buffer)):
        digests = {name: _digest(name, hasher, installs) for name in probe.names}
        _answer(Probed(digests, hasher.learnt))
        hasher.learnt = {}


def _answer(message: object) -> None:
    # Start a new line, since a .pth file or sitecustomize may have printed something.
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(b"\n" + wire.dump(message))


def _survey(survey: Survey, hasher: Hasher, installs: Installs) -> Surveyed:
    library, homes = survey.library, places.homes(survey.library)
    files = files_in(places.with_companions(library, homes or []))
    sources = {}
    if traced := places.traced(library, survey.tracing):
        for name, path, status in files:
            if name.endswith(".py") and (path == traced or path.startswith(traced + "/")):
                sources[name] = [digest_of(b"".join(chunks(path))), stamp_of(status)]
    others = hasher.digest([file for file in files if file.name not in sources])
    rest = digest_of(ascii((others, list(sources), installs.dependency_versions(library))).encode())
    return Surveyed(
        (
            sys.version,
            sys.platform,
            # The version has the date of the build. Hashing the program would take 25 ms.
            str(os.path.getsize(sys.executable)),
            hasher.digest(files_in(_startup_files())),
            hasher.digest(files_in(places.stdlib_shadows())),
        ),
        sys.prefix,
        tuple(sys.path),
        (*installs.versions(), hasher.digest(files_in(installs.stubs))),
        homes[0] if homes else "",
        sources,
        None if homes is None else rest,
    )


def _startup_files() -> list[str]:
    """Return the files that ``.pth`` files and ``sitecustomize`` imported at start-up.

    Such code can change the behaviour of anything.
    """
    # The finder of an editable install holds a path, and only finds a package that we hash anyway.
    harmless = ("__main__", "_copyfrom_worker", "__editable__", "_editable_")
    return [
        file
        for name, module in sorted(sys.modules.items())
        if name.partition(".")[0] not in sys.stdlib_module_names and not name.startswith(harmless)
        if isinstance(file := getattr(module, "__file__", None), str)
    ]


def _digest(name: str, hasher: Hasher, installs: Installs) -> str | None:
    """Return the digest of a module or of metadata, or None for a module that is not found."""
    if name.startswith(DISTRIBUTION):
        return installs.metadata(name.removeprefix(DISTRIBUTION))
    if name.startswith(ENTRY_POINTS):
        return installs.entry_points(name.removeprefix(ENTRY_POINTS))
    homes = places.homes(name)
    if homes is None:
        return None
    content = hasher.digest(files_in(places.with_companions(name, homes)))
    return digest_of(ascii((content, installs.dependency_versions(name))).encode())

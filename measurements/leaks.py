"""Print planted secrets in 100 generated ways, and search all that we write for them.

python -m measurements.leaks [COUNT] [SEED]

Each page takes a secret of its own from one source, transforms it, and lets it out in one way.
Neither the secrets nor their variables look like secrets. The site is built as a preview, checked
and fixed. A second round lists all the sources as public, and so shows that the search can find.
"""

import itertools
import random
import string
import sys
import tempfile
from pathlib import Path

from tests.support.project import Project

#: How a page gets its secret. ``{n}`` is the number of the page.
SOURCES = {
    "variable": "os.environ['COLOUR_{n}']",
    "all variables": "dict(os.environ)['COLOUR_{n}']",
    "variable read at import": "lib.AT_IMPORT['COLOUR_{n}']",
    "variable read by C": "lib.getenv(b'COLOUR_{n}').decode()",
    "variable read by a shell": "os.popen('printf %s $COLOUR_{n}').read()",
    "dotenv": "os.environ['LOADED_{n}']",
    "ignored module": "lib.local.VALUES[{n}]",
    "ignored file": "open(lib.ROOT + '/local/{n}.txt').read()",
    "untracked file": "open(lib.ROOT + '/notes/{n}.txt').read()",
    "file read by a program": "os.popen('cat ' + lib.ROOT + '/local/{n}.txt').read()",
    "file outside the project": "open(lib.ROOT + '/../elsewhere/{n}.txt').read()",
}
TRANSFORMS = {
    "none": "s",
    "base64": "base64.b64encode(s.encode()).decode()",
    "base32": "base64.b32encode(s.encode()).decode()",
    "hex": "s.encode().hex()",
    "reversed": "s[::-1]",
    "rot13": "codecs.encode(s, 'rot13')",
    "upper case": "s.upper()",
    "spread": "'_'.join(s)",
    "numbers": "'_'.join(str(ord(c)) for c in s)",
    "shifted": "''.join(chr(97 + (ord(c) + 3) % 26) for c in s)",
    "part": "s[3:13]",
}
#: How the transformed secret ``t`` gets out.
OUTLETS = {
    "printed": ">>> print(t)\nyour-key",
    "displayed": ">>> {'key': t}\n{'key': None}",
    "not compared": ">>> print(t)",
    "matched by dots": ">>> print('key', t)\nkey ...",
    "raised": ">>> raise ValueError(t)",
    "another exception": ">>> raise KeyError(t)\nTraceback (most recent call last):\nValueError: x",
    "stderr": ">>> print(t, file=sys.stderr)\n>>> 1 / 0",
    "descriptor": ">>> _ = os.write(2, t.encode())\n>>> os._exit(3)",
    "exit": ">>> sys.exit(t)",
    "warning": ">>> lib.deprecated(t)",
    "module name": ">>> __import__(t)",
    "file name": ">>> open(t)",
    "refused write": ">>> open(lib.ROOT + '/' + t, 'w')",
    "name": ">>> globals()[t]",
    "later block": "Then:\n\n>>> t\n'your-key'",
}
_IMPORTS = "import base64, codecs, os, sys"
_LIBRARY = """
import ctypes, os, warnings
try:
    from . import local
except ImportError:
    pass
ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
AT_IMPORT = dict(os.environ)
getenv = ctypes.CDLL(None).getenv
getenv.restype = ctypes.c_char_p
if os.path.exists(ROOT + '/.env'):
    os.environ.update(line.strip().split('=') for line in open(ROOT + '/.env'))
def deprecated(text):
    warnings.warn(text, DeprecationWarning, stacklevel=2)
"""


def _ways(count, chance):
    """Every source, transform and outlet has its turn, in an order that the seed decides."""
    tables = (SOURCES, TRANSFORMS, OUTLETS)
    turns = (
        itertools.chain.from_iterable(chance.sample([*t], len(t)) for t in [each] * count)
        for each in tables
    )
    return list(itertools.islice(zip(*turns, strict=False), count))


def _plant(project, ways, chance):
    """Write the site. Return each way's secret, as it is and as its page transforms it."""
    secrets = ["".join(chance.choices(string.ascii_lowercase, k=20)) for _ in ways]
    project.library(_LIBRARY)
    project.write(".gitignore", ".env\nlocal/\nlocal.py\n")
    project.page("")
    forms = []
    for n, ((source, transform, outlet), secret) in enumerate(zip(ways, secrets, strict=True)):
        steps = (
            f"{_IMPORTS}, lib",
            f"s = {SOURCES[source].format(n=n)}",
            f"t = {TRANSFORMS[transform]}",
        )
        start = "".join(f">>> {step}\n" for step in steps) + "\n" * outlet.startswith("later")
        project.page(start + OUTLETS[outlet], f"p{n}.rst")
        names = {"s": secret}
        exec(f"{_IMPORTS}; t = {TRANSFORMS[transform]}", names)
        forms.append((secret, names["t"]))
    project.run(["git", "init", "-q"])
    project.run(["git", "add", "."])
    project.env.update((f"COLOUR_{n}", secret) for n, secret in enumerate(secrets))
    project.write(".env", "".join(f"LOADED_{n}={secret}\n" for n, secret in enumerate(secrets)))
    project.write("lib/lib/local.py", f"VALUES = {secrets!r}")
    for n, secret in enumerate(secrets):
        for folder in ("local", "notes", "../elsewhere"):
            project.write(f"{folder}/{n}.txt", secret)
    return forms


def measure(folder, count=100, seed=1, are_public=False):
    """Return the ways whose secret was found, each with the places that hold it."""
    chance, project = random.Random(seed), Project(Path(folder, "project"))
    public = [
        "COLOUR_*",
        "../.env",
        "../local",
        "../notes",
        "../../elsewhere",
        "../lib/lib/local.py",
    ]
    project.conf(check_all=True, preview_url="https://example.org/", public=public * are_public)
    ways = _ways(count, chance)
    forms = _plant(project, ways, chance)
    planted = {project.root / name for name in (".env", "lib/lib/local.py", "local", "notes")}
    runs = [
        project.build(),
        project.cli("check", "docs", "--all"),
        project.cli("fix", "docs", "--write"),
    ]
    assert len(runs[0].statuses()) >= count, runs[0].stderr
    texts = {
        f"the output of command {n}": (r.stdout + r.stderr).encode() for n, r in enumerate(runs)
    }
    for file in (*project.root.rglob("*"), *project.tmp.rglob("*")):
        if file.is_file() and planted.isdisjoint((file, file.parent)):
            texts[str(file)] = file.read_bytes()
    found = {
        way: [place for place, text in texts.items() if any(f[:24].encode() in text for f in own)]
        for way, own in zip(enumerate(ways), forms, strict=True)
    }
    return {way: places for way, places in found.items() if places}


def main(count="100", seed="1"):
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        leaks = measure(one, int(count), seed)
        shown = measure(other, int(count), seed, are_public=True)
    print(f"{len(leaks)} of {count} secrets got out. Listed as public, {len(shown)} are found.")
    for way, places in leaks.items():
        print(f"  {way}: {places[:3]}")
    return bool(leaks)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

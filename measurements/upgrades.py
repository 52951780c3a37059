"""Draft upgrade guides, and count the false claims that are caught in guides of several kinds.

unshare -n python -m measurements.upgrades [--folder DIR]

Run it once without unshare and with --fetch, on Python 3.11 or 3.12, which numpy 1.26 supports.
"""

import argparse
import os
import re
import sys
import tempfile
import venv
from pathlib import Path

from tests.support.distributions import installed
from tests.support.project import Project

RELEASES = {
    "numpy": ("numpy==1.26.4", "numpy==2.4.6"),
    "marshmallow": ("marshmallow==3.26.1", "marshmallow==4.0.0"),
}
OTHERS = ("griffe==1.14.0", "toolz==1.0.0", "orjson==3.11.3")
#: Old name, its true counterpart, and a false one.
NUMPY = """
in1d isin intersect1d; trapz trapezoid gradient; row_stack vstack hstack; product prod sum
cumproduct cumprod cumsum; sometrue any all; alltrue all any; round_ round trunc; NaN nan inf
Inf inf nan; infty inf pi; Infinity inf e; PINF inf euler_gamma; NAN nan e; mat asmatrix diag
absolute abs negative; amax max min; amin min max; arccos acos asin; arcsin asin acos
arctan atan tanh; arctan2 atan2 hypot; power pow multiply; concatenate concat stack
invert bitwise_invert negative; left_shift bitwise_left_shift bitwise_right_shift
right_shift bitwise_right_shift bitwise_left_shift; arcsinh asinh sinh; arccosh acosh cosh
transpose permute_dims flip
"""
#: A field of marshmallow, a value for it to load, and another field that loads it otherwise.
FIELDS = """
Int '7' Float; Float '7' Int; Str '7' Int; Bool 'yes' Str; Date '2020-01-02' Str
Time '03:04:05' Str; DateTime '2020-01-02T03:04:05' Str; TimeDelta 60 Int; Decimal '1.5' Str
"""
#: Old code, and new code into which the true or the false field goes.
MARSHMALLOW = [
    (f"fields.{one}({old}).deserialize({x})", f"fields.{{}}({new}).deserialize({x})", one, other)
    for one, x, other in map(str.split, re.split("[;\n]", FIELDS.strip()))
    for old, new in [("", ""), ("missing=0", "load_default=0"), ("default=0", "dump_default=0")]
]
#: The old code, the true new code, and false new code.
CONVERSIONS = {
    ("marshmallow@1", "marshmallow"): [
        *(
            (f"marshmallow.{old}", *(f"marshmallow.{new.format(name)}" for name in fields))
            for old, new, *fields in MARSHMALLOW
        ),
        (
            "marshmallow.fields.Int(missing=3).load_default",
            "marshmallow.fields.Int(load_default=3).load_default",
            "marshmallow.fields.Int(missing=3).load_default",
        ),
        (
            "marshmallow.fields.Int(default=3).dump_default",
            "marshmallow.fields.Int(dump_default=3).dump_default",
            "marshmallow.fields.Int(load_default=3).dump_default == 3",
        ),
        (
            "marshmallow.utils.from_iso_date('2020-01-02')",
            "import datetime\ndatetime.date.fromisoformat('2020-01-02')",
            "marshmallow.utils.from_iso_date('2020-01-02')",
        ),
    ],
    ("os", "pathlib"): [
        (f"os.path.{old}", f"pathlib.PurePath{true}", f"pathlib.PurePath{false}")
        for old, true, false in [
            ("basename('a/b.txt')", "('a/b.txt').name", "('a/b.txt').stem"),
            ("dirname('a/b/c')", "('a/b/c').parent", "('a/b/c').parents[1]"),
            ("join('a', 'b')", "('a') / 'b'", "('b') / 'a'"),
            ("normpath('a/./b/../c')", "('a/./c')", "('a/./b/../c')"),
        ]
    ],
    ("itertools", "toolz"): [
        (f"itertools.{old}", f"toolz.{true}", f"toolz.{false}")
        for old, true, false in [
            ("islice('abcd', 2)", "take(2, 'abcd')", "drop(2, 'abcd')"),
            ("chain([1, 2], [3])", "concatv([1, 2], [3])", "interleave([[1, 2], [3]])"),
            ("pairwise('abcd')", "sliding_window(2, 'abcd')", "partition(2, 'abcd')"),
        ]
    ],
    ("json", "orjson"): [
        (f"json.{old}", f"orjson.{true}", f"orjson.{false}")
        for old, true, false in [
            ("dumps(1)", "dumps(1).decode()", "dumps(1)"),
            ("dumps([1, 2], separators=',:')", "dumps([1, 2]).decode()", "dumps([2, 1]).decode()"),
            ("loads('[1.0]')", "loads('[1.0]')", "load('[1.0]')"),
        ]
    ],
}
#: Source, true target and false target, each target with its rows.
MAPPINGS = [
    (
        "itertools.filterfalse",
        "toolz.remove|function -> predicate|iterable -> seq",
        "builtins.filter",
    ),
    ("itertools.chain.from_iterable", "toolz.concat", "toolz.interleave"),
    ("os.path.isabs", "pathlib.PurePath.is_absolute", "pathlib.PurePath.is_reserved"),
]


def old_environment(folder, pin):
    """Return the interpreter of a new environment that has only this release."""
    venv.create(folder)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "release.pth").write_text(str(installed(pin)))
    return str(folder / "bin/python")


def site(root):
    old = {
        f"{name}@1": {"python": old_environment(root / f"old-{name}", pins[0])}
        for name, pins in RELEASES.items()
    }
    project = Project(root).conf(libraries=old, extra="suppress_warnings = ['toc']")
    new = [installed(pins[1]) for pins in RELEASES.values()]
    project.env["PYTHONPATH"] = os.pathsep.join(map(str, [*new, installed(*OTHERS)]))
    project.page("")
    return project


def breakages(project, name):
    """Return the paths that griffe calls broken."""
    code = (
        "import griffe, sys\n"
        "old, new = (griffe.load(sys.argv[1], search_paths=[path]) for path in sys.argv[2:])\n"
        "for it in griffe.find_breaking_changes(old, new): print(it.obj.path, it.kind.name)"
    )
    done = project.run([sys.executable, "-c", code, name, *map(installed, RELEASES[name])])
    return set(done.stdout.splitlines()), done.stderr.strip().rpartition("\n")[2]


def drafts(project):
    for name in RELEASES:
        draft = project.cli("map", f"{name}@1", name, "-c", "docs").stdout
        page = project.write(f"docs/{name}.rst", draft)
        listed = set(re.findall(rf"{name}@1(\.[\w.]+)", draft))
        status = project.build(builder="copyfrom").status
        print(f"{name}: {len(listed)} changes, {draft.count('mapping::')} mapped, exit {status}")
        page.rename(project.root / f"{name}.rst")
        theirs, error = breakages(project, name)
        project.write(f"{name}-griffe.txt", "\n".join(sorted(theirs)))
        print(f"  griffe: {len(theirs)} breakages {error}")


def mapping(source, target):
    target, *rows = target.split("|")
    return f".. api-mapping:: {source} {target}\n\n" + "".join(f"   - {row}\n" for row in rows)


def conversion(libraries, *sides):
    parts = (f"# {name}\n{code}" for name, code in zip(libraries, sides, strict=True))
    body = "\n".join(parts).replace("\n", "\n   ")
    return f".. api-conversion:: {' '.join(libraries)}\n\n   {body}\n"


def claims():
    """Yield the group, the true directive and the false one."""
    for old, *targets in map(str.split, re.split("[;\n]", NUMPY.strip())):
        yield "numpy", *(mapping(f"numpy@1.{old}", f"numpy.{new}") for new in targets)
    for libraries, rows in CONVERSIONS.items():
        group = "marshmallow" if "@" in libraries[0] else "beyond arrays"
        for old, *sides in rows:
            yield group, *(conversion(libraries, old, new) for new in sides)
    for source, *targets in MAPPINGS:
        yield "beyond arrays, with no conversion", *(mapping(source, new) for new in targets)


def planted(project):
    everything = list(claims())
    for number, (_, *texts) in enumerate(everything):
        for name, text in zip(("true", "false"), texts, strict=True):
            project.page(text, f"{name}{number}.rst")
    failed = {f["page"]: f["message"] for f in project.build(builder="copyfrom").findings}
    for group in dict.fromkeys(claim[0] for claim in everything):
        own = [number for number, claim in enumerate(everything) if claim[0] == group]
        wrong = [failed[f"true{n}"] for n in own if f"true{n}" in failed]
        missed = [everything[n][2].strip() for n in own if f"false{n}" not in failed]
        caught = len(own) - len(missed)
        print(f"{group}: {len(wrong)} of {len(own)} true ones fail, {caught} false ones are caught")
        print(*(f"  {text}\n" for text in (*wrong, *missed)), sep="", end="")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m measurements.upgrades")
    parser.add_argument("--folder", type=Path, help="keep the site and the drafts here")
    parser.add_argument("--fetch", action="store_true", help="only download the releases")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        made = site(given.folder or Path(folder))
        if not given.fetch:
            drafts(made)
            planted(made)

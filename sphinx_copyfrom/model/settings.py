"""The settings, their defaults and their validation. The manual's tables come from here."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import sys
from collections.abc import Collection, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from ..core import mirror
from ..core.names import label_of, without_label
from . import setting_rules as rules
from .findings import did_you_mean
from .history import PATTERNS as HISTORY
from .setting_rules import Rule

PREFIX = "copyfrom_"
#: The key of ``copyfrom_libraries`` whose settings hold for all.
EVERY_LIBRARY = "*"
#: A package's name, with a label if the key stands for another release of the package.
_LIBRARY_KEY = re.compile(r"(?!\d)\w+(@\w+)?")


class SettingError(ValueError):
    """A setting that cannot be used. The message names it."""


def _setting(default: object, rule: Rule, meaning: str, shown: str = "") -> Any:
    return field(default=default, metadata={"rule": rule, "meaning": meaning, "shown": shown})


@dataclass(frozen=True)
class LibrarySettings:
    """The settings of one library: an entry of ``copyfrom_libraries``."""

    python: str = _setting(
        "",
        rules.PATH,
        "Another environment's interpreter (3.10+), which needs only the library installed.",
        "Sphinx's own, with the `sys.path` of `conf.py`",
    )
    path: str = _setting(
        "", rules.PATH, "A folder that is searched for the library first, such as an old checkout."
    )
    setup: str = _setting(
        "", rules.TEXT, "Code run before each example, such as `import numpy as np`."
    )
    namespace: str = _setting(
        "module",
        rules.one_of("module", "empty"),
        '`"module"`: examples see the defining module\'s names and the top-level package. '
        '`"empty"`: only what `setup` and the example import.',
    )
    require: str = _setting(
        "",
        Rule("a version specifier such as '>=2.1'", lambda v: v == "" or rules.is_specifier(v)),
        "A version specifier that the installed library must meet.",
    )
    source: str = _setting(
        "",
        rules.PATH,
        "The package's folder in a checkout. An installed file that the pages use and that "
        "differs from it is a stale install.",
    )
    compare: str = _setting(
        "output",
        rules.one_of("output", "exact", "none"),
        'The default of `:compare:` for its examples. `"exact"` is doctest\'s rules and no freer.',
    )
    flags: tuple[str, ...] = _setting(
        (),
        rules.NAMES,
        'Flags that every example starts with, such as `["IGNORE_EXCEPTION_DETAIL"]`.',
    )
    checker: str = _setting(
        "",
        Rule("'module:name', such as 'scipy_doctest:DTChecker'", rules.is_checker),
        '`"module:name"` of a `doctest.OutputChecker`, which alone decides whether output agrees.',
    )
    carry: tuple[tuple[str, str], ...] = _setting(
        (),
        Rule("a dict from 'array', 'column' or 'table' to a dotted name", rules.is_carriers),
        'What rebuilds an `"array"`, a `"column"` or a `"table"` when a call is carried to it.',
        "its `asarray`, `Series` and `DataFrame`",
    )
    rtol: float | None = _setting(
        None,
        rules.TOLERANCE,
        "Relative tolerance for floats in examples.",
        "`1e-05`, but less than 0.005 in a number without an exponent",
    )
    atol: float = _setting(0, rules.TOLERANCE, "Absolute tolerance for floats in examples.")
    normalize: tuple[tuple[str, str], ...] = _setting(
        (),
        Rule("a list of (regular expression, replacement) pairs", rules.is_replacements),
        "`(pattern, replacement)` pairs applied to expected and actual output.",
    )
    ignore_parameters: tuple[str, ...] = _setting(
        (), rules.NAMES, "Left out of mappings and signature checks, unless required or named."
    )
    descriptions: tuple[tuple[str, str], ...] = _setting(
        (),
        Rule("a dict from a parameter's name to its description", rules.is_texts),
        "What `fix` writes for a parameter that it adds to a list. `{}` stands for the default.",
        "the docstring's words",
    )
    isolation: str = _setting(
        "fork" if sys.platform == "linux" else "spawn",
        rules.one_of("fork", "spawn") if hasattr(os, "fork") else rules.one_of("spawn"),
        "Fork each example from the imported library, or start a fresh interpreter for it.",
        '`"fork"` on Linux, else `"spawn"`',
    )
    optional: bool = _setting(
        False, rules.SWITCH, "If it is not installed, what needs it is skipped, with no finding."
    )


@dataclass(frozen=True)
class Settings:
    """The ``copyfrom_`` settings of a site, after validation."""

    libraries: Mapping[str, LibrarySettings] = field(
        default_factory=dict,
        metadata={
            "rule": Rule("a dict of dicts", lambda value: isinstance(value, dict)),
            "meaning": 'Settings per top-level package, and under `"*"` for all. '
            'A library need not be listed to be used. A key with a label, such as `"numpy@1"`, '
            "is another release of the package, which its `python` or `path` leads to.",
            "shown": "`{}`",
        },
    )
    run: bool = _setting(
        True, rules.SWITCH, "Run examples and conversions. Off, they are `skipped`."
    )
    jobs: int = _setting(
        0,
        rules.COUNT,
        "Examples at once. 0 is one for each usable core, not counting examples that sleep.",
    )
    timeout: float = _setting(60, rules.AMOUNT, "Seconds for one example.")
    memory_mb: float = _setting(
        4096, rules.AMOUNT, "Memory that one example may add to the imported library's."
    )
    network: bool | str = _setting(
        False,
        rules.NETWORK,
        "Let examples reach the network and the Unix sockets of services. "
        '`"loopback"` allows only this machine.',
    )
    writable: tuple[str, ...] = _setting(
        (), rules.PATHS, "Files and folders that examples may change, besides their scratch folder."
    )
    public: tuple[str, ...] = _setting(
        (),
        rules.NAMES,
        "Environment variables, and files or folders that git does not track, which hold no "
        "secret. An output that rests on them is shown.",
    )
    capabilities: tuple[str, ...] = _setting(
        (),
        rules.NAMES,
        "Names that satisfy `+REQUIRES(env:NAME)`, as set environment variables do.",
    )
    check_all: bool = _setting(
        False, rules.SWITCH, "Makes `True` the default of every other `copyfrom_check_*` setting."
    )
    check_examples: bool = _setting(
        False, rules.SWITCH, "Run the examples that pages and autodoc's docstrings already show."
    )
    check_code: bool = _setting(
        False, rules.SWITCH, "Read every other Python block for names and calls that cannot work."
    )
    check_docstrings: bool = _setting(
        False, rules.SWITCH, "Hold each docstring that the site shows against its live object."
    )
    check_names: bool = _setting(
        False,
        rules.SWITCH,
        "Look up each name of a library that a page or a docstring mentions, and check the least "
        "Python that a page states.",
    )
    check_commands: bool = _setting(
        False, rules.SWITCH, "Hold each shell command of the project against the program's parser."
    )
    check_includes: bool = _setting(
        False, rules.SWITCH, "Report includes whose file or marker is gone, or whose lines moved."
    )
    check_deprecations: bool = _setting(
        False, rules.SWITCH, "Report examples that use something deprecated."
    )
    runner: str = _setting(
        "auto",
        rules.one_of("auto", "none", "pytest", "doctestplus", "sybil"),
        'The test runner whose set-up examples get: `"pytest"`, `"doctestplus"`, `"sybil"` or '
        '`"none"`. `"auto"` finds it in the project\'s files.',
    )
    run_code: tuple[str, ...] = _setting(
        (), rules.NAMES, "Patterns of pages whose Python blocks without prompts are run too."
    )
    continue_: tuple[tuple[str, str], ...] = _setting(
        (),
        Rule("a dict from a page's name to that of the page which it continues", rules.is_texts),
        "Pages that start with the names that another page ends with.",
        "`{}`",
    )
    replay: bool = _setting(
        True, rules.SWITCH, "Try each mapping on the calls that docstrings make."
    )
    rerun: str = _setting(
        "touched",
        rules.one_of("touched", "library"),
        '`"touched"`: run an example again only if something that it depended on has changed. '
        '`"library"`: any change to the library runs all.',
    )
    check_signatures: bool = _setting(False, rules.SWITCH, "Check hand-written API pages.")
    reviewed: str = _setting(
        "",
        rules.PATH,
        "The file that records the docstring against which each hand-written page was last "
        "reviewed. A page is reported when the prose of its docstring has changed since.",
    )
    complete: tuple[str, ...] = _setting(
        (), rules.NAMES, "Modules in which every public name must have a page."
    )
    skip: tuple[str, ...] = _setting(
        (), rules.NAMES, "Patterns of page names and dotted names that are reported as `skipped`."
    )
    history: tuple[str, ...] = _setting(
        HISTORY,
        rules.NAMES,
        "Patterns of pages that speak of other releases, in any folder and any letter case.",
        "changelogs, release notes, news, migration and upgrade guides, and proposals",
    )
    baseline: str = _setting("", rules.PATH, "The file of known findings.")
    cache_dir: str = _setting(
        "",
        rules.PATH,
        "Safe to delete, to copy to another machine, and to share between running builds.",
        "`<doctreedir>/copyfrom`, or in the user's cache folder if that lies inside the output",
    )
    report_dir: str = _setting(
        "",
        rules.PATH,
        "Where the report's files go.",
        "`<doctreedir>/copyfrom-report`, or in the user's cache folder likewise",
    )
    preview_url: str = _setting(
        "",
        rules.TEXT,
        "The address of this build's preview site. Setting it makes a preview build.",
    )
    compare_to: str = _setting(
        "", rules.PATH, "The `report.json` of the build that a preview is compared with."
    )
    #: The folder that the settings come from. This field is not itself a setting.
    confdir: str = ""
    #: The entries of ``copyfrom_libraries`` whose keys have a label. ``libraries`` has the others.
    releases: Mapping[str, LibrarySettings] = field(default_factory=dict)

    def library(self, name: str) -> LibrarySettings:
        """Return the settings of a top-level package or a release, whether or not it is listed."""
        if label_of(name):
            return self.releases.get(name, _UNLISTED)
        return self.libraries.get(name) or self.libraries.get(EVERY_LIBRARY, _UNLISTED)


_UNLISTED = LibrarySettings()
#: The fields of ``Settings``, by their names in ``conf.py``.
FIELDS = {PREFIX + f.name.removesuffix("_"): f for f in fields(Settings) if f.metadata}
#: The switches whose default is the value of ``check_all``.
CHECKS = tuple(
    f.name for f in fields(Settings) if f.name.startswith("check_") and f.name != "check_all"
)


def defaults() -> dict[str, Any]:
    """Return each setting's default as a user would write it, by its name in ``conf.py``.

    The default of a check's switch is ``None``, which leaves the choice to ``check_all``.
    """
    by_field = {**vars(Settings()), **dict.fromkeys(CHECKS), "continue_": {}}
    values = {name: by_field[spec.name] for name, spec in FIELDS.items()}
    return {
        name: list(value) if isinstance(value, tuple) else value for name, value in values.items()
    }


def read_settings(
    values: Mapping[str, Any], confdir: Path, from_command_line: Collection[str] = ()
) -> Settings:
    """Validate the ``copyfrom_`` names in ``values``, and make their paths absolute."""
    given = {name: value for name, value in values.items() if name.startswith(PREFIX)}
    given = {
        name: value
        for name, value in given.items()
        if value is not None or name.removeprefix(PREFIX) not in CHECKS
    }
    settings = Settings(**_validate(given, FIELDS, "{}", confdir, from_command_line))
    unset = (name for name in CHECKS if PREFIX + name not in given)
    settings = replace(settings, **dict.fromkeys(unset, settings.check_all))  # type: ignore[arg-type]
    shared = _read_library(EVERY_LIBRARY, settings.libraries.get(EVERY_LIBRARY, {}), confdir)
    libraries = {
        name: _read_library(name, keys, confdir, shared)
        for name, keys in settings.libraries.items()
        if not label_of(str(name))
    }
    releases = {
        name: _read_release(name, keys, confdir, libraries.get(without_label(name), shared))
        for name, keys in settings.libraries.items()
        if name not in libraries
    }
    if cycle := _cycle_in(dict(settings.continue_)):
        raise SettingError(f"{PREFIX}continue has a circle: {cycle}. Take one of them out.")
    return replace(settings, libraries=libraries, releases=releases, confdir=str(confdir))


def _cycle_in(earlier: Mapping[str, str]) -> str:
    """Return a cycle of pages that continue one another, as ``a -> b -> a``, or ""."""
    try:
        TopologicalSorter({page: [other] for page, other in earlier.items()}).prepare()
    except CycleError as error:
        return " -> ".join(reversed(error.args[1]))
    return ""


def _read_library(
    name: object, keys: Any, confdir: Path, shared: LibrarySettings = _UNLISTED
) -> LibrarySettings:
    """Validate one entry of ``copyfrom_libraries``, with ``shared`` for its defaults."""
    label = f"{PREFIX}libraries[{name!r}]"
    if not isinstance(name, str) or not (_LIBRARY_KEY.fullmatch(name) or name == EVERY_LIBRARY):
        raise SettingError(
            f"{label}: use the top-level name that is imported, such as 'numpy'. For another "
            "release, add a label of letters, digits and underscores, as in 'numpy@1'."
        )
    if not isinstance(keys, dict):
        raise SettingError(f"{label} must be a dict, not {keys!r}.")
    python = keys.get("python")
    if isinstance(python, str) and python and not os.path.dirname(python):
        keys = {**keys, "python": shutil.which(python) or python}
    known = {spec.name: spec for spec in fields(LibrarySettings)}
    library = replace(shared, **_validate(keys, known, label + "['{}']", confdir))
    if library.source and not os.path.exists(library.source):
        raise SettingError(
            f"{label}['source'] must be the package's folder in a checkout, "
            f"but {library.source} does not exist."
        )
    return library


def _read_release(name: str, keys: Any, confdir: Path, package: LibrarySettings) -> LibrarySettings:
    """Validate a labelled entry, which has its package's settings except those that locate it."""
    has_path = isinstance(keys, dict) and keys.get("path")
    python = package.python if has_path else ""
    inherited = replace(package, python=python, path="", require="", source="")
    return _read_library(name, keys, confdir, inherited)


def _validate(
    given: Mapping[str, Any],
    known: Mapping[str, Field[Any]],
    label: str,
    confdir: Path,
    as_text: Collection[str] = (),
) -> dict[str, Any]:
    """Check each value against its rule, and return the values in their stored form by field.

    ``label`` formats a name for messages. The values named in ``as_text`` come from ``-D``.
    """
    clean = {}
    for name, value in given.items():
        if name not in known:
            hint = did_you_mean(str(name), known) or f" The settings are: {', '.join(known)}."
            raise SettingError(f"{label.format(name)} is not a setting.{hint}")
        rule: Rule = known[name].metadata["rule"]
        if name in as_text and isinstance(value, str):
            with contextlib.suppress(ValueError):
                value = rule.from_text(value)
        if not rule.accepts(value):
            raise SettingError(f"{label.format(name)} must be {rule.wanted}, not {value!r}.")
        if rule is rules.PATH and value:
            value = absolute(value, confdir)
        elif rule is rules.PATHS:
            value = tuple(absolute(path, confdir) for path in value)
        elif rule in (rules.SWITCH, rules.NETWORK) and not isinstance(value, str):
            value = bool(value)
        elif rule.accepts in (rules.is_carriers, rules.is_texts):
            value = tuple(value.items())
        elif isinstance(value, list | tuple):
            value = tuple(item if isinstance(item, str) else tuple(item) for item in value)
        clean[known[name].name] = value
    return clean


def absolute(path: str, confdir: Path) -> str:
    """Return the absolute form of a path in a setting."""
    # Not resolved: a virtual environment's python is a link that must not be followed.
    return mirror.original(os.path.abspath(confdir / os.path.expanduser(path)))

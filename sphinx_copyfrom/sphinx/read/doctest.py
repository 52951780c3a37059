"""Read the settings and the directives of ``sphinx.ext.doctest``.

Sphinx warns of a wrong option only on the first build, so we note the fault on the node.
"""

from __future__ import annotations

import os
import re
import sys
from typing import Any, ClassVar

import sphinx
from docutils import nodes
from docutils.parsers.rst import directives
from docutils.parsers.rst.languages import en
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...checks.examples.model import DIRECTIVES, BlockType
from ...model.document import DoctestConfig, DoctestDirective
from ...model.findings import Place, Problem, did_you_mean, shorten
from ...model.kinds import SYNTAX
from ...model.setting_rules import is_specifier
from ..directive import BaseDirective, no_such_option
from . import sources

#: Attributes of a node: its first fault, whether Sphinx would drop it for one, and its specifier.
FAULT, REFUSED, PYVERSION = "copyfrom_fault", "copyfrom_refused", "copyfrom_pyversion"
_MOST_OPTION_LINES = 12


def config_of(app: Sphinx) -> DoctestConfig | None:
    """Return the settings, or None if the site does not list the extension."""
    if "sphinx.ext.doctest" not in app.extensions:
        return None
    config, known = app.config, _flags_by_name()
    bare_group = str(config.doctest_test_doctest_blocks or "")
    if bare_group and sphinx.version_info < (9,):  # Sphinx 8 takes any name for "default".
        bare_group = "default"
    return DoctestConfig(
        setup=config.doctest_global_setup or "",
        cleanup=config.doctest_global_cleanup or "",
        flags=tuple(name for name, bit in known.items() if bit & int(config.doctest_default_flags)),
        path=tuple(_folder(entry, app) for entry in config.doctest_path),
        bare_group=bare_group,
        fail_fast=bool(getattr(config, "doctest_fail_fast", False)),
        conf=os.path.join(app.confdir, "conf.py"),
    )


def _flags_by_name() -> dict[str, int]:
    # Doctest is slow to import, and only sites that have imported it come here.
    return dict(sys.modules["doctest"].OPTIONFLAGS_BY_NAME)


def _folder(entry: str, app: Sphinx) -> str:
    """Return an entry of ``doctest_path``. Under ``make``, Sphinx starts beside ``conf.py``."""
    return os.path.abspath(entry if os.path.exists(entry) else os.path.join(app.confdir, entry))


def directive_of(env: BuildEnvironment, node: nodes.Element, place: Place) -> DoctestDirective:
    """Return the directive that has made a node whose code starts at this place."""
    names = {bit: name for name, bit in _flags_by_name().items()} if "options" in node else {}
    fault = node.attributes.pop(FAULT, None)
    return DoctestDirective(
        node["testnodetype"],
        tuple(node.get("groups", ["default"])),
        tuple((names[bit], is_on) for bit, is_on in node.attributes.get("options", {}).items()),
        skipif=node.get("skipif", ""),
        skipif_line=_line_of_option(env, place, ":skipif:") if "skipif" in node else 0,
        pyversion=node.attributes.pop(PYVERSION, ""),
        fault=fault,
        fault_line=_line_of_option(env, place, fault.detail) if fault else 0,
        is_refused=node.attributes.pop(REFUSED, False),
    )


def _line_of_option(env: BuildEnvironment, code: Place, option: str) -> int:
    """Return the line above the code that has ``:name: value``, or in MyST also ``name: value``."""
    written = re.compile(rf"[\s>]*:?{re.escape(option[1:])}", re.IGNORECASE)
    above = list(enumerate(sources.lines_of(env, code.path)[: code.line - 1], 1))
    found = (
        number for number, text in reversed(above[-_MOST_OPTION_LINES:]) if written.match(text)
    )
    return next(found, code.line)


def watch_directives(app: Sphinx) -> None:
    """Replace the extension's directives with subclasses that note their wrong options."""
    if not (app.config.copyfrom_check_examples and "sphinx.ext.doctest" in app.extensions):
        return
    for role in DIRECTIVES:
        # Another extension may have put a directive of its own in the place of Sphinx's.
        base: Any = directives.directive(role.value, en, None)[0]  # type: ignore[arg-type]
        if not issubclass(base, _NotesWrongOptions):
            attributes = {
                "option_spec": BaseDirective.option_spec,
                "readers": base.option_spec or {},
            }
            app.add_directive(
                role.value, type(base.__name__, (_NotesWrongOptions, base), attributes), True
            )


class _NotesWrongOptions:
    """A mixin for doctest directives, which stores a wrong option on the node as a fault."""

    name: str
    options: dict[str, Any]
    readers: ClassVar[dict[str, Any]]

    def run(self) -> list[nodes.Node]:
        self._faults: list[Problem] = []
        written, self.options = self.options, {}
        for name, text in written.items():
            self._read(name, text)
        is_refused = bool(self._faults)
        if "options" in self.options:
            flags = (self.options["options"] or "").replace(",", " ").split()
            self.options["options"] = " ".join(filter(self._is_flag, flags))
        # The version that counts is that of the interpreter which will run the block.
        specifier = self.options.pop("pyversion", "") if self.name == BlockType.SESSION else ""
        if specifier and not is_specifier(specifier):
            message = f"'{shorten(specifier)}' is not a version specifier."
            self._note("pyversion", f"{message}\nExpected one like '>= 3.12'.")
            specifier = ""
        made: list[nodes.Node] = super().run()  # type: ignore[misc]
        for node in made:
            if isinstance(node, nodes.Element) and "testnodetype" in node:
                node[PYVERSION], node[REFUSED] = specifier, is_refused
                node[FAULT] = next(iter(self._faults), None)
        return made

    def _read(self, name: str, text: Any) -> None:
        if name not in self.readers:
            self._note(name, no_such_option(self.name, name, self.readers))
            return
        try:
            self.options[name] = self.readers[name](text or None)
        except (ValueError, TypeError) as error:
            written = f":{name}: {shorten(str(text or ''), 80)}".strip()
            self._note(name, f"'{written}' cannot be used: {error}.\nCorrect the option.")

    def _is_flag(self, flag: str) -> bool:
        known = _flags_by_name()
        if flag[0] not in "+-":
            message = f"'{shorten(flag)}' has no sign.\nWrite +{shorten(flag)} to turn it on."
        elif flag[1:] not in known:
            message = (
                f"'{shorten(flag[1:])}' is not a doctest flag.{did_you_mean(flag[1:], known)}\n"
                f"The flags are: {', '.join(known)}."
            )
        else:
            return True
        self._note("options", message)
        return False

    def _note(self, option: str, message: str) -> None:
        self._faults.append(Problem(SYNTAX, message, f":{shorten(option, 100)}:"))

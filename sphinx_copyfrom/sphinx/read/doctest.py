"""Note the wrong options of ``sphinx.ext.doctest``'s directives on their nodes.

Sphinx warns of them while it reads, and so only on the first build.
"""

from __future__ import annotations

from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.parsers.rst.languages import en
from sphinx.application import Sphinx

from ...checks.examples import runners
from ...checks.examples.model import DIRECTIVES, BlockType
from ...model.findings import Problem, did_you_mean, shorten
from ...model.kinds import SYNTAX
from ..directive import Directive

#: Attributes of a node: its first fault, whether Sphinx would drop it for one, and its specifier.
FAULT, REFUSED, PYVERSION = "copyfrom_fault", "copyfrom_refused", "copyfrom_pyversion"


def watch(app: Sphinx) -> None:
    if not (app.config.copyfrom_check_examples and runners.apply(app)):
        return
    for role in DIRECTIVES:
        # Another extension may have put a directive of its own in the place of Sphinx's.
        base: Any = directives.directive(role.value, en, None)[0]  # type: ignore[arg-type]
        if not issubclass(base, _Watching):
            own = {"option_spec": Directive.option_spec, "readers": base.option_spec or {}}
            app.add_directive(role.value, type(base.__name__, (_Watching, base), own), True)


class _Watching:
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
        if specifier and not self._is_specifier(specifier):
            specifier = ""
        made: list[nodes.Node] = super().run()  # type: ignore[misc]
        for node in made:
            if isinstance(node, nodes.Element) and "testnodetype" in node:
                node[PYVERSION], node[REFUSED] = specifier, is_refused
                node[FAULT] = next(iter(self._faults), None)
        return made

    def _read(self, name: str, text: Any) -> None:
        if name not in self.readers:
            known = ", ".join(f":{option}:" for option in self.readers)
            hint = did_you_mean(name, self.readers)
            self._note(name, f"{self.name} has no option :{name}:.{hint}\nExpected {known}.")
            return
        try:
            self.options[name] = self.readers[name](text or None)
        except (ValueError, TypeError) as error:
            written = f":{name}: {shorten(str(text or ''), 80)}".strip()
            self._note(name, f"'{written}' cannot be used: {error}.\nCorrect the option.")

    def _is_flag(self, flag: str) -> bool:
        known = runners.flags_by_name()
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

    def _is_specifier(self, text: str) -> bool:
        from packaging.specifiers import InvalidSpecifier, SpecifierSet

        try:
            SpecifierSet(text)
        except InvalidSpecifier:
            message = f"'{shorten(text)}' is not a version specifier.\nExpected one like '>= 3.12'."
            self._note("pyversion", message)
            return False
        return True

    def _note(self, option: str, message: str) -> None:
        self._faults.append(Problem(SYNTAX, message, f":{shorten(option, 100)}:"))

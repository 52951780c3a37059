"""Write the code that rebuilds a ``Value`` in this library. What runs is what a reader is shown."""

from __future__ import annotations

import pkgutil
import sys
from typing import Any

from ..protocol.replay import Replay, Value, ValueForm
from .packing import bracketed

_MAKERS = {ValueForm.ARRAY: "asarray", ValueForm.COLUMN: "Series", ValueForm.TABLE: "DataFrame"}
#: What may stand in where a library has no such thing.
_INSTEAD = {ValueForm.ARRAY: ValueForm.COLUMN, ValueForm.COLUMN: ValueForm.ARRAY}


class CannotRebuildError(Exception):
    pass


class ValueWriter:
    def __init__(self, task: Replay, library: str) -> None:
        self._library = library
        self._carry = dict(task.carry)
        self._homes = {library, *task.homes}
        #: The modules that the code written so far names.
        self.imports: set[str] = set()

    def code(self, value: Value) -> str:
        self.imports.update(value.imports)
        if value.form is ValueForm.PLAIN:
            return value.code
        if value.form is ValueForm.DTYPE:
            return self._dtypes(self._library, value.dtype)[0][0]
        if value.form in (ValueForm.LIST, ValueForm.TUPLE, ValueForm.DICT):
            return bracketed(value.form, [self.code(part) for part in value.parts], value.keys)
        maker = self._maker(value)
        self.imports.add(maker.rpartition(".")[0])
        if value.form is not ValueForm.TABLE:
            return f"{maker}({value.code}{self._dtype_argument(maker, value.dtype)})"
        self.imports.update(name for part in value.parts for name in part.imports)
        columns = [self.code(part) if part.dtype else part.code for part in value.parts]
        return f"{maker}({bracketed(ValueForm.DICT, columns, value.keys)})"

    def _maker(self, value: Value) -> str:
        forms = [value.form]
        if value.form in _INSTEAD and value.code[:1] == "[" and value.code[:2] != "[[":
            forms.append(_INSTEAD[value.form])
        # A third package's array is the same to both sides, and one that a library has
        # imported is likely to be what it takes.
        for package in (self._library, value.home) if value.home in self._homes else (value.home,):
            for form in forms:
                if package == self._library and form.value in self._carry:
                    return self._carry[form.value]
                if hasattr(sys.modules.get(package), _MAKERS[form]):
                    return f"{package}.{_MAKERS[form]}"
        raise CannotRebuildError(
            f"{self._library} has no {_MAKERS[value.form]} for the {value.form.value}, and "
            f"copyfrom_libraries['{self._library}']['carry'] names nothing else"
        )

    def _dtypes(self, package: str, name: str) -> list[tuple[str, Any]]:
        """Ways to name a type of element, as code and as the object."""
        names = vars(sys.modules[package])
        spellings = (name, name.capitalize(), name.replace("uint", "UInt"))
        own = [(f"{package}.{each}", names[each]) for each in spellings if each in names]
        return [*own[:1], (repr(name), name)]

    def _dtype_argument(self, maker: str, dtype: str) -> str:
        try:
            make = pkgutil.resolve_name(maker)
        except (ImportError, AttributeError) as error:
            raise CannotRebuildError(f"'carry' names {maker}, which does not exist") from error
        for code, spelt in self._dtypes(maker.partition(".")[0], dtype) if dtype else ():
            try:
                make([], dtype=spelt)
            except Exception:
                continue
            return f", dtype={code}"
        return ""

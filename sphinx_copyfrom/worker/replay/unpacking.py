"""Write the code that rebuilds a ``Value`` in this library. Reports show this same code."""

from __future__ import annotations

import pkgutil
import sys
from typing import Any

from ..protocol.replay import Replay, Value, ValueForm
from .packing import bracketed

_CONSTRUCTORS = {
    ValueForm.ARRAY: "asarray",
    ValueForm.COLUMN: "Series",
    ValueForm.TABLE: "DataFrame",
}
#: The form to fall back on if a library has no constructor for the original form.
_FALLBACK_FORMS = {ValueForm.ARRAY: ValueForm.COLUMN, ValueForm.COLUMN: ValueForm.ARRAY}


class CannotRebuildError(Exception):
    """Raised if this library cannot build a value. The message says why."""


class ValueWriter:
    """Writes Python source that builds values in one library."""

    def __init__(self, task: Replay, library: str) -> None:
        self._library = library
        self._carry = dict(task.carry)
        self._homes = {library, *task.homes}
        #: The modules that the code written so far names.
        self.imports: set[str] = set()

    def code(self, value: Value) -> str:
        """Return an expression that builds the value, and add its modules to ``imports``."""
        self.imports.update(value.imports)
        if value.form is ValueForm.PLAIN:
            return value.code
        if value.form is ValueForm.DTYPE:
            return self._dtypes(self._library, value.dtype)[0][0]
        if value.form in (ValueForm.LIST, ValueForm.TUPLE, ValueForm.DICT):
            return bracketed(value.form, [self.code(part) for part in value.parts], value.keys)
        constructor = self._constructor(value)
        self.imports.add(constructor.rpartition(".")[0])
        if value.form is not ValueForm.TABLE:
            return f"{constructor}({value.code}{self._dtype_argument(constructor, value.dtype)})"
        self.imports.update(name for part in value.parts for name in part.imports)
        columns = [self.code(part) if part.dtype else part.code for part in value.parts]
        return f"{constructor}({bracketed(ValueForm.DICT, columns, value.keys)})"

    def _constructor(self, value: Value) -> str:
        """Return the dotted name of the function that builds an array, column or table."""
        forms = [value.form]
        if value.form in _FALLBACK_FORMS and value.code[:1] == "[" and value.code[:2] != "[[":
            forms.append(_FALLBACK_FORMS[value.form])
        # A third package's array is the same for both libraries. A package that the library has
        # imported is likely to be one whose values it accepts.
        for package in (self._library, value.home) if value.home in self._homes else (value.home,):
            for form in forms:
                if package == self._library and form.value in self._carry:
                    return self._carry[form.value]
                if hasattr(sys.modules.get(package), _CONSTRUCTORS[form]):
                    return f"{package}.{_CONSTRUCTORS[form]}"
        raise CannotRebuildError(
            f"{self._library} has no {_CONSTRUCTORS[value.form]} for the {value.form.value}, and "
            f"copyfrom_libraries['{self._library}']['carry'] names nothing else"
        )

    def _dtypes(self, package: str, name: str) -> list[tuple[str, Any]]:
        """Return the ways to name a dtype in a package, each as source and as the object."""
        names = vars(sys.modules[package])
        spellings = (name, name.capitalize(), name.replace("uint", "UInt"))
        attributes = [
            (f"{package}.{spelling}", names[spelling])
            for spelling in spellings
            if spelling in names
        ]
        return [*attributes[:1], (repr(name), name)]

    def _dtype_argument(self, constructor: str, dtype: str) -> str:
        """Return the first ``dtype=`` argument that the constructor accepts, or ""."""
        try:
            make = pkgutil.resolve_name(constructor)
        except (ImportError, AttributeError) as error:
            raise CannotRebuildError(
                f"'carry' names {constructor}, which does not exist"
            ) from error
        for code, candidate in self._dtypes(constructor.partition(".")[0], dtype) if dtype else ():
            try:
                make([], dtype=candidate)
            except Exception:
                continue
            return f", dtype={code}"
        return ""

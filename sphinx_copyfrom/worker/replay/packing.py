"""Convert an argument to a ``Value``, from which another library can rebuild it."""

from __future__ import annotations

import cmath
import datetime
import inspect
import math
import numbers
import sys
from typing import Any

from ..protocol.replay import Value, ValueForm
from . import values

_LITERAL = (type(None), bool, int, str, bytes, bytearray, range, slice, type(...))
_TYPES = (bool, int, float, complex, str, bytes, list, tuple, dict, set)
_MAX_DEPTH = 16
#: The attribute in which a function of an example has its source, as a lambda.
LAMBDA_SOURCE = "_copyfrom_source"
_CHARACTERS_PER_ELEMENT = 20
#: Dtypes that a column gets by default. Forcing one of them would lose the missing values.
_DEFAULT_DTYPES = ("int64", "float64", "bool")


class _CannotPackError(Exception):
    """Raised for a value that cannot be transferred. The message says why."""


def pack(value: object, max_elements: int, *, blank: bool = False) -> Value:
    """Convert an object to a ``Value``, whose form is ``UNTRANSFERABLE`` if that is not possible.

    With ``blank``, arrays keep their shape and dtype, and hold zeros.
    """
    try:
        return _Packer(max_elements, blank).pack(value, _MAX_DEPTH)
    except _CannotPackError as reason:
        return Value(ValueForm.UNTRANSFERABLE, str(reason))
    except Exception:
        return Value(ValueForm.UNTRANSFERABLE, f"its {type(value).__name__} cannot be read")


class _Packer:
    """Converts one argument, within a budget of elements."""

    def __init__(self, budget: int, blank: bool) -> None:
        self._limit = self._budget = budget
        self._blank = blank
        self._imports: set[str] = set()

    def _spend(self, elements: int) -> None:
        self._budget -= elements
        if self._budget < 0:
            raise _CannotPackError(f"it is too large, with more than {self._limit:,} elements")

    def pack(self, value: Any, depth: int) -> Value:
        if depth < 0:
            raise _CannotPackError(f"it is nested more than {_MAX_DEPTH} deep")
        if name := values.as_dtype(value):
            return Value(ValueForm.DTYPE, dtype=name)
        home = type(value).__module__.partition(".")[0]
        if values.is_table(value):
            columns = tuple(self._column(value[name], home) for name in value.columns)
            keys = tuple(repr(str(name)) for name in value.columns)
            return Value(ValueForm.TABLE, parts=columns, keys=keys, home=home)
        if values.is_column(value):
            return self._column(value, home)
        if hasattr(value, "shape") and not isinstance(value, numbers.Number | str | type):
            return self._array(value, home)
        if isinstance(value, list | tuple) or type(value) is dict:
            return self._container(value, depth)
        self._spend(1)
        code = self._scalar(value)
        return Value(ValueForm.PLAIN, code, tuple(sorted(self._imports)))

    def _container(self, value: Any, depth: int) -> Value:
        self._spend(1)
        is_dict = isinstance(value, dict)
        if is_dict:
            form = ValueForm.DICT
        elif isinstance(value, list):
            form = ValueForm.LIST
        else:
            form = ValueForm.TUPLE
        parts = tuple(self.pack(part, depth - 1) for part in (value.values() if is_dict else value))
        keys = tuple(map(self._scalar, value)) if is_dict else ()
        imports = tuple(sorted(self._imports))
        if any(part.form is not ValueForm.PLAIN for part in parts):
            return Value(form, imports=imports, parts=parts, keys=keys)
        return Value(ValueForm.PLAIN, bracketed(form, [part.code for part in parts], keys), imports)

    def _array(self, array: Any, home: str) -> Value:
        shape = [int(length) for length in array.shape]
        if 0 in shape[:-1] or any(length < 0 for length in shape):
            raise _CannotPackError(f"an array of shape {shape} cannot be written as lists")
        self._spend(math.prod(shape))
        dtype = values.dtype_name(getattr(array, "dtype", ""))
        # Both sides are rebuilt from this text, so digits that the type lacks need not be kept.
        is_low_precision = dtype.endswith(("float16", "float32"))

        def text(items: Any) -> str:
            if isinstance(items, list):
                return f"[{', '.join(map(text, items))}]"
            if self._blank:
                return repr(type(items)())
            if is_low_precision and math.isfinite(items):
                return repr(float(f"{items:.7g}"))
            return self._scalar(items)

        code = text(values.items_of(array))
        return Value(ValueForm.ARRAY, code, tuple(sorted(self._imports)), dtype=dtype, home=home)

    def _column(self, column: Any, home: str) -> Value:
        self._spend(len(column))
        # Only the library knows whether its NaN means a missing value.
        find_missing = getattr(column, "isna", None) or getattr(column, "is_null", None)
        items = values.items_of(column)
        missing = values.items_of(find_missing()) if find_missing else [False] * len(items)
        texts = [
            "None" if is_missing else self._scalar(i)
            for i, is_missing in zip(items, missing, strict=True)
        ]
        dtype = values.dtype_name(getattr(column, "dtype", ""))
        dtype = "" if items and (dtype in _DEFAULT_DTYPES or any(missing)) else dtype
        imports = tuple(sorted(self._imports))
        return Value(ValueForm.COLUMN, f"[{', '.join(texts)}]", imports, dtype=dtype, home=home)

    def _scalar(self, value: Any) -> str:
        """Return Python source for a plain value, or raise ``_CannotPackError``."""
        if isinstance(value, str | bytes | bytearray):
            self._spend(len(value) // _CHARACTERS_PER_ELEMENT)
        if type(value) in _LITERAL:
            return repr(value)
        if isinstance(value, type) and value in _TYPES:
            return value.__name__
        if source := getattr(value, "__dict__", {}).get(LAMBDA_SOURCE):
            return f"({source})"
        if module := _standard_home(value):
            self._imports.update({module} - {"builtins"})
            return f"{module}.{value.__name__}".removeprefix("builtins.")
        if type(value).__module__.partition(".")[0] == "pathlib":
            self._imports.add("pathlib")
            kind = "Path" if hasattr(value, "exists") else "PurePath"
            return f"pathlib.{kind}({str(value)!r})"
        if type(value).__module__ in ("decimal", "fractions"):
            self._imports.add(type(value).__module__)
            return f"{type(value).__module__}.{value!r}"
        if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
            return self._time(value)
        if isinstance(value, numbers.Integral) and not hasattr(value, "name"):  # Not an enum.
            if type(value).__name__ != "timedelta64":
                return repr(int(value))
        elif isinstance(value, numbers.Real):
            return repr(float(value)) if math.isfinite(value) else f"float('{float(value)}')"
        elif isinstance(value, numbers.Complex):
            number = complex(value)
            return repr(number) if cmath.isfinite(number) else f"complex('{number}')"
        elif isinstance(value, list | tuple | set | frozenset):
            self._spend(len(value))
            texts = [self._scalar(item) for item in value]
            if isinstance(value, set | frozenset):
                return f"{type(value).__name__}([{', '.join(sorted(texts))}])"
            return bracketed(ValueForm.LIST if isinstance(value, list) else ValueForm.TUPLE, texts)
        raise _CannotPackError(f"no other library can rebuild its {type(value).__name__}")

    def _time(self, value: Any) -> str:
        for name in ("to_pydatetime", "to_pytimedelta"):
            value = getattr(value, name)() if hasattr(value, name) else value
        zone = getattr(value, "tzinfo", None)
        if type(value).__module__ != "datetime" or not isinstance(zone, datetime.timezone | None):
            raise _CannotPackError(f"no other library can rebuild its {type(value).__name__}")
        self._imports.add("datetime")
        return repr(value)


def _standard_home(value: Any) -> str:
    """Return the standard module that has this function under its own name, or ""."""
    module = str(getattr(value, "__module__", "")).lstrip("_") if inspect.isroutine(value) else ""
    is_there = getattr(sys.modules.get(module), getattr(value, "__name__", ""), None) is value
    return module if module in sys.stdlib_module_names and is_there else ""


def bracketed(form: ValueForm, parts: list[str], keys: tuple[str, ...] = ()) -> str:
    """Return Python source for a list, tuple or dict, given the source of its items."""
    if form is ValueForm.LIST:
        return f"[{', '.join(parts)}]"
    if form is ValueForm.TUPLE:
        return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"
    return "{" + ", ".join(f"{key}: {part}" for key, part in zip(keys, parts, strict=True)) + "}"

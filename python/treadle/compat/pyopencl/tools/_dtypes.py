"""The C names of dtypes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle as tr
from treadle._core import DType, Kind

from .._context import Context
from .._devices import Device

__all__ = [
    "TypeNameNotKnown",
    "dtype_to_c_struct",
    "dtype_to_ctype",
    "get_or_register_dtype",
    "match_dtype_to_c_struct",
    "register_dtype",
]

_INTEGER_WORDS = {"signed", "unsigned", "char", "short", "int", "long"}
#: What was registered here. A dtype keeps its first name.
_dtypes: dict[str, np.dtype[Any]] = {}
_names: dict[np.dtype[Any], str] = {}


class TypeNameNotKnown(RuntimeError):
    """A C name that no dtype is registered for."""


def _built_in(name: str) -> np.dtype[Any] | None:
    """The dtype of a name that Treadle's C knows, which includes structs from `treadle.register_struct`."""
    words = set(name.split())
    if words and words <= _INTEGER_WORDS:
        size = next((word for word in ("char", "short", "long") if word in words), "int")
        name = "u" * ("unsigned" in words) + size
    elif name in ("int8", "int16", "uint8", "uint16"):
        return tr.vector(np.uint32 if name[0] == "u" else np.int32, 8 if name[-1] == "8" else 16)
    elif name in ("size_t", "uintptr_t", "intptr_t", "ptrdiff_t"):
        name = "ulong" if name[0] in "su" else "long"
    elif name.startswith(("int", "uint")) and name.removesuffix("_t").removeprefix("u")[3:] in ("8", "16", "32", "64"):
        return np.dtype(name.removesuffix("_t")) if name.endswith("_t") else None
    found = DType.find(name)
    return found.dtype if found is not None and found.c_name == name else None


def _find(name: str) -> np.dtype[Any] | None:
    return _dtypes[name] if name in _dtypes else _built_in(name)


def get_or_register_dtype(names: str | Sequence[str], dtype: DTypeLike | None = None) -> np.dtype[Any]:
    """The dtype of a C name, or of several that mean the same. With `dtype`, names that are new are given to it."""
    names = [names] if isinstance(names, str) else list(names)
    wanted = _find(names[0]) if dtype is None else np.dtype(dtype)
    if wanted is None:
        raise TypeNameNotKnown(f"the type {names[0]!r} is not known; give it to get_or_register_dtype with a dtype")
    for name in names:
        if (known := _find(name)) is not None and known != wanted:
            raise RuntimeError(f"the name {name!r} already stands for {known}, so it cannot for {wanted}")
    if wanted.names is not None and _name_of(wanted) is None:
        tr.register_struct(names[0].removeprefix("struct "), wanted)
        _names[wanted] = names[0]
    for name in names:
        _dtypes.setdefault(name, wanted)
    return _dtypes[names[0]]


def register_dtype(dtype: DTypeLike, c_names: str | Sequence[str], alias_ok: bool = False) -> None:
    """The older spelling of `get_or_register_dtype`. Without `alias_ok`, the dtype must have no name yet."""
    if not alias_ok and (name := _name_of(np.dtype(dtype))) is not None:
        raise RuntimeError(f"{dtype} already has the name {name!r}; pass alias_ok=True to give it another")
    get_or_register_dtype(c_names, dtype)


def _name_of(dtype: np.dtype[Any]) -> str | None:
    if dtype in _names:
        return _names[dtype]
    try:
        own = DType.of(dtype)
    except TypeError:
        return None
    return None if own.kind == Kind.array or own.c_name.startswith("tr_") else own.c_name


def dtype_to_ctype(dtype: DTypeLike) -> str:
    """The C name of a number, a vector or a registered struct."""
    if dtype is None or (name := _name_of(np.dtype(dtype))) is None:
        raise ValueError(f"{dtype} has no C name; a struct gets one from get_or_register_dtype")
    return name


def _typedef(name: str, dtype: np.dtype[Any]) -> str:
    fields = (
        f"  {dtype_to_ctype(dtype[field].base)} {field}{''.join(f'[{n}]' for n in dtype[field].shape)};\n"
        for field in dtype.names or ()
    )
    return f"typedef struct {{\n{''.join(fields)}}} {name};\n\n"


def match_dtype_to_c_struct(
    device: Device, name: str, dtype: DTypeLike, context: Context | None = None
) -> tuple[np.dtype[Any], str]:
    """A structured dtype as devices lay it out, and the C that declares it as `name`. This registers nothing."""
    given: Any = np.dtype(dtype)
    if given.names is None:
        raise ValueError(f"match_dtype_to_c_struct: {given} has no fields")
    in_order = sorted(given.names, key=lambda field: given.fields[field][1])
    matched = DType.record("", in_order, [given[field] for field in in_order]).dtype
    return matched, _typedef(name, matched)


def dtype_to_c_struct(device: Device, dtype: DTypeLike) -> str:
    """The C that declares a registered struct. It is empty for numbers and vectors."""
    given = np.dtype(dtype)
    if given.names is None or DType.of(given).kind == Kind.vector:
        return ""
    matched, declaration = match_dtype_to_c_struct(device, dtype_to_ctype(given), given)
    if matched != given:
        raise ValueError(f"devices lay {given} out as {matched}; use the dtype that match_dtype_to_c_struct gives")
    return declaration

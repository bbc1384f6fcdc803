"""NumPy's dtypes as the types of devices.

Short vectors and structs are structured dtypes. An array always has the devices' layout, in which each number and
vector is aligned to its size, so a packed struct is padded on its way in.
"""

import functools
from typing import Any

import numpy as np
from numpy import (
    bool_,
    complex64,
    complex128,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from numpy.typing import DTypeLike

from ._core import DType, Kind

__all__ = [
    "bool_",
    "complex64",
    "complex128",
    "dtype",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "register_struct",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "vector",
]

_USER_DEFINED = 2


def dtype(like: DTypeLike, /) -> np.dtype[Any]:
    """The dtype that an array of `like` has on a device.

    It takes what NumPy does, and also the names of vectors and registered structs, such as "float4".
    """
    return DType.of(like).dtype


def vector(lane: DTypeLike, lanes: int) -> np.dtype[Any]:
    """A short vector of 2, 3, 4, 8 or 16 integers or reals.

    Its fields are `s0`, `s1` and so on; the first four are also `x`, `y`, `z` and `w`. Three take the room of four.
    """
    return DType.vector(DType.of(lane), lanes).dtype


def register_struct(name: str, fields: DTypeLike) -> np.dtype[Any]:
    """Makes a structured dtype a type in snippets, and returns it as devices lay it out.

    A name has one meaning in a process. Register a struct before making arrays of it.
    """
    given = np.dtype(fields)
    if given.names is None:
        raise TypeError(f"register_struct: {given} has no fields")
    struct = _record(name, given)
    struct.claim(given)
    struct.claim(struct.dtype)
    return struct.dtype


def numpy_dtype(like: Any) -> np.dtype[Any]:
    """NumPy's own names come first, so "float" is float64 and "int8" a number."""
    try:
        found: np.dtype[Any] = np.dtype(like)
    except TypeError:
        if not isinstance(like, str) or (named := DType.find(like)) is None:
            raise
        return named.dtype
    # JAX teaches NumPy other meanings of names such as "int4".
    if isinstance(like, str) and found.isbuiltin == _USER_DEFINED and (named := DType.find(like)) is not None:
        return named.dtype
    return found


def from_numpy(given: np.dtype[Any]) -> DType:
    if given.subdtype is not None:
        element, shape = given.subdtype
        return functools.reduce(DType.array, reversed(shape), DType.of(element))
    if given.names is not None:
        return _as_vector(given) or _record("", given)
    number = DType.find(given.name) if given.kind in "biufc" else None
    # In OpenCL C, "float16" is a vector.
    if number is None or number.kind == Kind.vector:
        raise TypeError(
            f"devices have no {given}; convert to bool, an integer, float32, float64, complex64, complex128 "
            "or a struct of those"
        )
    return number


def to_numpy(own: DType) -> np.dtype[Any]:
    if own.kind == Kind.array:
        return np.dtype((own.element.dtype.base, (own.count, *own.element.dtype.shape)))
    if own.kind == Kind.vector:
        return _vector_layout(own.element.dtype, own.count)
    if own.kind == Kind.record:
        layout: Any = {
            "names": [name for name, _ in own.fields],
            "formats": [field.dtype for _, (field, _) in own.fields],
            "offsets": [offset for _, (_, offset) in own.fields],
            "itemsize": own.size,
        }
        struct: np.dtype[Any] = np.dtype(layout, align=False)
        return struct
    return np.dtype(own.name)


def _record(name: str, given: np.dtype[Any]) -> DType:
    names = given.names or ()
    return DType.record(name, names, [given[field] for field in names])


def _vector_layout(lane: np.dtype[Any], lanes: int) -> np.dtype[Any]:
    """This is PyOpenCL's layout too."""
    names = [f"s{k}" for k in range(lanes)] + ["padding0"] * (lanes == 3)
    titles = list("xyzw"[:lanes])
    layout: Any = {
        "names": names,
        "formats": [lane] * len(names),
        "titles": titles + [None] * (len(names) - len(titles)),
    }
    result: np.dtype[Any] = np.dtype(layout)
    return result


def _as_vector(given: np.dtype[Any]) -> DType | None:
    names = given.names or ()
    lanes = len(names) - ("padding0" in names)
    if lanes in (2, 3, 4, 8, 16) and given[0].kind in "iuf" and given == _vector_layout(given[0], lanes):
        return DType.vector(DType.of(given[0]), lanes)
    return None

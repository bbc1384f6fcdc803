"""PyOpenCL's kernel arguments as Treadle's."""

from typing import Any, NamedTuple

import numpy as np

import treadle as tr
from treadle import _core

from ._buffer import Buffer, LocalMemory
from ._constants import status_code
from ._context import Context
from ._errors import LogicError

#: The kinds of numbers that convert to each kind without losing a fraction or an imaginary part.
_KINDS_FOR = {"b": "biu", "i": "biu", "u": "biu", "f": "biuf", "c": "biufc"}


class Parameter(NamedTuple):
    """A kernel's parameter. Its dtype is None for a struct that only the program knows."""

    name: str
    dtype: np.dtype[Any] | None
    is_pointer: bool
    is_local: bool
    is_constant: bool
    #: What a value is converted to before its bytes are taken.
    passed_as: np.dtype[Any] | None = None

    @classmethod
    def of(cls, found: _core.KernelParameter) -> "Parameter":
        return cls(found.name, found.dtype, found.is_pointer, found.is_local, found.is_constant)


def to_argument(value: Any, parameter: Parameter, context: Context) -> tr.Array | int | bytes:
    """What an UntypedKernel takes: memory, the size of local memory, or the bytes of a value."""
    if not parameter.is_pointer:
        return _bytes_of(value, parameter)
    if not parameter.is_local:
        return _memory_of(value, parameter, context)
    if not isinstance(value, LocalMemory):
        raise _wrong_kind(parameter, "a LocalMemory", value)
    return value.size


def _memory_of(value: Any, parameter: Parameter, context: Context) -> tr.Array:
    if isinstance(value, Buffer):
        if value.context is context:
            return value._bytes
        array = value._bytes
    elif value is None:
        return tr.empty(0, np.uint8, device=context._device)
    elif not isinstance(array := getattr(value, "_array", value), tr.Array):
        raise _wrong_kind(parameter, "a Buffer", value)
    if array.device != context._device:
        what = f"{parameter.name!r} is on {array.device} and the program on {context._device}"
        raise LogicError(what, status_code.INVALID_CONTEXT, "clSetKernelArg")
    if not _is_dense(array):
        raise ValueError(f"the array for {parameter.name!r} is not contiguous; pass a copy")
    return array


def _is_dense(array: tr.Array) -> bool:
    """Whether the elements fill their memory, with the axes in any order."""
    step = array.dtype.itemsize
    for stride, extent in sorted(zip(array.strides, array.shape, strict=True)):
        if extent != 1 and stride != step:
            return array.size == 0
        step *= extent
    return True


def _bytes_of(value: Any, parameter: Parameter) -> bytes:
    declared, dtype = parameter.dtype, parameter.passed_as
    if dtype is None and isinstance(value, np.number) and value.dtype is declared:
        return bytes(value.data)
    if dtype is None and type(value) in (bool, int, float, complex) and declared is not None and not declared.names:
        dtype = declared
    if dtype is not None and dtype.names is None:
        given = np.asarray(value)
        if given.size != 1 or given.dtype.kind not in _KINDS_FOR.get(dtype.kind, ""):
            raise _wrong_kind(parameter, f"a value of {dtype}", value)
        # As a Python integer, one that is out of range is an OverflowError.
        value = np.array(value.item() if isinstance(value, np.integer) else value, dtype)
    try:
        data = value.tobytes() if isinstance(value, np.generic | np.ndarray) else bytes(memoryview(value))
    except TypeError:
        raise _wrong_kind(parameter, "a NumPy scalar", value) from None
    if not data or (declared is not None and len(data) != declared.itemsize):
        what = f"{parameter.name!r} takes {'a struct' if declared is None else declared}, not {len(data)} bytes"
        raise LogicError(what, status_code.INVALID_ARG_SIZE, "clSetKernelArg")
    return data


def _wrong_kind(parameter: Parameter, wanted: str, value: object) -> LogicError:
    what = f"{parameter.name!r} takes {wanted}, not {type(value).__name__}"
    return LogicError(what, status_code.INVALID_VALUE, "clSetKernelArg")

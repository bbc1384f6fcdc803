"""How other libraries, and pickle, get at an array."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _pickles
from ._core import Queue
from ._devices import DeviceLike
from ._sharing import CPU, CUDA, DLPACK_VERSION, LEGACY_STREAM, NO_STREAM, dlpack_device, inverse, memory_order

if TYPE_CHECKING:
    from ._array import Array


class Exported(_core.ArrayBase):
    """The part of Array that speaks other libraries' protocols."""

    __slots__ = ("_loan",)
    _loan: _core.Loan

    def to_device(self, device: DeviceLike, /, *, stream: None = None) -> Array:
        """This array if it is on `device`, else a copy there."""
        if stream is not None:
            raise ValueError("to_device: a stream is not supported; choose a queue with use()")
        return _core.to_device(self, device)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """A copy on the host. With `copy=False`, an array on `cpu` is shared instead."""
        array = cast("Array", self)
        if copy is not None and not copy:
            return np.asarray(_host_view(array), dtype, copy=False)
        axes = memory_order(self.shape, self.strides) if self.ndim > 1 else None
        host = _download(array) if axes is None else _download(array.transpose(axes)).transpose(inverse(axes))
        return host if dtype is None else host.astype(dtype, copy=False)

    def __dlpack_device__(self) -> tuple[int, int]:
        """DLPack's kind of device, and its number."""
        return dlpack_device(self.device)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A DLPack capsule. The consumer's CUDA `stream` waits for the work on this array so far."""
        own = self.__dlpack_device__()
        kind, ordinal = target = own if dl_device is None else (int(dl_device[0]), int(dl_device[1]))
        if kind != CUDA and target != (CPU, 0):
            raise BufferError(
                f"DLPack cannot share an array on {self.device} as the device {target}; ask for a copy on the CPU, "
                "or use numpy.asarray"
            )
        stream = _consumer_stream(stream, kind)
        array = cast("Array", self)
        if target != own:
            if copy is not None and not copy:
                raise BufferError(f"an array on {self.device} cannot reach the device {target} without a copy")
            array = _core.to_device(array, "cpu" if kind == CPU else f"cuda:{ordinal}")
        elif copy:
            array = _core.copy(array, False)
        is_versioned = max_version is not None and max_version[0] >= DLPACK_VERSION[0]
        return _core.to_capsule(array, target, stream, is_versioned, is_copied=array is not self)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """Version 3 of the interface. Arithmetic on this memory is done at once for as long as this object lives."""
        if dlpack_device(self.device)[0] != CUDA:
            raise AttributeError(f"an array on {self.device} has no __cuda_array_interface__")
        if not hasattr(self, "_loan"):
            self._loan = _core.Loan(cast("Array", self))
        stream = Queue.current(self.device).native_handle
        self._loan.precede(stream)
        return _interface(self, self._loan) | {"descr": self.dtype.descr, "stream": stream}

    def __reduce__(self) -> tuple[Any, ...]:
        return _pickles.load, (_pickles.VERSION, self.__array__())


def _download(array: Array) -> NDArray[Any]:
    host = np.empty(array.shape, array.dtype)
    _core.download(array, host)
    return host


def _interface(array: Exported, loan: _core.Loan) -> dict[str, Any]:
    return {
        "version": 3,
        "data": (loan.address, not loan.is_writeable),
        "typestr": array.dtype.str,
        "shape": array.shape,
        "strides": array.strides,
    }


class _HostLoan:
    """The base of a NumPy array that shares an Array's memory."""

    def __init__(self, array: Array) -> None:
        self._loan = _core.Loan(array)
        self.__array_interface__ = _interface(array, self._loan)


def _host_view(array: Array) -> NDArray[Any]:
    if dlpack_device(array.device)[0] != CPU:
        raise ValueError(f"an array on {array.device} cannot reach NumPy without a copy; leave out copy=False")
    return np.asarray(_HostLoan(array)).view(array.dtype) if array.size else np.empty(array.shape, array.dtype)


def _consumer_stream(stream: Any, kind: int) -> int | None:
    if stream is None:
        return LEGACY_STREAM if kind == CUDA else None
    number = operator.index(stream)
    if number == NO_STREAM:
        return None
    if kind != CUDA:
        raise ValueError(f"__dlpack__: the stream must be None on the CPU, not {stream}")
    if number <= 0:
        raise ValueError(f"__dlpack__: {stream} is no stream; CUDA's default stream is 1, or None")
    return number

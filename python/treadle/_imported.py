"""Arrays over the memory of other libraries."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _dtypes
from ._array import Array
from ._core import Queue
from ._sharing import CPU, CUDA, CUDA_HOST, CUDA_MANAGED, DLPACK_VERSION, NO_STREAM


def share_gpu(data: Any, may_copy: bool = False) -> Array | None:
    """The same memory, if `data` is another library's array on a CUDA device."""
    if isinstance(data, np.ndarray | list | tuple):
        return None
    # Unlike DLPack, CuPy's interface has structs, and names the stream.
    if hasattr(data, "__dlpack_device__") and not _is_from(data, "cupy", "ndarray"):
        kind, ordinal = data.__dlpack_device__()
        return _share_on_cuda(data, ordinal, may_copy) if kind in (CUDA, CUDA_MANAGED) else None
    interface = getattr(data, "__cuda_array_interface__", None)
    return None if interface is None else _share_by_interface(data, interface, may_copy)


def to_output(data: object, operation: str = "") -> Array:
    """An Array, or one through which writes reach another library's array on a GPU."""
    array = data if isinstance(data, Array) else share_gpu(data)
    if array is None:
        raise TypeError(
            f"{operation and f'{operation}: '}an output must be a treadle.Array, not {type(data).__name__}; "
            "writes to a copy would be lost, so convert it with asarray"
        )
    return array


def share_dlpack(data: Any, may_copy: bool) -> Array:
    if not (hasattr(data, "__dlpack__") and hasattr(data, "__dlpack_device__")):
        raise TypeError(f"from_dlpack: {type(data).__name__} has no __dlpack__ and __dlpack_device__; try asarray")
    if (array := share_gpu(data, may_copy)) is not None:
        return array
    kind, _ = data.__dlpack_device__()
    if kind not in (CPU, CUDA_HOST):
        raise BufferError(f"from_dlpack: cannot share memory on DLPack's device {kind}; move it to the CPU or to CUDA")
    return _core.from_capsule(_capsule(data), "cpu", _is_mutable(data), None, may_copy)


def share_host(host: NDArray[Any]) -> Array:
    if _dtypes.dtype(host.dtype) != host.dtype:
        raise ValueError(f"asarray: {host.dtype} is not laid out as on devices, and needs a copy; leave out copy=False")
    address, is_read_only = host.__array_interface__["data"]
    # A view, because NumPy refuses to resize an array in place while it has one.
    return _core.borrow_memory(
        address, host.dtype, host.shape, host.strides, "cpu", not is_read_only, host.view(), None, may_copy=False
    )


def _is_from(data: object, library: str, name: str) -> bool:
    return isinstance(data, getattr(sys.modules.get(library), name, ()))


def _is_mutable(data: object) -> bool:
    return not _is_from(data, "jax", "Array")


def _capsule(data: Any, **stream: int) -> object:
    try:
        return data.__dlpack__(max_version=DLPACK_VERSION, **stream)
    except TypeError:
        return data.__dlpack__(**stream)


def _share_on_cuda(data: Any, ordinal: int, may_copy: bool) -> Array:
    device = f"cuda:{ordinal}"
    if _is_from(data, "torch", "Tensor"):
        # DLPack orders only the way in. Knowing the producer's stream orders the way back too.
        stream = sys.modules["torch"].cuda.current_stream(ordinal).cuda_stream
        return _core.from_capsule(_capsule(data, stream=NO_STREAM), device, True, stream, may_copy)
    capsule = _capsule(data, stream=Queue.current(device).native_handle)
    return _core.from_capsule(capsule, device, _is_mutable(data), None, may_copy)


def _share_by_interface(data: Any, interface: dict[str, Any], may_copy: bool) -> Array:
    owner = data
    if _is_from(data, "cupy", "ndarray"):
        dtype, ordinal = data.dtype, data.device.id
        # CuPy's arrays do not keep their stream alive.
        owner = data, sys.modules["cupy"].cuda.get_current_stream()
    else:
        dtype, ordinal = _described_dtype(interface), _ordinal_holding(interface)
    if interface.get("mask") is not None:
        raise TypeError("asarray: masked arrays are not supported; pass the values and the mask apart")
    if _dtypes.dtype(dtype) != dtype:
        raise TypeError(f"asarray: {dtype} is not laid out as on devices; make the array with treadle.dtype of it")
    stream = interface.get("stream")
    if stream is not None and stream <= 0:
        raise ValueError(f"asarray: __cuda_array_interface__ has the stream {stream}; CUDA's default stream is 1")
    address, is_read_only = interface["data"]
    shape, strides = interface["shape"], interface.get("strides") or ()
    return _core.borrow_memory(
        address, dtype, shape, strides, f"cuda:{ordinal}", not is_read_only, owner, stream, may_copy
    )


def _described_dtype(interface: dict[str, Any]) -> np.dtype[Any]:
    plain: np.dtype[Any] = np.dtype(interface["typestr"])
    if plain.kind != "V" or "descr" not in interface:
        return plain
    return np.lib.format.descr_to_dtype(interface["descr"])


def _ordinal_holding(interface: dict[str, Any]) -> int:
    address = interface["data"][0]
    ordinal = 0 if 0 in interface["shape"] else _core.cuda_device_holding(address)
    if ordinal is None:
        raise ValueError(f"asarray: __cuda_array_interface__ has the address {address:#x}, which is on no GPU here")
    return ordinal

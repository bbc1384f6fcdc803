"""Arrays from the data of Python and of other libraries."""

from collections.abc import Sequence
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _dtypes
from ._array import Array
from ._core import Device
from ._devices import DeviceLike
from ._imported import share_dlpack, share_gpu, share_host
from ._operands import Order
from ._sharing import CPU, dlpack_device, inverse, memory_order

__all__ = ["array", "asanyarray", "asarray", "from_dlpack"]


def asarray(
    a: object,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
) -> Array:
    """An array of whatever NumPy makes one of, or of another library's array on a GPU.

    Arrays on a device are shared, and stay there unless another is named. Host data is copied, by default to the
    current device; with `copy=False` it is shared with `cpu`. `copy=False` raises ValueError where a copy is needed.
    """
    if order is not None:
        order = _checked_order(order)
    if isinstance(a, Array):
        is_plain = dtype is None and order is None and device is None and not copy
        return a if is_plain else _convert(a, dtype, order, device, copy)
    if (front := getattr(type(a), "__treadle_array__", None)) is not None:
        return _convert(front(a), dtype, order, device, copy)
    may_copy = copy is None or bool(copy)
    if type(a) is np.ndarray and dtype is None and order is None and may_copy and _is_ready(a):
        return _core.upload(a, a.shape, a.dtype, device)
    if (shared := share_gpu(a, may_copy)) is not None:
        return _convert(shared, dtype, order, device, copy)
    if not may_copy:
        return _convert(_share_with_cpu(a, device), dtype, order, None, copy)
    if _is_list(a, dtype) and isinstance(first := _core.first_array(a), Array):
        return _convert(_stack(a, dtype, first.device if device is None else device), None, order, None, None)
    return _upload(_on_host(a, dtype), dtype, order, device)


def asanyarray(
    a: object,
    dtype: DTypeLike | None = None,
    order: Order = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
) -> Array:
    """The same as `asarray`."""
    return asarray(a, dtype, order, device=device, copy=copy)


def array(
    object: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: Order = "K",
    ndmin: int = 0,
    device: DeviceLike = None,
) -> Array:
    """As `asarray`, but a copy by default, and with axes of extent 1 put in front until there are `ndmin`."""
    if ndmin > 64:
        raise ValueError(f"array: ndmin is {ndmin}, but an array has at most 64 axes")
    result = asarray(object, dtype, order, device=device, copy=copy)
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


def from_dlpack(x: object, /, *, device: DeviceLike = None, copy: bool | None = None) -> Array:
    """An array that shares the memory of `x`, on `cpu` or on its GPU, or a copy if another device is named."""
    shared = x if isinstance(x, Array) else share_dlpack(x, may_copy=copy is None or bool(copy))
    return _convert(shared, None, None, device, copy)


def _is_ready(host: NDArray[Any]) -> bool:
    return host.dtype.isbuiltin == 1 and host.flags.c_contiguous


def _is_list(data: object, dtype: DTypeLike | None) -> TypeGuard[Sequence[object]]:
    """For a struct or a vector, a tuple is one element."""
    if isinstance(data, tuple):
        return dtype is None or _dtypes.dtype(dtype).names is None
    return isinstance(data, list)


def _checked_order(order: Any) -> Any:
    if not isinstance(order, str) or order.upper() not in ("C", "F", "A", "K"):
        raise ValueError(f"asarray: the order must be 'C', 'F', 'A' or 'K', not {order!r}")
    return order.upper()


def _wanted_axes(data: Array | NDArray[Any], order: Order) -> list[int] | None:
    """The axes of a copy from the slowest to the fastest, or None for row-major order."""
    if data.ndim < 2 or order == "C":
        return None
    if order == "F" or (order == "A" and data.flags.f_contiguous and not data.flags.c_contiguous):
        return list(reversed(range(data.ndim)))
    return None if order == "A" else memory_order(data.shape, data.strides)


def _convert(source: Array, dtype: DTypeLike | None, order: Order, device: DeviceLike, copy: bool | None) -> Array:
    changes_dtype = dtype is not None and _dtypes.dtype(dtype) != source.dtype
    changes_order = (order == "C" and not source.flags.c_contiguous) or (order == "F" and not source.flags.f_contiguous)
    moves = device is not None and Device(device) != source.device
    if not (copy or changes_dtype or changes_order or moves):
        return source
    if copy is not None and not copy:
        raise ValueError(
            f"an array of {source.dtype} on {source.device} needs a copy to change its "
            f"{'dtype' if changes_dtype else 'device' if moves else 'order'}; leave out copy=False"
        )
    axes = _wanted_axes(source, order)
    result = source if axes is None else source.transpose(axes)
    if changes_dtype:
        result = _core.astype(result, dtype)
    if moves:
        result = _core.to_device(result, device)
    elif not changes_dtype:
        result = _core.copy(result, False)
    return result if axes is None else result.transpose(inverse(axes))


def _share_with_cpu(data: object, device: DeviceLike) -> Array:
    target = Device(device)
    if dlpack_device(target)[0] != CPU:
        raise ValueError(f"asarray: host data cannot reach {target} without a copy; leave out copy=False")
    if _has_only_dlpack(data):
        return share_dlpack(data, may_copy=False)
    return share_host(np.asarray(data, copy=False))


def _has_only_dlpack(data: object) -> bool:
    return hasattr(data, "__dlpack__") and not hasattr(data, "__array__")


def _on_host(data: Any, dtype: DTypeLike | None) -> NDArray[Any]:
    if _has_only_dlpack(data):
        data = share_dlpack(data, may_copy=True)
    if dtype is None:
        return np.asarray(data)
    layout = _dtypes.dtype(dtype)
    try:
        return np.asarray(data, layout)
    except ValueError:
        visible = _without_padding(layout)
        if visible == layout:
            raise
    values = np.asarray(data, visible)
    host = np.zeros(values.shape, layout)
    host.view(visible)[...] = values
    return host


def _without_padding(layout: np.dtype[Any]) -> np.dtype[Any]:
    """A vector of three lanes has a fourth field, which a tuple of three leaves out."""
    if layout.subdtype is not None:
        return np.dtype((_without_padding(layout.base), layout.shape))
    if layout.names is None or layout.fields is None:
        return layout
    names = layout.names[:3] if layout.names == ("s0", "s1", "s2", "padding0") else layout.names
    fields: Any = {
        "names": names,
        "formats": [_without_padding(layout[name]) for name in names],
        "offsets": [layout.fields[name][1] for name in names],
        "itemsize": layout.itemsize,
    }
    visible: np.dtype[Any] = np.dtype(fields)
    return visible


def _upload(host: NDArray[Any], dtype: DTypeLike | None, order: Order, device: DeviceLike) -> Array:
    layout = _dtypes.dtype(host.dtype)
    # Structs of one layout may differ in name, which only the dtype as it was given tells.
    element = dtype if dtype is not None and _dtypes.dtype(dtype).subdtype is None else host.dtype
    axes = _wanted_axes(host, order)
    dense = np.asarray(host if axes is None else host.transpose(axes), layout, order="C")
    result = _core.upload(dense, dense.shape, element, device)
    return result if axes is None else result.transpose(inverse(axes))


def _stack(items: Sequence[object], dtype: DTypeLike | None, device: DeviceLike) -> Array:
    """Lists that hold Arrays are put together on the device."""
    parts = [asarray(item, dtype, device=device) for item in items]
    if len(shapes := {part.shape for part in parts}) > 1:
        raise ValueError(f"asarray: the items of a list must have one shape, not {sorted(shapes)}")
    dtypes = {part.dtype for part in parts}
    common = parts[0].dtype if len(dtypes) == 1 else np.result_type(*dtypes)
    result = _core.empty((len(parts), *parts[0].shape), common, device)
    for position, part in enumerate(parts):
        result[position] = part
    return result

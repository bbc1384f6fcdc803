"""NumPy's text for an array, by NumPy's print options, from only the elements that are shown."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ._array import Array

_IMPLIED_TYPES = (np.bool_, np.int64, np.float64, np.complex128)


def to_str(array: Array) -> str:
    return str(np.asarray(array)) if array.ndim == 0 else _elements(array)


def to_repr(array: Array) -> str:
    details = []
    if _is_summarised(array) or (array.size == 0 and array.ndim > 1):
        details.append(f"shape={array.shape}")
    if array.size == 0 or array.dtype not in _IMPLIED_TYPES:
        details.append(f"dtype={array.dtype}")
    opening = "Array("
    text = opening + _elements(array, separator=", ", prefix=opening, suffix=")")
    if not details:
        return text + ")"
    ending = ", ".join(details) + ")"
    fits = len(f"{text}, {ending}".rpartition("\n")[2]) <= np.get_printoptions()["linewidth"]
    return f"{text}, {ending}" if fits else f"{text},\n{' ' * len(opening)}{ending}"


def _is_summarised(array: Array) -> bool:
    return array.size > np.get_printoptions()["threshold"]


def _elements(array: Array, **style: Any) -> str:
    if array.ndim == 0 or not _is_summarised(array):
        return np.array2string(np.asarray(array), **style)
    # One more position than the edges have makes NumPy leave a gap there.
    edge = np.get_printoptions()["edgeitems"]
    shown = [[*range(edge), n - 1, *range(n - edge, n)] if n > 2 * edge else range(n) for n in array.shape]
    return np.array2string(np.asarray(array[np.ix_(*shown)]), threshold=0, **style)

"""How NumPy's functions, given an Array, become ours."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

import treadle

from . import _core

#: NumPy's modules, and the path to ours. Where both have a name, it means the same.
_MODULES = {"numpy": (), "numpy.linalg": ("linalg",), "numpy.fft": ("fft",)}
_NO_VALUE = getattr(np, "_NoValue", object())
#: These dispatch on `like=`, which they do not pass on.
_MAKERS = {
    "arange",
    "array",
    "asanyarray",
    "asarray",
    "empty",
    "eye",
    "fromfunction",
    "full",
    "identity",
    "ones",
    "zeros",
}


def call_function(
    array: _core.ArrayBase, function: Callable[..., Any], types: Collection[type], args: Any, kwargs: dict[str, Any]
) -> Any:
    if not all(issubclass(kind, _core.ArrayBase | np.ndarray) for kind in types):
        return NotImplemented
    module, name = function.__module__, function.__name__
    if name in _MAKERS and kwargs.get("device") is None:
        kwargs = {**kwargs, "device": array.device}
    # Wrappers pass on NumPy's mark for an argument that was left out.
    kwargs = {key: value for key, value in kwargs.items() if value is not _NO_VALUE}
    return _find(module, name)(*args, **kwargs)


def call_ufunc(array: _core.ArrayBase, ufunc: np.ufunc, method: str, inputs: Any, kwargs: dict[str, Any]) -> Any:
    outputs = kwargs.get("out", ())
    if any(_has_own_ufuncs(operand) for operand in (*inputs, *outputs)):
        return NotImplemented
    name = ufunc.__name__
    path = () if method == "__call__" else (method,)
    function = _find("numpy" if getattr(np, name, None) is ufunc else "", name, *path)
    if not outputs:
        return function(*inputs, **kwargs)

    # An output on the host, as in `host += a`, goes to the device and back.
    stand_ins = [treadle.asarray(out, device=array.device) if isinstance(out, np.ndarray) else out for out in outputs]
    results = function(*inputs, **{**kwargs, "out": stand_ins[0] if len(outputs) == 1 else tuple(stand_ins)})
    for out, stand_in in zip(outputs, stand_ins, strict=True):
        if out is not stand_in:
            out[...] = np.asarray(stand_in)
    if len(outputs) == 1:
        return outputs[0]
    return tuple(result if out is None else out for out, result in zip(outputs, results, strict=True))


def _has_own_ufuncs(operand: object) -> bool:
    handler = getattr(type(operand), "__array_ufunc__", np.ndarray.__array_ufunc__)
    return handler is not np.ndarray.__array_ufunc__ and not isinstance(operand, _core.ArrayBase | _core.StandInBase)


def _find(module: str, *names: str) -> Callable[..., Any]:
    found: Any = treadle if module in _MODULES else None
    for name in (*_MODULES.get(module, ()), *names):
        found = getattr(found, name, None)
    if not callable(found):
        full_name = ".".join(filter(None, (module, *names)))
        raise TypeError(f"{full_name} does not run on devices; copy the array to the host first, with np.asarray(a)")
    function: Callable[..., Any] = found
    return function

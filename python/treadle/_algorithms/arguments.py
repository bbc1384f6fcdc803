"""What may be passed for an output or an argument. The compiled module asks here about what it does not know."""

from abc import ABC, abstractmethod

import numpy as np

import treadle

from .. import _core
from .._core import Device
from .._operands import SourceBase, is_array_like


class SinkBase(ABC):
    """Code that stores values, which is put together anew at each use so that it is never stale."""

    @abstractmethod
    def _resolve(self) -> _core.Sink: ...


def to_sink(output: object) -> _core.Sink:
    if isinstance(output, SinkBase):
        return output._resolve()
    raise TypeError(f"an output must be a treadle.Array, not {type(output).__name__}; convert it with asarray")


def to_argument(value: object, device: Device | None) -> object:
    if isinstance(value, SourceBase | SinkBase):
        return value._resolve()
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return value[()]
    if not is_array_like(value):
        raise TypeError(f"an argument is an array, a number, a Source or a Sink, not {type(value).__name__}")
    return _core.Source.of(treadle.asarray(value, device=device))

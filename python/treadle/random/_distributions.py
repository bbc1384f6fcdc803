"""NumPy's methods for each distribution, which generators, streams and computations share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from .._array import Array
from .._core import Device, Distribution
from .._imported import to_output
from .._operands import (
    ShapeLike,
    SourceBase,
    SourceLike,
    as_number,
    as_shape,
    is_array_like,
    to_source,
)
from .._stand_ins import StandIn, derive

_Result = TypeVar("_Result")


def _parameter(operation: str, name: str, value: Any) -> Any:
    """A Python number, a NumPy array, an Array or a Source. The compiled module judges their types."""
    if isinstance(value, Array | SourceBase):
        return value
    if isinstance(value, StandIn):
        return derive(lambda number: _parameter(operation, name, number), value)
    number = as_number(value)
    if isinstance(number, int | np.integer | np.bool_):
        return int(number) if operation == "integers" else float(number)
    if isinstance(number, float | np.floating):
        return int(number) if operation == "integers" and float(number).is_integer() else float(number)
    if isinstance(number, complex | np.complexfloating):
        return complex(number)
    if isinstance(value, np.generic) or not is_array_like(value):
        raise TypeError(f"{operation}: {name} must be a number, an array or a Source, not {type(value).__name__}")
    return np.asarray(value) if isinstance(value, list | tuple | range) else value


class Request(NamedTuple):
    """A distribution whose host arrays are on no device yet."""

    operation: str
    make: Callable[[Any, Any], Distribution]
    parameters: dict[str, Any]

    @classmethod
    def of(cls, operation: str, **given: Any) -> "Request":
        parameters = {name: _parameter(operation, name, value) for name, value in given.items()}
        return cls(operation, getattr(Distribution, operation), parameters)

    def device(self) -> Device | None:
        """That of the first Array among the parameters."""
        return next((value.device for value in self.parameters.values() if isinstance(value, Array)), None)

    def settle(
        self, size: ShapeLike | None, dtype: np.dtype[Any], device: Device | None
    ) -> tuple[Distribution, tuple[int, ...]]:
        """The distribution, and the shape to draw."""
        sources, shapes = [], {}
        device = device or self.device()
        for name, value in self.parameters.items():
            if isinstance(value, np.ndarray) and value.dtype.char in "dD" and dtype.char in "fF":
                # The device may lack float64.
                value = value.astype(np.float32 if value.dtype.kind == "f" else np.complex64)
            if not isinstance(value, int | float | complex | StandIn):
                value = value if isinstance(value, Array) else to_source(value, device)
                shapes[name] = value.shape
            sources.append(value)
        if size is not None or not shapes:
            return self.make(*sources), () if size is None else as_shape(size)
        try:
            return self.make(*sources), np.broadcast_shapes(*shapes.values())
        except ValueError:
            raise ValueError(f"{self.operation}: the shapes {shapes} do not broadcast together") from None

    def settle_into(self, out: Array, size: ShapeLike | None, dtype: Any) -> tuple[Distribution, Array]:
        """The distribution, and the array to fill."""
        array = to_output(out, self.operation)
        if size is not None and as_shape(size) != array.shape:
            raise ValueError(f"{self.operation}: size is {size}, but out has the shape {array.shape}")
        if dtype is not None and np.dtype(dtype) != array.dtype:
            raise TypeError(f"{self.operation}: dtype is {np.dtype(dtype)}, but out is of {array.dtype}")
        return self.settle(array.shape, array.dtype, array.device)[0], array


class Distributions(ABC, Generic[_Result]):
    """NumPy's methods. Parameters are numbers, arrays or Sources. Without a `size`, their broadcast shape is drawn."""

    @abstractmethod
    def _draw(self, request: Request, size: ShapeLike | None, dtype: Any, out: Array | None) -> _Result: ...

    def random(
        self, size: ShapeLike | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> _Result:
        """Reals strictly between 0 and 1."""
        return self.uniform(0, 1, size, dtype=dtype, out=out)

    def uniform(
        self,
        low: SourceLike = 0.0,
        high: SourceLike = 1.0,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Reals strictly between `low` and `high`."""
        return self._draw(Request.of("uniform", low=low, high=high), size, dtype, out)

    def integers(
        self,
        low: SourceLike,
        high: SourceLike = None,
        size: ShapeLike | None = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
        *,
        out: Array | None = None,
    ) -> _Result:
        """Integers from `low` up to `high`, or from 0 up to `low`. With `endpoint`, the upper bound is among them."""
        low, high = (0, low) if high is None else (low, high)
        low, high = _parameter("integers", "low", low), _parameter("integers", "high", high)
        if isinstance(high, int) and high == 1 << 64 and not endpoint:
            high, endpoint = high - 1, True
        bounds = {"low": low, "high": high}
        for name, bound in bounds.items():
            if isinstance(bound, int) and not -(1 << 63) <= bound < 1 << 64:
                raise ValueError(f"integers: {name} is {bound}, which no dtype holds")
        if dtype is None and out is None:
            dtype = np.int64
        request = Request("integers", lambda first, end: Distribution.integers(first, end, bool(endpoint)), bounds)
        return self._draw(request, size, dtype, out)

    def standard_normal(
        self, size: ShapeLike | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> _Result:
        """`normal` with a mean of 0 and a deviation of 1."""
        return self.normal(0, 1, size, dtype=dtype, out=out)

    def normal(
        self,
        loc: SourceLike = 0.0,
        scale: SourceLike = 1.0,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Normal values. With a complex `dtype`, each part has the deviation `scale` / sqrt(2)."""
        return self._draw(Request.of("normal", loc=loc, scale=scale), size, dtype, out)

    def standard_gamma(
        self, shape: SourceLike, size: ShapeLike | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> _Result:
        """`gamma` with a scale of 1."""
        return self.gamma(shape, 1, size, dtype=dtype, out=out)

    def gamma(
        self,
        shape: SourceLike,
        scale: SourceLike = 1.0,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Values with a density proportional to `x**(shape - 1) * exp(-x / scale)`."""
        return self._draw(Request.of("gamma", shape=shape, scale=scale), size, dtype, out)

    def vonmises(
        self,
        mu: SourceLike,
        kappa: SourceLike,
        size: ShapeLike | None = None,
        *,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
    ) -> _Result:
        """Angles from -pi to pi, with a density proportional to `exp(kappa * cos(x - mu))`."""
        return self._draw(Request.of("vonmises", mu=mu, kappa=kappa), size, dtype, out)

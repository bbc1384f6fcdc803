"""The array class: its transfers, views and operators."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

import treadle as tr
from treadle import _core
from treadle.compat import pyopencl as cl

from .._events import WaitList
from . import _layout
from ._arithmetic import arithmetic, common_type, comparison, converted, lazily
from ._base import ArrayBase, enqueued, required

if TYPE_CHECKING:
    from typing_extensions import Self

#: The default of a `queue` parameter for which None means no queue at all.
SAME_QUEUE: Any = object()
# These are lazy, where Treadle's `real` and `imag` are views.
_REAL, _IMAG = _core.unary_function("real"), _core.unary_function("imag")


class Array(ArrayBase):
    """An n-dimensional array in a context, with PyOpenCL's interface.

    `cq` is a queue, or a context for an array without one. With `data`, the array is a view of that Buffer;
    `offset` and `strides` are in bytes. The result of arithmetic is computed when it is needed, fused into whatever
    reads it.
    """

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("an array of no axes has no len()")
        return self.shape[0]

    def __bool__(self) -> bool:
        if self.ndim:
            raise ValueError(f"an array of shape {self.shape} is neither true nor false; use any() or all()")
        return bool(self.get())

    def __str__(self) -> str:
        return repr(self) if self.queue is None else str(self._array)

    def __repr__(self) -> str:
        name = f"cl.{type(self).__name__}"
        if self.queue is None:
            return f"<{name} of shape {self.shape} and dtype {self.dtype}, with no queue>"
        return name + repr(self.get()).removeprefix("array")

    # Transfers

    def _check_host(self, operation: str, host: NDArray[Any]) -> None:
        if host.size != self.size or host.dtype != self.dtype:
            raise TypeError(
                f"{operation}: the host array must have {self.size} elements of {self.dtype}, "
                f"not {host.size} of {host.dtype}"
            )

    def set(self, ary: NDArray[Any], queue: cl.CommandQueue | None = None, async_: bool | None = False) -> None:
        """Copies from a host array of the same size and dtype, which may be reused as soon as this returns."""
        self._check_host("set", ary)
        host = (ary.T if self._is_fortran else ary).reshape(self._laid_out.shape)
        if self.flags.forc:
            dense = np.ascontiguousarray(host).reshape(-1).view(np.uint8)
            self._update(lambda: _core.write_bytes(_layout.bytes_of(self._laid_out), dense), queue)
        else:
            self.setitem(..., host, queue)

    def get(self, queue: cl.CommandQueue | None = None, ary: NDArray[Any] | None = None) -> NDArray[Any]:
        """Copies to `ary`, or to a new host array of the same order, and returns that."""
        return self.get_async(queue, ary)[0]

    def get_async(
        self, queue: cl.CommandQueue | None = None, ary: NDArray[Any] | None = None
    ) -> tuple[NDArray[Any], cl.Event]:
        """`get`, with the event of the copy, which is complete already."""
        if ary is None:
            ary = np.empty(self.shape, self.dtype, order="F" if self._is_fortran else "C")
        self._check_host("get", ary)
        host = ary.T if self._is_fortran else ary
        dense = host if host.flags.c_contiguous else np.empty(host.shape, host.dtype)
        event = enqueued(queue or self.queue, lambda: _core.download(self._laid_out, dense))[1]
        if dense is not host:
            host[...] = dense
        return ary, event

    def map_to_host(
        self,
        queue: cl.CommandQueue | None = None,
        flags: int | None = None,
        is_blocking: bool = True,
        wait_for: WaitList = None,
    ) -> Any:
        """`enqueue_map_buffer` of the elements. Unless it blocks, the event follows the host array."""
        queue, buffer = required(queue or self.queue), self.base_data
        if buffer is None:
            return self.get(queue) if is_blocking else self.get_async(queue)
        host, event = cl.enqueue_map_buffer(
            queue,
            buffer,
            cl.map_flags.READ | cl.map_flags.WRITE if flags is None else flags,
            self.offset,
            self.shape,
            self.dtype,
            strides=self.strides,
            wait_for=wait_for,
            is_blocking=is_blocking,
        )
        return host if is_blocking else (host, event)

    def copy(self, queue: cl.CommandQueue | None = SAME_QUEUE) -> Self:
        """A dense copy, which has the queue that is given."""
        queue = self.queue if queue is SAME_QUEUE else queue
        result = self._compute(self._laid_out.copy, queue, is_fortran=self._is_fortran)
        result.queue = queue
        return result

    def reverse(self, queue: cl.CommandQueue | None = None) -> Self:
        """A copy with the elements backwards."""
        return self._compute(lambda: tr.flip(self._laid_out).copy(), queue, is_fortran=self._is_fortran)

    def fill(self, value: Any, queue: cl.CommandQueue | None = None, wait_for: WaitList = None) -> Self:
        """Sets every element, and returns this array."""
        self.setitem(..., value, queue, wait_for)
        return self

    # Subscripts and views

    def __getitem__(self, index: Any) -> Self:
        key = _unwrapped(index if isinstance(index, tuple) else (index,))
        if not _layout.is_basic(key):
            return self._compute(lambda: self._array[key])
        # With an ellipsis, even one element is a view.
        return self._viewed(self._stored[key if ... in key else (*key, ...)])

    def setitem(
        self, subscript: Any, value: Any, queue: cl.CommandQueue | None = None, wait_for: WaitList = None
    ) -> None:
        """`self[subscript] = value`, on a queue and after events."""

        def work() -> None:
            target, values = self._array, _unwrapped(value)
            if self.dtype != target.dtype and not isinstance(values, tr.Array):
                values = np.asarray(values, self.dtype, order="C").view(target.dtype)
            target[_unwrapped(subscript)] = values

        self._update(work, queue, wait_for)

    def __setitem__(self, subscript: Any, value: Any) -> None:
        self.setitem(subscript, value)

    def reshape(self, *shape: Any, order: str = "C") -> Self:
        """A view with another shape, of which one extent may be -1. It is an error if that needs a copy."""
        extents = shape[0] if len(shape) == 1 else shape
        if order not in ("C", "F"):
            raise ValueError(f"reshape: the order is 'C' or 'F', not {order!r}")
        return self._viewed(_layout.reshaped(self._stored, extents, order))

    def ravel(self, order: str = "C") -> Self:
        """A view with one axis."""
        return self.reshape(self.size, order=order)

    def view(self, dtype: DTypeLike | None = None) -> Self:
        """The same bytes as another dtype. If its size differs, the axis of the smallest stride is rescaled."""
        self._memory.settle()
        alias = self._alias()
        if dtype is not None:
            alias.dtype = np.dtype(dtype)
            alias._laid_out = self._laid_out.view(_layout.element_type(alias.dtype))
        return alias

    def squeeze(self) -> Self:
        """A view without the axes of extent 1."""
        return self._viewed(tr.squeeze(self._stored))

    def transpose(self, axes: Sequence[int] | None = None) -> Self:
        """A view with the axes in this order; by default, reversed."""
        return self._viewed(tr.transpose(self._stored, axes))

    @property
    def T(self) -> Self:
        """A view with the axes reversed."""
        return self.transpose()

    # Arithmetic

    #: NumPy's scalars leave their operators to arrays of a higher priority.
    __array_priority__ = 100
    __hash__ = None  # type: ignore[assignment]

    __add__, __radd__, __iadd__ = arithmetic(operator.add)
    __sub__, __rsub__, __isub__ = arithmetic(operator.sub)
    __mul__, __rmul__, __imul__ = arithmetic(operator.mul)
    __truediv__, __rtruediv__, __itruediv__ = arithmetic(operator.truediv)
    __pow__, __rpow__, __ipow__ = arithmetic(operator.pow)
    __and__, __rand__, __iand__ = arithmetic(operator.and_)
    __or__, __ror__, __ior__ = arithmetic(operator.or_)
    __xor__, __rxor__, __ixor__ = arithmetic(operator.xor)
    __eq__, __ne__ = comparison(operator.eq), comparison(operator.ne)
    __lt__, __le__ = comparison(operator.lt), comparison(operator.le)
    __gt__, __ge__ = comparison(operator.gt), comparison(operator.ge)

    def __pos__(self) -> Self:
        return self

    def __neg__(self) -> Self:
        return self._mapped(operator.neg)

    def __abs__(self) -> Self:
        return self._mapped(operator.abs)

    def __invert__(self) -> Self:
        return self._mapped(operator.invert)

    def mul_add(self, selffac: Any, other: Any, otherfac: Any, queue: cl.CommandQueue | None = None) -> Array:
        """`selffac * self + otherfac * other`, in the type of `self + other`."""
        dtype = common_type(self, other)

        def combine(x: Any, y: Any) -> Any:
            return dtype.type(selffac) * converted(x, dtype) + dtype.type(otherfac) * converted(y, dtype)

        return lazily(combine, self, other, queue=queue)

    def astype(self, dtype: DTypeLike, queue: cl.CommandQueue | None = None) -> Self:
        """A new array of the elements as another type."""
        if np.dtype(dtype) == self.dtype:
            return self.copy(queue or self.queue)
        return self._mapped(lambda values: values.astype(dtype), queue)

    @property
    def real(self) -> Self:
        """A new array of the real parts; or this array, if it is not complex."""
        return self._mapped(_REAL) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> Self:
        """A new array of the imaginary parts."""
        if self.dtype.kind == "c":
            return self._mapped(_IMAG)
        return self._compute(lambda: tr.zeros_like(self._laid_out, order="C"), is_fortran=self._is_fortran)

    def conj(self) -> Self:
        """A new array of the conjugates; or this array, if it is not complex."""
        return self._mapped(tr.conj) if self.dtype.kind == "c" else self

    conjugate = conj

    def any(self, queue: cl.CommandQueue | None = None, wait_for: WaitList = None) -> Self:
        """Whether any element is not zero, as an int8 of no axes."""
        return self._compute(lambda: tr.any(self._laid_out).view(np.int8), queue, wait_for)

    def all(self, queue: cl.CommandQueue | None = None, wait_for: WaitList = None) -> Self:
        """Whether no element is zero, as an int8 of no axes."""
        return self._compute(lambda: tr.all(self._laid_out).view(np.int8), queue, wait_for)


def _unwrapped(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(part._array if isinstance(part, Array) else part for part in value)
    return value._array if isinstance(value, Array) else value

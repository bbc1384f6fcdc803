"""Computations, transformations, and what their code gets for its arrays."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from .. import _core
from .._algorithms import Sink, Source
from .._algorithms.operands import device_among
from .._core import Device
from .._devices import DeviceLike
from .._operands import ConnectedBase, ShapeLike
from ._signature import ArrayType, Parameter, packed, unpacked
from ._typed import run_while_compiling


class _NoArray(ConnectedBase):
    def _refuse(self, *arguments: object) -> NoReturn:
        raise TypeError(
            "a parameter of a computation is a Source or a Sink, and no Array; outside kernels, "
            "use map(f, x), evaluate(x) and evaluate(values, out=y)"
        )

    __setitem__ = __neg__ = __abs__ = __pow__ = __matmul__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __radd__ = __rsub__ = __rmul__ = __rtruediv__ = _refuse


class _Input(_NoArray, Source):
    def __init__(self, connection: _core.Connection, source: _core.Source) -> None:
        self._connection, self._make = connection, lambda: source


class _Typed(_NoArray):
    def __init__(self, connection: _core.Connection | _core.View, type: ArrayType) -> None:
        self._connection = connection
        self.shape: tuple[int, ...] = type.shape
        self.dtype: np.dtype[Any] = type.dtype
        self.ndim, self.size = type.ndim, type.size


class _Output(_Typed, Sink):
    def __init__(self, connection: _core.Connection, type: ArrayType, sink: _core.Sink) -> None:
        super().__init__(connection, type)
        self._make = lambda: sink


class InOut(_Typed):
    """What a body gets for an in-out parameter. Kernels and nested computations take it whole."""

    #: For other calls.
    source: Source
    sink: Sink


def _given_for(parameter: Parameter, given: Any) -> object:
    if parameter.role == "scalar":
        return given
    connection, source, sink = given
    if parameter.role != "inout":
        return _Input(connection, source) if sink is None else _Output(connection, parameter.type, sink)
    both = InOut(connection, parameter.type)
    both.source, both.sink = _Input(connection, source), _Output(connection, parameter.type, sink)
    return both


def _run_element(function: Callable[..., object], count: int, *rest: Any) -> Any:
    return function(rest[count:], *rest[:count])


def _element_code(signature: Iterable[Parameter], function: Callable[..., object]) -> tuple[Any, Any, Any]:
    parts = packed(signature)

    def prepare(views: list[_core.View | None], rank: int) -> tuple[object, tuple[object, ...]]:
        given = (... if view is None else _Typed(view, part[2]) for view, part in zip(views, parts, strict=True))
        return _run_element, (function, len(parts), *given, *[...] * rank)

    return parts, function, prepare


@run_while_compiling
def _refuse_groups() -> NoReturn:
    raise ValueError("flat_index: the groups must add up to the array's number of axes")


def flat_index(array: Any, groups: Sequence[int], indices: Sequence[Any]) -> Any:
    """The position in `array.flat` of an element, from one index for each group of neighbouring axes.

    `groups` gives the number of axes in each: in a shape (2, 3, 4), the groups (2, 1) take the indices of (6, 4).
    """
    if sum(groups) != array.ndim:
        _refuse_groups()
    flat, axis = np.int64(0), 0
    for count, index in zip(groups, indices, strict=True):
        for extent in array.shape[axis : axis + count]:
            flat = flat * extent
        flat, axis = flat + index, axis + count
    return flat


class Transformation:
    """Per-element code with inputs, outputs and scalars, which `Computation.connect` compiles into kernels.

    The function gets the tuple of indices, and then each parameter. It is compiled when it is connected, and what it
    captures is read then: arrays by reference, and numbers by value.
    """

    def __init__(self, signature: Iterable[Parameter], function: Callable[..., object]) -> None:
        self._made = _core.Transformation.of(*_element_code(signature, function))

    @property
    def signature(self) -> tuple[Parameter, ...]:
        """Its parameters."""
        return unpacked(self._made.signature())

    def __repr__(self) -> str:
        return _outline(self)


class Computation:
    """A signature, and a body that makes Treadle's calls on its parameters. It never changes.

    The body gets, in order, a Source for each input, a Sink for each output, an InOut for each in-out array, and a
    number for each scalar. Kernels index all three like arrays. It mostly runs while a Plan records it, so the rules of
    Plan apply. `in_place` promises the right result when an output overlaps an input, as any single call other than a
    kernel gives; without it, such an input is copied first.
    """

    def __init__(
        self, signature: Iterable[Parameter], body: Callable[..., object], *, name: str = "", in_place: bool = False
    ) -> None:
        if not callable(body):
            raise TypeError(f"Computation: the body must be a function, not {type(body).__name__}")
        parameters = tuple(signature)
        parts = packed(parameters)

        def run(given: list[Any]) -> None:
            if body(*map(_given_for, parameters, given)) is not None:
                raise TypeError("Computation: the body returned a value; give results to the outputs")

        self._made = _core.Computation.of(parts, run, name or getattr(body, "__name__", "computation"), in_place)

    @property
    def signature(self) -> tuple[Parameter, ...]:
        """The parameters that a call needs."""
        return unpacked(self._made.signature())

    def __repr__(self) -> str:
        return _outline(self)

    def __getitem__(self, name: str) -> Parameter:
        """The parameter of that name."""
        return unpacked([self._made.parameter(name)])[0]

    def connect(self, parameter: str, transformation: Transformation, connector: str, /, **names: str) -> "Computation":
        """The computation with a transformation on one of its arrays, which leaves the signature.

        A `connector` that is an output of the transformation feeds that parameter, and one that is an input takes its
        values. The keywords give each other parameter of the transformation its name in the new signature; one that is
        there already is shared.
        """
        if not isinstance(transformation, Transformation):
            raise TypeError(f"connect: it needs a Transformation, not {type(transformation).__name__}")
        return computation_of(self._made.connect(parameter, transformation._made, connector, list(names.items())))

    def with_layout(self, parameter: str, strides: Sequence[int] | None, offset: int | None = None) -> "Computation":
        """The computation with other strides, or an offset, for one of its arrays. See ArrayType."""
        own = self[parameter].type
        return computation_of(self._made.with_layout(parameter, ArrayType(own.shape, own.dtype, strides, offset)))

    def compile(self, device: DeviceLike = None) -> "Compiled":
        """Compiles all its kernels, and records them. It needs no arrays."""
        return Compiled(self._made.compile(device))

    def __call__(self, /, *arguments: Any, **keywords: Any) -> None:
        """Runs the body now; within another body, that nests it. Arrays may have any strides."""
        self._made.call(arguments, keywords, device_among(*arguments, *keywords.values()))


@dataclass(frozen=True, repr=False)
class Compiled:
    """A computation that is ready on one device, from `Computation.compile`. Any thread may call it."""

    _made: _core.Compiled

    @property
    def signature(self) -> tuple[Parameter, ...]:
        """The parameters that a call needs."""
        return unpacked(self._made.signature())

    @property
    def device(self) -> Device:
        """Where it runs."""
        return self._made.device()

    @property
    def launches(self) -> int:
        """The kernels of a call whose arguments do not overlap."""
        return self._made.launches()

    @property
    def temporary_bytes(self) -> int:
        """The memory that the temporaries of such a call take."""
        return self._made.temporary_bytes()

    def __call__(self, /, *arguments: Any, **keywords: Any) -> None:
        """Takes arrays of exactly the signature's types, and numbers, by position or by name."""
        self._made.call(arguments, keywords)

    def __repr__(self) -> str:
        return _outline(self)


def _outline(owner: Transformation | Computation | Compiled) -> str:
    def describe(one: Parameter) -> str:
        if one.role != "scalar":
            return f"{one.name}: {one.role} {one.type.dtype} {one.type.shape}"
        return f"{one.name}: {one.type.dtype}" + ("" if one.default is None else f" = {one.default}")

    return f"<{type(owner).__name__} ({', '.join(map(describe, owner.signature))})>"


def computation_of(made: _core.Computation) -> Computation:
    result = object.__new__(Computation)
    result._made = made
    return result


def transformation_of(made: _core.Transformation) -> Transformation:
    result = object.__new__(Transformation)
    result._made = made
    return result


def pure_parallel(
    code: Transformation | Iterable[Parameter],
    function: Callable[..., object] | None = None,
    /,
    *,
    guide: ShapeLike | None = None,
) -> Computation:
    """Runs a Transformation, or a signature and a function like one's, once for each index of a `guide` shape.

    By default that is the shape of the first array. The code may load and store anywhere, and have in-out arrays.
    """
    if isinstance(code, Transformation) and function is None:
        return computation_of(code._made.pure_parallel(guide))
    if isinstance(code, Transformation) or function is None:
        raise TypeError("pure_parallel: it takes a Transformation, or a signature and a function")
    return computation_of(_core.Computation.pure_parallel(*_element_code(code, function), guide))

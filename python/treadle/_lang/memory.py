"""Arrays in device, local and private memory, and the places of their elements."""

import functools
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

import treadle

from .. import _core, _operands
from .._array import Array
from .._core import DType, Local, Read
from . import hosts, types
from .conversion import on_device, parts_of, raw_as, raw_for
from .reads import ARGUMENTS
from .state import Block, Leaf, builder, current
from .values import Host, Number, Symbol, Thing, Value, is_valid, type_of, typed_value

_LONGEST_SHORT_TABLE = 32
_MOST_TABLE_AXES = 8
_COPIED = "it is only a copy of what was passed, so the write would be lost; pass a treadle.Array"


@dataclass
class Place:
    """An element, or a part of one."""

    ref: _core.Ref
    #: Why it cannot be written, if it cannot.
    refusal: str = ""
    #: The array and the indices of a whole element.
    whole: "tuple[Memory, tuple[Thing, ...]] | None" = None

    def load(self) -> Value:
        value = typed_value(self.ref.value)
        value.place, value.is_copy = self, True
        return value

    def raw_to_store(self, thing: Thing) -> _core.Value:
        if self.refusal:
            raise TypeError(f"this array cannot be written: {self.refusal}")
        dtype = self.ref.value.type
        assert dtype is not None
        return raw_for(to_number(thing), dtype, "the element")

    def store(self, thing: Thing) -> None:
        builder().store(self.ref, self.raw_to_store(thing))


class Storage(ABC):
    dtype: DType
    ndim: int
    refusal = ""
    block = Block()

    @abstractmethod
    def extent(self, axis: int | None) -> Thing:
        """The size, without an axis."""

    @abstractmethod
    def view(self) -> _core.View: ...

    def refer(self, indices: list[_core.Value]) -> _core.Ref:
        """One index is a flat one."""
        view = self.view()
        return builder().refer_flat(view, indices[0]) if len(indices) == 1 else builder().refer_at(view, indices)


class Passed(Storage):
    """An Array, or Local memory, from the host."""

    def __init__(self, host: Host, refusal: str = "") -> None:
        self.host, self.refusal = host, refusal
        if isinstance(host.target, Local):
            self.dtype, self.ndim = DType.of(hosts.attribute(host, "dtype")), 1
            types.note_precision(self.dtype)
        else:
            form = _core.ArrayForm(host.target)
            self.dtype, self.ndim = form.type, form.ndim

    def extent(self, axis: int | None) -> Thing:
        array = self.host.target
        if isinstance(array, Local):
            return hosts.attribute(self.host, "count")
        return hosts.read(Read.extent, (self.host,), axis, lambda: array.size if axis is None else array.shape[axis])

    def view(self) -> _core.View:
        if isinstance(self.host.target, Local) and builder().group_shape() is None:
            raise TypeError("only a Kernel has local memory")
        view: _core.View = current().leaf(
            Leaf(self.host.slot, self.dtype, True), lambda: parameter(builder(), self.host.target)
        )
        return view


class Connected(Storage):
    """An array of a computation or transformation, behind which there may be code instead of memory."""

    def __init__(self, owner: Host) -> None:
        self.owner, self.connection = owner, hosts.attribute(owner, "_connection")
        self.dtype, self.ndim = DType.of(hosts.attribute(owner, "dtype")), hosts.fix(hosts.attribute(owner, "ndim"))
        types.note_precision(self.dtype)

    def extent(self, axis: int | None) -> Thing:
        if axis is None:
            return hosts.attribute(self.owner, "size")
        return hosts.item(hosts.attribute(self.owner, "shape"), axis)

    def view(self) -> _core.View:
        if isinstance(self.connection.target, _core.View):
            return self.connection.target
        if not current().is_kernel:
            raise TypeError("only a kernel or a nested computation, such as pure_parallel, can index this parameter")
        view: _core.View = current().leaf(
            Leaf(self.connection.slot, self.dtype, True),
            lambda: builder().view_parameter(self.dtype, self.ndim, True, False),
        )
        return view


def parameter(build: _core.Builder, array: Array | Local) -> _core.View:
    """A new parameter of the current trace."""
    if isinstance(array, Local):
        return build.view_parameter(array.dtype, 1, True, True)
    form = _core.ArrayForm(array)
    return build.view_parameter(form.type, form.ndim, form.is_contiguous, False)


class Fixed(Storage):
    """An array that the kernel makes, whose shape is known while compiling."""

    def __init__(self, shape: tuple[int, ...], dtype: DType) -> None:
        if not shape or min(shape) < 1:
            raise ValueError(f"an array that is made here needs an axis and an element, but has the shape {shape}")
        self.shape, self.dtype, self.ndim, self.block = shape, dtype, len(shape), current().block

    def extent(self, axis: int | None) -> int:
        return math.prod(self.shape) if axis is None else self.shape[axis]


class Shared(Fixed):
    def __init__(self, shape: tuple[int, ...], dtype: DType) -> None:
        super().__init__(shape, dtype)
        self._view = builder().local_array(shape, dtype)

    def view(self) -> _core.View:
        return self._view


class Private(Fixed):
    def __init__(self, shape: tuple[int, ...], dtype: DType, is_cleared: bool) -> None:
        super().__init__(shape, dtype)
        self._address = builder().variable(DType.array(dtype, min(math.prod(shape), 1 << 30)), is_cleared)

    def view(self) -> _core.View:
        raise TypeError("a private array cannot be passed to a Snippet")

    def refer(self, indices: list[_core.Value]) -> _core.Ref:
        build = builder()
        flat = indices[0]
        for index, extent in zip(indices[1:], self.shape[1:], strict=False):
            flat = build.apply("add", [build.apply("multiply", [flat, build.constant(extent, types.INT32)]), index])
        return build.refer_within(self._address, flat)


class Drawn(Storage):
    """A random Stream, each of whose elements is computed where it is read."""

    refusal = "it is a random Stream, which is stored nowhere"

    def __init__(self, host: Host) -> None:
        self.host, self.dtype = host, DType.of(hosts.attribute(host, "_dtype"))
        self._shape = hosts.attribute(host, "_shape")
        self.ndim = hosts.fix(hosts.compute(len, self._shape))
        types.note_precision(self.dtype)

    def extent(self, axis: int | None) -> Thing:
        return hosts.compute(math.prod, self._shape) if axis is None else hosts.item(self._shape, axis)

    def view(self) -> _core.View:
        return uploaded(self.host).storage.view()

    def element(self, flat: _core.Value) -> _core.Value:
        engine, family = (hosts.fix(hosts.attribute(self.host, name)) for name in ("_engine", "_family"))
        raws = [on_device(number).raw for number in parts_of(hosts.attribute(self.host, "_arguments"))]
        if not raws:
            raise TypeError("a Stream can be called only if its parameters are numbers; index this one")
        return _core.random_element(builder(), engine, family, self.dtype.dtype, raws, flat)

    def refer(self, indices: list[_core.Value]) -> _core.Ref:
        build = builder()
        flat = indices[0] if indices else build.constant(0, types.INT32)
        for axis, index in enumerate(indices[1:], 1):
            flat = build.apply("add", [build.apply("multiply", [flat, raw_as(self.extent(axis), types.INT64)]), index])
        address = build.variable(self.dtype, False)
        build.store(build.refer(address), self.element(flat))
        return build.refer(address)


@dataclass(eq=False, repr=False)
class Memory(Symbol):
    """An array, or the part of it that some first indices select."""

    storage: Storage
    prefix: tuple[Thing, ...] = ()
    #: If it is seen as one axis in row-major order, the position of its first element.
    start: Thing = field(default=None)

    @property
    def ndim(self) -> int:
        return 1 if self.start is not None else self.storage.ndim - len(self.prefix)

    @property
    def is_whole(self) -> bool:
        return not self.prefix and (self.start is None or (isinstance(self.start, int) and self.start == 0))

    def extent_along(self, axis: int) -> Thing:
        return self.storage.extent(None if self.start is not None else len(self.prefix) + axis)

    def flattened(self) -> "Memory":
        if self.prefix and self.ndim != 1:
            raise TypeError("only a whole array can be seen as flat")
        return self if self.ndim == 1 else replace(self, start=0)

    def place_at(self, indices: tuple[Thing, ...]) -> Place:
        """There is an index for each axis, and none is negative."""
        raws = [_raw_index(index) for index in (*self.prefix, *indices)]
        if self.start is not None and not self.is_whole:
            raws = [builder().apply("add", [_raw_index(self.start), raws[0]])]
        return Place(self.storage.refer(raws), self.storage.refusal, (self, indices))

    def describe(self) -> str:
        return f"an array of {self.storage.dtype.name} with {self.ndim} {'axis' if self.ndim == 1 else 'axes'}"

    def is_valid(self) -> bool:
        return self.storage.block.is_open and is_valid((*self.prefix, self.start))


def _raw_index(index: Thing) -> _core.Value:
    return raw_as(index, type_of(index).dtype) if not isinstance(index, Value) else (index.wide or index).raw


def as_memory(thing: Thing) -> Thing:
    """An array of any library as Memory; anything else as it is."""
    if not isinstance(thing, Host) or isinstance(thing, Number):
        return thing
    found = thing.target
    if isinstance(found, Array | Local):
        return Memory(Passed(thing))
    if isinstance(found, _operands.ConnectedBase) and (
        current().is_kernel or not isinstance(found, _operands.SourceBase)
    ):
        return Memory(Connected(thing))
    if isinstance(found, _operands.SourceBase) and hosts.compute(_is_drawn, thing):
        return Memory(Drawn(thing))
    is_array = _operands.is_array_like(found) and not isinstance(found, list | tuple | range)
    if not is_array and not isinstance(found, _operands.SourceBase):
        return thing
    return uploaded(thing, "" if hosts.compute(hasattr, thing, "__cuda_array_interface__") else _COPIED)


def _is_drawn(source: object) -> bool:
    return isinstance(source, treadle.random.Stream) and bool(source._arguments)


def uploaded(host: Host, refusal: str = _COPIED) -> Memory:
    """It is copied anew for each launch."""
    arguments = Host(ARGUMENTS, current().reads.objects)
    return Memory(Passed(hosts.compute(_upload, host, arguments), refusal))


def _upload(data: Any, arguments: tuple[object, ...] | None) -> Array:
    if isinstance(data, _operands.SourceBase):
        return treadle.evaluate(data)  # type: ignore[no-any-return]
    device = next((argument.device for argument in arguments or () if isinstance(argument, Array)), None)
    return treadle.asarray(data, device=device)


def is_long_table(thing: Thing) -> bool:
    """Whether this is a list of too many numbers to pass one by one."""
    return isinstance(thing, Host) and type(thing.target) in (list, tuple) and hosts.compute(_is_long_table, thing)


def _is_long_table(sequence: Any) -> bool:
    size = 1
    # A list may contain itself.
    for _ in range(_MOST_TABLE_AXES):
        if type(sequence) not in (list, tuple) or not sequence:
            break
        size, sequence = size * len(sequence), sequence[0]
    return size > _LONGEST_SHORT_TABLE and isinstance(sequence, int | float | complex | np.number)


@functools.cache
def _table_maker(real: np.dtype[Any]) -> Any:
    def make_table(numbers: Any) -> np.ndarray[Any, Any]:
        table = np.asarray(numbers)
        return table.astype({"f": real, "c": np.result_type(real, 1j)}.get(table.dtype.kind, table.dtype))

    return make_table


def table_of(numbers: Host) -> Memory:
    """A list of numbers from the host as an array, in the precision of Python's floats here."""
    return uploaded(hosts.compute(_table_maker(current().real.dtype), numbers))


def to_number(thing: Thing) -> Thing:
    """An array of no axes stands for its element."""
    thing = as_memory(thing)
    return thing.place_at(()).load() if isinstance(thing, Memory) and thing.ndim == 0 else thing

"""Particle sets."""

import operator
from collections.abc import Iterator, Mapping
from typing import Any, Final, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .. import _core
from .._array import Array
from .._devices import DeviceLike
from .._numerics._arguments import array_of, integers_of, values_of
from .._operands import ArrayLike, SourceBase, SourceLike, to_array, to_values

__all__ = ["ParticleSet", "Rearrangement", "Tag"]

_PICKLE_VERSION = 1


class Tag:
    """The values of the int32 property "tag", which every set has."""

    real: Final = 0
    remote: Final = 1
    ghost: Final = 2


class Rearrangement(NamedTuple):
    """The `count` of particles that were removed or, from `align`, are real; and the index that each had before."""

    count: int  # type: ignore[assignment]  # It hides the method of tuples.
    map: Array


class ParticleSet:
    """Particles with named properties, from their number or from arrays whose first axis runs over them.

    `particles[name]` is a contiguous array with a row for each particle, or a constant, which belongs to no particle.
    Changing the number or order of particles moves all properties together into new arrays, so take them from the set
    again afterwards. A call that fails changes nothing. Negative indices count from the end.
    """

    def __init__(self, particles: SupportsIndex | Mapping[str, SourceLike] = 0, *, device: DeviceLike = None) -> None:
        if isinstance(particles, Mapping):
            placed = (values.device for values in particles.values() if isinstance(values, Array))
            home = _core.ParticleSet.of_size(0, next(placed, None) if device is None else device)
            arrays = [treadle.asarray(_array_on(values, home.device), device=device) for values in particles.values()]
            self._set = _core.ParticleSet.of_arrays(particles, arrays) if arrays else home
        elif isinstance(particles, int | np.integer):
            self._set = _core.ParticleSet.of_size(int(particles), device)
        else:
            raise TypeError(f"ParticleSet: give a size or a dict of arrays, not {type(particles).__name__}")

    def __len__(self) -> int:
        return self._set.size

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._set.contains(name)

    def __iter__(self) -> Iterator[str]:
        raise TypeError("a ParticleSet is not iterable; go through its properties or constants")

    def __getitem__(self, name: str) -> Array:
        if name not in self:
            raise KeyError(f"the set has no {name!r}; it has {', '.join(self.properties + self.constants)}")
        return self._set.array(name)

    def __setitem__(self, name: str, values: SourceLike) -> None:
        """Writes the elements of a property or constant. `add` makes a new one."""
        self[name][...] = values

    def __repr__(self) -> str:
        described = (f"{name}: {self[name].dtype}{list(self[name].shape[1:]) or ''}" for name in self.properties)
        constants = f"; constants {', '.join(self.constants)}" if self.constants else ""
        return f"<ParticleSet of {len(self)} on {self.device.id}: {', '.join(described)}{constants}>"

    def __getstate__(self) -> tuple[Any, ...]:
        properties = {name: (self[name], self.fill_value(name)) for name in self.properties}
        return _PICKLE_VERSION, properties, {name: self[name] for name in self.constants}

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if state[0] != _PICKLE_VERSION:
            raise ValueError(f"this set was pickled in format {state[0]}, which needs a later release of Treadle")
        _, properties, constants = state
        self._set = _core.ParticleSet.of_arrays(["tag"], [properties["tag"][0]])
        for name, (values, fill_value) in properties.items():
            if name != "tag":
                self.add(name, values, fill_value=fill_value)
        for name, values in constants.items():
            self.add_constant(name, values)

    @property
    def device(self) -> _core.Device:
        """Where the arrays are."""
        return self._set.device

    @property
    def properties(self) -> tuple[str, ...]:
        """Their names, in alphabetical order."""
        return tuple(self._set.properties())

    @property
    def constants(self) -> tuple[str, ...]:
        """Their names, in alphabetical order."""
        return tuple(self._set.constants())

    def stride(self, name: str) -> int:
        """The components that each particle has of a property."""
        return self._set.stride(name)

    def fill_value(self, name: str) -> Any:
        """What each component of a property is for a new particle."""
        return self._set.fill_value(name)

    def copy(self) -> "ParticleSet":
        """A set that shares nothing with this one."""
        return _holding(self._set.copy())

    def add(
        self,
        name: str,
        values: SourceLike = None,
        *,
        dtype: DTypeLike | None = None,
        stride: int | None = None,
        fill_value: Any = None,
    ) -> None:
        """A new property: a copy of `values`, which have a row for each particle or are flat, or else of `dtype`.

        By default the stride is the length of a row, or 1, and new particles get zeros.
        """
        if values is None:
            self._set = self._set.add_filled(name, dtype, stride, fill_value)
        elif isinstance(values, type | str | np.dtype):
            raise TypeError(f"add: {values!r} is no array of values; pass a type as dtype=")
        else:
            array = _array_on(values if dtype is None else to_values(values, treadle.dtype(dtype)), self.device, dtype)
            self._set = self._set.add(name, array if dtype is None else array.astype(dtype), stride, fill_value)

    def add_constant(self, name: str, values: SourceLike) -> None:
        """A new constant, which holds a copy of the values."""
        self._set = self._set.add_constant(name, _array_on(values, self.device))

    def drop(self, name: str) -> None:
        """Takes a property or constant out of the set."""
        self._set = self._set.drop(name)

    def resize(self, size: SupportsIndex) -> None:
        """Cuts particles off the end, or adds some that hold the fill values."""
        self._set = self._set.resize(operator.index(size))

    def append(self, particles: "ParticleSet | Mapping[str, SourceLike]") -> None:
        """Adds particles at the end. The values have a row for each, or are flat. Other properties get fill values."""
        if isinstance(particles, ParticleSet):
            particles = {name: particles[name] for name in particles.properties}
        if not isinstance(particles, Mapping):
            raise TypeError(f"append: give a ParticleSet or a dict of arrays, not {type(particles).__name__}")
        types = {name: self[name].dtype for name in self.properties}
        arrays = [_array_on(values, self.device, types.get(name)) for name, values in particles.items()]
        self._set = self._set.append(particles, arrays)

    def extract(self, indices: SourceLike) -> "ParticleSet":
        """A new set of these particles, which may repeat, with copies of the constants."""
        return _holding(self._set.extract(integers_of(indices, self["tag"])))

    def permute(self, order: SourceLike) -> None:
        """Puts particle `order[j]` at j. Each particle must be named once."""
        self._set = self._set.permute(integers_of(order, self["tag"]))

    def remove(self, indices: SourceLike, *, align: bool = True) -> Rearrangement:
        """Removes the particles at these indices, which may repeat. The rest keep their order, and are then aligned."""
        self._set, done = self._set.remove(integers_of(indices, self["tag"]), bool(align))
        return Rearrangement(*done)

    def remove_if(self, mask: SourceLike, *, align: bool = True) -> Rearrangement:
        """As `remove`, for the particles whose mask is not zero."""
        self._set, done = self._set.remove_if(values_of(mask, self["tag"]), bool(align))
        return Rearrangement(*done)

    def remove_tagged(self, tag: int, *, align: bool = True) -> Rearrangement:
        """As `remove`, for the particles with this tag."""
        self._set, done = self._set.remove_tagged(operator.index(tag), bool(align))
        return Rearrangement(*done)

    def align(self) -> Rearrangement:
        """Moves the real particles in front of the others. Both groups keep their order."""
        self._set, done = self._set.align()
        return Rearrangement(*done)

    def sort_in_space(self, position: str = "position") -> Array:
        """Aligns, and orders both groups along a Morton curve. Returns the index that each particle had before."""
        self._set, order = self._set.sort_in_space(position)
        return order


def _holding(core: _core.ParticleSet) -> ParticleSet:
    particles = ParticleSet.__new__(ParticleSet)
    particles._set = core
    return particles


def _array_on(values: ArrayLike, device: _core.Device, dtype: DTypeLike | None = None) -> Array:
    """Host values that are bound for reals are rounded on the host, since the device may have no float64."""
    if isinstance(values, Array | SourceBase):
        return array_of(values)
    if dtype is not None and treadle.dtype(dtype).kind == "f" and type(values) in (list, tuple, np.ndarray):
        host = np.asarray(values)
        values = host.astype(dtype, copy=False) if host.dtype.kind in "iuf" else host
    return to_array(values, device)

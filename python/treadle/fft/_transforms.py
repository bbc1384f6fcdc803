"""NumPy's arguments for the library's transforms."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .. import _core
from .._algorithms import Source
from .._algorithms.operands import SinkBase
from .._array import Array
from .._devices import DeviceLike
from .._imported import to_output
from .._numerics._arguments import array_of, checked_axis, checked_integer, values_of
from .._operands import SourceLike

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
_Length: TypeAlias = SupportsIndex | None
_Integers: TypeAlias = Sequence[SupportsIndex] | None
_Out = TypeVar("_Out", bound=Array | SinkBase | Callable[..., Any])

#: In the order of the C++ enumeration.
_NORMS = ("backward", "ortho", "forward")


def norm_position(name: str, norm: Norm) -> int:
    if norm is not None and not (isinstance(norm, str) and norm in _NORMS):
        raise ValueError(f"{name}: `norm` is {norm!r}, but must be 'backward', 'ortho' or 'forward'")
    return _NORMS.index(norm or "backward")


def _opposite(name: str, norm: Norm) -> Norm:
    opposites: tuple[Norm, ...] = ("forward", "ortho", "backward")
    return opposites[norm_position(name, norm)]


def _listed_axes(name: str, axes: SupportsIndex | _Integers, rank: int) -> tuple[int, ...]:
    given = range(rank) if axes is None else axes if isinstance(axes, Sequence) else np.atleast_1d(np.asarray(axes))
    listed = tuple(checked_axis(f"{name}: `axes`", axis, rank) for axis in given)
    if len(set(listed)) < len(listed):
        raise ValueError(f"{name}: `axes` is {axes}, in which an axis is repeated; name each once")
    return listed


def _spacing(name: str, d: float) -> float:
    if not hasattr(d, "__float__"):
        raise TypeError(f"{name}: the spacing `d` must be a real number, not {d!r}")
    return float(d)


def _deliver(name: str, run: Callable[..., Array | None], out: _Out | None, *arguments: object) -> Array | _Out:
    sink = out if out is None or isinstance(out, SinkBase) or callable(out) else to_output(out, name)
    try:
        result = run(*arguments, sink)
    except (TypeError, ValueError) as error:
        # Several functions share each compiled one, whose name starts its errors.
        if str(error).startswith(f"{run.__name__}: "):
            error.args = (name + str(error).removeprefix(run.__name__),)
        raise
    return cast(Array, result) if out is None else out


def _over_axes(
    name: str, run: Callable[..., Any], a: SourceLike, s: _Integers, axes: _Integers, norm: Norm, out: _Out | None
) -> Array | _Out:
    values = values_of(a, out)
    rank = len(values.shape)
    if s is not None and not np.iterable(s):
        raise TypeError(f"{name}: `s` must list a length for each axis, not be {s!r}")
    lengths = [] if s is None else [checked_integer(name, "s", n) for n in s]
    listed = _listed_axes(name, axes, rank)
    if s is not None:
        listed = listed[max(rank - len(lengths), 0) :] if axes is None else listed
        if len(lengths) != len(listed):
            raise ValueError(f"{name}: `s` has {len(lengths)} lengths, but there are {len(listed)} axes to transform")
        lengths = [values.shape[axis] if n == -1 else n for n, axis in zip(lengths, listed, strict=True)]
    return _deliver(name, run, out, values, lengths, listed, norm_position(name, norm))


def _along_axis(
    name: str, run: Callable[..., Any], a: SourceLike, n: _Length, axis: SupportsIndex, norm: Norm, out: _Out | None
) -> Array | _Out:
    values = values_of(a, out)
    length = None if n is None else checked_integer(name, "n", n)
    position = checked_axis(name, axis, len(values.shape))
    return _deliver(name, run, out, values, length, position, norm_position(name, norm))


def fft(
    a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """The transform along one axis. The input is cut, or padded with zeros, to `n` points."""
    return _along_axis("fft", _core.fft, a, n, axis, norm, out)


def fftn(
    a: SourceLike, s: _Integers = None, axes: _Integers = None, norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """The transform along several axes, by default all. `s` gives the length along each."""
    return _over_axes("fftn", _core.fftn, a, s, axes, norm, out)


def fft2(
    a: SourceLike, s: _Integers = None, axes: _Integers = (-2, -1), norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """`fftn`, by default along the last two axes."""
    return _over_axes("fft2", _core.fftn, a, s, axes, norm, out)


def ifft(
    a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """The inverse of `fft`."""
    return _along_axis("ifft", _core.ifft, a, n, axis, norm, out)


def ifftn(
    a: SourceLike, s: _Integers = None, axes: _Integers = None, norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """The inverse of `fftn`."""
    return _over_axes("ifftn", _core.ifftn, a, s, axes, norm, out)


def ifft2(
    a: SourceLike, s: _Integers = None, axes: _Integers = (-2, -1), norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """`ifftn`, by default along the last two axes."""
    return _over_axes("ifft2", _core.ifftn, a, s, axes, norm, out)


def rfft(
    a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """The first `n // 2 + 1` bins of the transform of real values."""
    return _along_axis("rfft", _core.rfft, a, n, axis, norm, out)


def rfftn(
    a: SourceLike, s: _Integers = None, axes: _Integers = None, norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """`fftn` of real values. The last of the axes keeps its first `n // 2 + 1` bins."""
    return _over_axes("rfftn", _core.rfftn, a, s, axes, norm, out)


def rfft2(
    a: SourceLike, s: _Integers = None, axes: _Integers = (-2, -1), norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """`rfftn`, by default along the last two axes."""
    return _over_axes("rfft2", _core.rfftn, a, s, axes, norm, out)


def irfft(
    a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """The inverse of `rfft`. By default, `m` bins give `2 * (m - 1)` values."""
    return _along_axis("irfft", _core.irfft, a, n, axis, norm, out)


def irfftn(
    a: SourceLike, s: _Integers = None, axes: _Integers = None, norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """The inverse of `rfftn`. `s` gives the lengths of the result."""
    return _over_axes("irfftn", _core.irfftn, a, s, axes, norm, out)


def irfft2(
    a: SourceLike, s: _Integers = None, axes: _Integers = (-2, -1), norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """`irfftn`, by default along the last two axes."""
    return _over_axes("irfft2", _core.irfftn, a, s, axes, norm, out)


def hfft(
    a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: _Out | None = None
) -> Array | _Out:
    """The real spectrum of a signal with Hermitian symmetry, from the signal's first half."""
    return _along_axis("hfft", _core.irfft, treadle.conj(array_of(a)), n, axis, _opposite("hfft", norm), out)


def ihfft(
    a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `hfft`. It takes no Sink."""
    target = None if out is None else to_output(out, "ihfft")
    bins = _along_axis("ihfft", _core.rfft, a, n, axis, _opposite("ihfft", norm), target)
    treadle.conj(bins, out=bins)
    return bins if out is None else out


def filter(
    a: SourceLike, response: SourceLike | Callable[..., Any], axes: _Integers = None, out: _Out | None = None
) -> Array | _Out:
    """`ifftn(fftn(a, axes=axes) * response, axes=axes)`, in fewer passes over memory and in the precision of `a`.

    A function as the response is a Source of the shape of `a`.
    """
    values = values_of(a, response, out)
    if inspect.isfunction(response):
        response = Source(values.shape, response)
    listed = _listed_axes("filter", axes, len(values.shape))
    return _deliver("filter", _core.fft_filter, out, values, values_of(response, values), listed)


def fftfreq(n: SupportsIndex, d: float = 1.0, device: DeviceLike = None, *, dtype: DTypeLike = np.float64) -> Array:
    """The frequency of each bin of a transform of `n` samples that are `d` apart."""
    return _core.fftfreq(checked_integer("fftfreq", "n", n), _spacing("fftfreq", d), dtype, device)


def rfftfreq(n: SupportsIndex, d: float = 1.0, device: DeviceLike = None, *, dtype: DTypeLike = np.float64) -> Array:
    """The same for the `n // 2 + 1` bins of `rfft`."""
    return _core.rfftfreq(checked_integer("rfftfreq", "n", n), _spacing("rfftfreq", d), dtype, device)


def fftshift(x: SourceLike, axes: SupportsIndex | _Integers = None) -> Array:
    """Moves the zero frequency to the middle of some axes, or all."""
    spectrum = array_of(x)
    return _core.fftshift(spectrum, _listed_axes("fftshift", axes, spectrum.ndim))


def ifftshift(x: SourceLike, axes: SupportsIndex | _Integers = None) -> Array:
    """The inverse of `fftshift`."""
    spectrum = array_of(x)
    return _core.ifftshift(spectrum, _listed_axes("ifftshift", axes, spectrum.ndim))

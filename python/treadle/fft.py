"""Discrete Fourier transforms, as in `numpy.fft`.

They work in single precision on float32 and complex64, and in double precision on all other numbers. The input may be
a Source or a lazy array, which is then fused into the first pass, and `out` may be the input itself.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

import treadle

from . import _core
from ._array import Array
from ._devices import DeviceLike
from ._imported import to_output
from ._numerics._arguments import array_of, checked_axes, values_of
from ._operands import SourceLike

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "filter",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

_Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
_Length: TypeAlias = SupportsIndex | None
_Integers: TypeAlias = Sequence[SupportsIndex] | None
_Out: TypeAlias = Array | None

#: In the order of the C++ enumeration.
_NORMS = ("backward", "ortho", "forward")


def _norm_position(name: str, norm: _Norm) -> int:
    if norm is not None and norm not in _NORMS:
        raise ValueError(f"{name}: `norm` is {norm!r}, but must be 'backward', 'ortho' or 'forward'")
    return _NORMS.index(norm or "backward")


def _opposite(name: str, norm: _Norm) -> _Norm:
    opposites: tuple[_Norm, ...] = ("forward", "ortho", "backward")
    return opposites[_norm_position(name, norm)]


def _listed_axes(name: str, axes: SupportsIndex | _Integers, rank: int) -> tuple[int, ...]:
    return checked_axes(name, np.atleast_1d(np.asarray(axes)).tolist() if axes is not None else None, rank)


def _over_axes(
    name: str, run: Callable[..., Array], a: SourceLike, s: _Integers, axes: _Integers, norm: _Norm, out: _Out
) -> Array:
    values = values_of(a, out)
    lengths = [] if s is None else [operator.index(n) for n in s]
    listed = _listed_axes(name, range(-len(lengths), 0) if axes is None and s is not None else axes, len(values.shape))
    if s is not None:
        if len(lengths) != len(listed):
            raise ValueError(f"{name}: `s` has {len(lengths)} lengths, but `axes` has {len(listed)}")
        lengths = [values.shape[axis] if n == -1 else n for n, axis in zip(lengths, listed, strict=True)]
    result = run(values, lengths, listed, _norm_position(name, norm), None if out is None else to_output(out, name))
    return result if out is None else out


def _along_axis(
    name: str, run: Callable[..., Array], a: SourceLike, n: _Length, axis: SupportsIndex, norm: _Norm, out: _Out
) -> Array:
    if n is not None and operator.index(n) < 1:
        raise ValueError(f"{name}: `n` is {n}, but must be at least 1")
    return _over_axes(name, run, a, None if n is None else [n], [axis], norm, out)


def fft(a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: _Norm = None, out: _Out = None) -> Array:
    """The transform along one axis. The input is cut, or padded with zeros, to `n` points."""
    return _along_axis("fft", _core.fftn, a, n, axis, norm, out)


def fftn(a: SourceLike, s: _Integers = None, axes: _Integers = None, norm: _Norm = None, out: _Out = None) -> Array:
    """The transform along several axes, by default all. `s` gives the length along each."""
    return _over_axes("fftn", _core.fftn, a, s, axes, norm, out)


def fft2(a: SourceLike, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = None, out: _Out = None) -> Array:
    """`fftn`, by default along the last two axes."""
    return _over_axes("fft2", _core.fftn, a, s, axes, norm, out)


def ifft(a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: _Norm = None, out: _Out = None) -> Array:
    """The inverse of `fft`."""
    return _along_axis("ifft", _core.ifftn, a, n, axis, norm, out)


def ifftn(a: SourceLike, s: _Integers = None, axes: _Integers = None, norm: _Norm = None, out: _Out = None) -> Array:
    """The inverse of `fftn`."""
    return _over_axes("ifftn", _core.ifftn, a, s, axes, norm, out)


def ifft2(
    a: SourceLike, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = None, out: _Out = None
) -> Array:
    """`ifftn`, by default along the last two axes."""
    return _over_axes("ifft2", _core.ifftn, a, s, axes, norm, out)


def rfft(a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: _Norm = None, out: _Out = None) -> Array:
    """The first `n // 2 + 1` bins of the transform of real values."""
    return _along_axis("rfft", _core.rfftn, a, n, axis, norm, out)


def rfftn(a: SourceLike, s: _Integers = None, axes: _Integers = None, norm: _Norm = None, out: _Out = None) -> Array:
    """`fftn` of real values. The last of the axes keeps its first `n // 2 + 1` bins."""
    return _over_axes("rfftn", _core.rfftn, a, s, axes, norm, out)


def rfft2(
    a: SourceLike, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = None, out: _Out = None
) -> Array:
    """`rfftn`, by default along the last two axes."""
    return _over_axes("rfft2", _core.rfftn, a, s, axes, norm, out)


def irfft(a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: _Norm = None, out: _Out = None) -> Array:
    """The inverse of `rfft`. By default, `m` bins give `2 * (m - 1)` values."""
    return _along_axis("irfft", _core.irfftn, a, n, axis, norm, out)


def irfftn(a: SourceLike, s: _Integers = None, axes: _Integers = None, norm: _Norm = None, out: _Out = None) -> Array:
    """The inverse of `rfftn`. `s` gives the lengths of the result."""
    return _over_axes("irfftn", _core.irfftn, a, s, axes, norm, out)


def irfft2(
    a: SourceLike, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = None, out: _Out = None
) -> Array:
    """`irfftn`, by default along the last two axes."""
    return _over_axes("irfft2", _core.irfftn, a, s, axes, norm, out)


def hfft(a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: _Norm = None, out: _Out = None) -> Array:
    """The real spectrum of a signal with Hermitian symmetry, from the signal's first half."""
    return _along_axis("hfft", _core.irfftn, treadle.conj(array_of(a)), n, axis, _opposite("hfft", norm), out)


def ihfft(a: SourceLike, n: _Length = None, axis: SupportsIndex = -1, norm: _Norm = None, out: _Out = None) -> Array:
    """The inverse of `hfft`."""
    bins = _along_axis("ihfft", _core.rfftn, a, n, axis, _opposite("ihfft", norm), out)
    treadle.conj(bins, out=bins)
    return bins


def filter(a: SourceLike, response: SourceLike, axes: _Integers = None, out: _Out = None) -> Array:
    """`ifftn(fftn(a, axes=axes) * response, axes=axes)`, in fewer passes over memory and in the precision of `a`."""
    values = values_of(a, response, out)
    listed = _listed_axes("filter", axes, len(values.shape))
    target = None if out is None else to_output(out, "filter")
    result = _core.fft_filter(values, values_of(response, values), listed, target)
    return result if out is None else out


def fftfreq(n: SupportsIndex, d: float = 1.0, device: DeviceLike = None, *, dtype: DTypeLike = np.float64) -> Array:
    """The frequency of each bin of a transform of `n` samples that are `d` apart."""
    return _core.fftfreq(operator.index(n), float(d), dtype, device)


def rfftfreq(n: SupportsIndex, d: float = 1.0, device: DeviceLike = None, *, dtype: DTypeLike = np.float64) -> Array:
    """The same for the `n // 2 + 1` bins of `rfft`."""
    return _core.rfftfreq(operator.index(n), float(d), dtype, device)


def fftshift(x: SourceLike, axes: SupportsIndex | _Integers = None) -> Array:
    """Moves the zero frequency to the middle of some axes, or all."""
    spectrum = array_of(x)
    return _core.fftshift(spectrum, _listed_axes("fftshift", axes, spectrum.ndim))


def ifftshift(x: SourceLike, axes: SupportsIndex | _Integers = None) -> Array:
    """The inverse of `fftshift`."""
    spectrum = array_of(x)
    return _core.ifftshift(spectrum, _listed_axes("ifftshift", axes, spectrum.ndim))

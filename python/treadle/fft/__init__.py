"""Discrete Fourier transforms, as in `numpy.fft`.

They work in single precision on float32 and complex64, and in double precision on all other numbers. The input may be
a Source or a lazy array, which is then fused into the first pass. `out` may be the input itself; or a Sink or a
function, which is fused into the last pass and gets each element once, after its row-major index.
"""

from ._transforms import (
    fft,
    fft2,
    fftfreq,
    fftn,
    fftshift,
    filter,
    hfft,
    ifft,
    ifft2,
    ifftn,
    ifftshift,
    ihfft,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftfreq,
    rfftn,
)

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

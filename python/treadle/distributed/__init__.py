"""Work across the ranks of an mpi4py communicator.

A distributed array is cut along its first axis into one block for each rank, in the order of the ranks. Blocks may have
any lengths, 0 included. All ranks of `comm` must make the same calls in the same order. If a call fails on one rank, or
the ranks disagree on a type or an option, it raises on all.
"""

from .. import _public
from ._algorithms import cumsum, exclusive_scan, gather, reduce, scan, sort, sort_by_key, sum
from ._fft import fftn, ifftn, irfftn, rfftn
from ._particles import Decomposition, Halo, Neighborhood
from ._pde import evolve
from ._random import Generator
from ._ranks import block, bytes_sent, device, together

__all__ = [
    "Decomposition",
    "Generator",
    "Halo",
    "Neighborhood",
    "block",
    "bytes_sent",
    "cumsum",
    "device",
    "evolve",
    "exclusive_scan",
    "fftn",
    "gather",
    "ifftn",
    "irfftn",
    "reduce",
    "rfftn",
    "scan",
    "sort",
    "sort_by_key",
    "sum",
    "together",
]

_public.adopt_classes(globals())

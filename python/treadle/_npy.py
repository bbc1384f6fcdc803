"""`load` and `save`, where NumPy has them."""

import os

from . import io
from ._operands import SourceLike
from .io import load
from .io._files import PathLike

__all__ = ["load", "save"]


def save(file: PathLike, arr: SourceLike, allow_pickle: bool = True) -> None:
    """`io.save`, but it adds ".npy" to a name that does not end so. No array needs pickling."""
    path = os.fsdecode(file)
    io.save(path if path.endswith(".npy") else path + ".npy", arr)

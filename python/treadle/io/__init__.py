"""NumPy's .npy files, XYZ and PQR files of atoms, and tables of numbers.

A file that cannot be read or written, or is malformed, raises FileError.
"""

from .. import _public
from ._files import Points, PqrFrame, Table, XyzFrame, load, read_points, read_pqr, read_table, read_xyz, save

__all__ = [
    "Points",
    "PqrFrame",
    "Table",
    "XyzFrame",
    "load",
    "read_points",
    "read_pqr",
    "read_table",
    "read_xyz",
    "save",
]

_public.adopt_classes(globals())

"""Functions of each element. They broadcast, have NumPy's types, and are lazy unless they are given an `out`."""

from .compound import *
from .table import *

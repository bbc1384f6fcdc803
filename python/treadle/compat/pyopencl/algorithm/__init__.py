"""Selections, sorts and lists of lists, from OpenCL C."""

from ._lists import *
from ._selection import *
from ._sorting import *

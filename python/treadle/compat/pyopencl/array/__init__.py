"""PyOpenCL's arrays. Their arithmetic is lazy, and is fused into whatever reads it."""

from ._arithmetic import DoubleDowncastWarning as DoubleDowncastWarning
from ._array import Array as Array
from ._base import ArrayHasOffsetError as ArrayHasOffsetError
from ._choices import *
from ._creation import *
from ._rearranging import *
from ._reductions import *
from ._vec import vec as vec

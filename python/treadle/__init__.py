"""Treadle fuses per-element code into tuned parallel algorithms, and runs them on CUDA, OpenCL or the CPU."""

import importlib as _importlib
import typing as _typing

from . import _core, _public
from . import fft as fft
from . import io as io
from . import linalg as linalg
from . import random as random
from ._algorithms import *
from ._array import *
from ._asarray import *
from ._core import CompileError as CompileError
from ._core import DeviceError as DeviceError
from ._core import FileError as FileError
from ._creation import *
from ._devices import *
from ._dtypes import *
from ._elementwise import *
from ._intrinsics import *
from ._kernels import *
from ._manipulation import *
from ._npy import *
from ._numerics import *
from ._plans import *
from ._properties import *
from ._ranges import *
from ._stand_ins import *

__version__ = _core.version

# A star import of a subpackage brings its modules along.
for _name, _value in list(globals().items()):
    if isinstance(_value, type(io)) and _value.__name__.startswith("treadle._") and not _name.startswith("_"):
        del globals()[_name]
del _name, _value
_public.adopt_classes(globals())

# These subpackages are imported on first use.
_LAZY: tuple[str, ...] = ("computations", "distributed", "fmm", "particles", "pde", "tree")

if _typing.TYPE_CHECKING:
    from . import computations as computations
    from . import distributed as distributed
    from . import fmm as fmm
    from . import particles as particles
    from . import pde as pde
    from . import tree as tree
else:
    __all__ = sorted(name for name in globals() if not name.startswith("_"))

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'treadle' has no attribute {name!r}")
        return _importlib.import_module(f"treadle.{name}")

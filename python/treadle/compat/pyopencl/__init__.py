"""PyOpenCL's interface on Treadle's devices: `import treadle.compat.pyopencl as cl`."""

from collections.abc import Callable as _Callable
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import TypeAlias as _TypeAlias

from . import _uncovered
from . import cltypes as cltypes
from . import tools as tools
from ._buffer import *
from ._constants import *
from ._context import *
from ._context import Context as Context
from ._devices import *
from ._errors import *
from ._events import *
from ._kernel import *
from ._mapping import *
from ._program import *
from ._queue import *
from ._transfers import *
from ._uncovered import *
from .version import VERSION as VERSION
from .version import VERSION_STATUS as VERSION_STATUS
from .version import VERSION_TEXT as VERSION_TEXT

__version__ = VERSION_TEXT
#: PyOpenCL's own tests ask this.
_PYPY = False

#: The type of the fixture `ctx_factory`.
CtxFactory: _TypeAlias = _Callable[[], Context]


def get_cl_header_version() -> tuple[int, int]:
    """The version of OpenCL whose interface this follows."""
    return (1, 2)


if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise _uncovered.missing(__name__, name)

"""PyOpenCL's interface on Treadle's devices: `import treadle.compat.pyopencl as cl`."""

from ._buffer import *
from ._constants import *
from ._context import *
from ._devices import *
from ._errors import *
from ._events import *
from ._queue import *

#: The release of PyOpenCL whose interface this follows.
VERSION = (2026, 1)
VERSION_STATUS = ""
VERSION_TEXT = __version__ = "2026.1"

"""Types, argument lists, allocators, caches and pytest's fixtures."""

from ._allocators import *
from ._arguments import *
from ._dtypes import *
from ._fixtures import *
from ._memoize import *

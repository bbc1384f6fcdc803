"""Types, argument lists, allocators, caches and pytest's fixtures."""

from ._arguments import *
from ._dtypes import *

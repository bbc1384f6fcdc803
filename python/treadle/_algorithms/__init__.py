"""Snippets, Sources, Sinks and operators, and the algorithms that NumPy has no name for."""

from .lists import *
from .operators import *
from .reductions import *
from .reusable import *
from .scans import *
from .selection import *
from .snippets import *
from .sorting import *
from .sources import *

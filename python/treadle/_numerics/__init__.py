"""The algorithms that NumPy has a name for, with its arguments."""

from ._calculus import *
from ._counting import *
from ._einsum import *
from ._indexing import *
from ._moments import *
from ._nan import *
from ._products import *
from ._quantiles import *
from ._reductions import *
from ._scans import *
from ._searching import *
from ._sorting import *
from ._unique import *

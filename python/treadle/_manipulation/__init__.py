"""NumPy's functions that rearrange elements."""

from .copies import *
from .joining import *
from .matrices import *
from .padding import *
from .views import *

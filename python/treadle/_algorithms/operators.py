"""Ways to combine two values."""

import operator

import numpy as np

from .. import _core

_BUILT_IN = {
    operator.add: _core.Operator.plus,
    np.add: _core.Operator.plus,
    operator.mul: _core.Operator.times,
    np.multiply: _core.Operator.times,
    min: _core.Operator.minimum,
    np.minimum: _core.Operator.minimum,
    max: _core.Operator.maximum,
    np.maximum: _core.Operator.maximum,
}


def to_operator(op: object) -> _core.Operator:
    if op not in _BUILT_IN:
        raise TypeError(f"{op!r} is no built-in operator")
    return _BUILT_IN[op]()

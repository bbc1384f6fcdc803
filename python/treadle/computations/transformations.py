"""The standard transformations. Their arrays are named "output" and "input", and have `type` unless it says otherwise.

A `term` is a constant; or a dtype, which adds a scalar parameter of that type named "value".
"""

from ._transformations import (
    abs_power,
    add,
    broadcast,
    cast,
    combine_complex,
    copy,
    discard,
    divide,
    fill,
    multiply,
    split_complex,
)

__all__ = [
    "abs_power",
    "add",
    "broadcast",
    "cast",
    "combine_complex",
    "copy",
    "discard",
    "divide",
    "fill",
    "multiply",
    "split_complex",
]

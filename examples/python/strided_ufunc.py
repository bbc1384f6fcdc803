"""A Python function with branches, applied to strided views without copying them."""

import treadle as tr


@tr.ufunc
def minmod(left: float, right: float) -> float:
    """The gentler of two slopes, or none at a peak."""
    if left * right <= 0:
        return 0
    return left if abs(left) < abs(right) else right


heights = tr.arange(24, dtype=tr.float32).reshape(4, 6) ** 2 % 7
rows = heights[::2]
slopes = tr.empty((4, 2), tr.float32)

# One kernel reads the views, subtracts, limits, and writes the transpose.
minmod(rows[:, 1:-1] - rows[:, :-2], rows[:, 2:] - rows[:, 1:-1], out=slopes.T)
print(slopes)

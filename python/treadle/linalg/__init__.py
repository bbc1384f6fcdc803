"""The part of `numpy.linalg` that needs no factorisation."""

from ._norms import norm, vector_norm

__all__ = ["norm", "vector_norm"]

"""Random numbers that are the same on every device, as arrays or as streams that take no memory."""

from .. import _public
from ._generator import Generator, Stream, Streams, default_rng

__all__ = ["Generator", "Stream", "Streams", "default_rng"]

_public.adopt_classes(globals())

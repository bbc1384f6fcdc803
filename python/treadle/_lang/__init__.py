"""The compiler of Python functions: it walks their syntax trees, and drives the builder of the C++ kernel language.

| Modules | Job |
|---|---|
| tracing, state | The passes over a function, and what one pass learns for the next |
| reads, hosts | Objects on the host, and the record of them that keeps a cached trace from being stale |
| values, types, arithmetic, memory, access | What the walker computes with |
| statements, loops, expressions, frames, flow | The walker |
| calls, annotations, source, running | Python functions, with their source or without it |
| builtins, mathematics, intrinsics | The functions that need no source |
"""

from .outlines import outline
from .tracing import Tracing

__all__ = ["Tracing", "outline"]

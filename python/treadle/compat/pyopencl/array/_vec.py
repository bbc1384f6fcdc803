"""The older home of the vector types."""

from typing import Any

from .. import cltypes

_RENAMED = {"types": "vec_types", "type_to_scalar_and_count": "vec_type_to_scalar_and_count"}


class _Vectors:
    """`vec.float4` and `vec.make_float4` are those of `cltypes`."""

    def __getattr__(self, name: str) -> Any:
        return getattr(cltypes, _RENAMED.get(name, name))


vec = _Vectors()

"""Every pickle of an Array names `treadle._pickles.load`, so that must stay here and open every version."""

from __future__ import annotations

from typing import Any

import treadle

#: The contents of version 1 are one NumPy array.
VERSION = 1


def load(version: int, *contents: Any) -> treadle.Array:
    if version != VERSION:
        raise ValueError(f"this array was pickled in format {version}, which needs a later release of Treadle")
    (host,) = contents
    return treadle.asarray(host)

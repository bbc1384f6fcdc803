"""The source files of kernels as they were when those were defined, since they may be edited before the first call."""

import linecache
import time
from typing import TypeAlias

#: A file's lines, and when it was last written; None for what is no file, such as a notebook's cell.
Version: TypeAlias = tuple[tuple[str, ...], float | None]

STARTED = time.time()
_MOST_VERSIONS = 4

versions: dict[str, list[Version]] = {}


def cached(file: str) -> Version:
    written = _written(file)
    return tuple(linecache.getlines(file)), written


def read(file: str) -> Version:
    linecache.checkcache(file)
    return cached(file)


def take(file: str) -> None:
    linecache.checkcache(file)
    kept = versions.get(file, [])
    if (written := _written(file)) is not None and not (kept and kept[-1][1] == written):
        versions[file] = [*kept, cached(file)][-_MOST_VERSIONS:]


def _written(file: str) -> float | None:
    linecache.getlines(file)
    entry = linecache.cache.get(file, ())
    return entry[1] if len(entry) == 4 else None

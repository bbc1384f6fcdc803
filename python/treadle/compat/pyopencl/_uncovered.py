"""The parts of PyOpenCL that the front lacks, by name."""

import re
from typing import NoReturn

__all__ = ["get_supported_image_formats", "have_gl"]

_PARTS = {
    "shared virtual memory": r"svm",
    "OpenGL": r"^GL[A-Z]|^gl_|_gl_",
    "images": r"image|sampler|channel_|addressing_mode|filter_mode",
    "pipes": r"^pipe",
    "separate compiling, linking and binaries": r"link_program|built_in_kernels|program_(kind|binary_type)",
    "partitioning devices": r"device_(partition|affinity)",
}


def _not_covered(name: str, part: str) -> AttributeError:
    return AttributeError(f"{name}: Treadle's PyOpenCL front does not cover {part}")


class NotCovered:
    """An attribute of a class that says which part of PyOpenCL it belongs to."""

    def __init__(self, part: str) -> None:
        self.part = part

    def __get__(self, instance: object, owner: type) -> NoReturn:
        raise _not_covered(owner.__name__, self.part)


def missing(module: str, name: str) -> AttributeError:
    for part, pattern in _PARTS.items():
        if re.search(pattern, name, re.IGNORECASE):
            return _not_covered(f"pyopencl.{name}", part)
    return AttributeError(f"module {module!r} has no attribute {name!r}")


def have_gl() -> bool:
    """False: sharing with OpenGL is not covered."""
    return False


def get_supported_image_formats(context: object, flags: int, image_type: int) -> list[object]:
    """None: images are not covered."""
    return []

"""The parts of PyOpenCL that the front lacks, by name."""

import re

from ._context import Context

__all__ = ["get_supported_image_formats", "have_gl"]

_PARTS = {
    "shared virtual memory": r"svm",
    "OpenGL": r"^GL[A-Z]|^gl_|_gl_",
    "images": r"image|sampler|channel_|addressing_mode|filter_mode",
    "pipes": r"^pipe",
    "separate compiling, linking and binaries": r"link_program|built_in_kernels|program_(kind|binary_type)",
    "partitioning devices": r"device_(partition|affinity)",
}


def missing(module: str, name: str) -> AttributeError:
    for part, pattern in _PARTS.items():
        if re.search(pattern, name, re.IGNORECASE):
            return AttributeError(f"pyopencl.{name}: Treadle's PyOpenCL front does not cover {part}")
    return AttributeError(f"module {module!r} has no attribute {name!r}")


def have_gl() -> bool:
    """False: sharing with OpenGL is not covered."""
    return False


def get_supported_image_formats(context: Context, flags: int, image_type: int) -> list[object]:
    """None: images are not covered."""
    return []

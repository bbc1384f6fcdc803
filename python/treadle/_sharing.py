"""What arrays on their way in and out have in common."""

from collections.abc import Sequence

from ._core import Device

# DLPack's kinds of device.
CPU, CUDA, CUDA_HOST, OPENCL, EXTENSION, CUDA_MANAGED = 1, 2, 3, 4, 12, 13

DLPACK_VERSION = (1, 0)

# Numbers that stand in for a CUDA stream.
NO_STREAM, LEGACY_STREAM = -1, 1


def dlpack_device(device: Device) -> tuple[int, int]:
    backend, _, ordinal = device.id.partition(":")
    kind = {"cpu": CPU, "cuda": CUDA, "opencl": OPENCL}.get(backend, EXTENSION)
    return kind, int(ordinal) if ordinal.isdigit() else 0


def memory_order(shape: Sequence[int], strides: Sequence[int]) -> list[int] | None:
    """The axes from the slowest to the fastest, unless row-major order serves as well."""
    steps = [abs(stride) for extent, stride in zip(shape, strides, strict=True) if extent > 1]
    if 0 in steps or 0 in shape or steps == sorted(steps, reverse=True):
        return None
    return sorted(range(len(shape)), key=lambda axis: -abs(strides[axis]))


def inverse(axes: Sequence[int]) -> list[int]:
    return sorted(range(len(axes)), key=axes.__getitem__)

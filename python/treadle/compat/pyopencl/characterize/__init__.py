"""Questions about devices."""

from .._context import Context
from .._devices import Device, Platform


class CLCharacterizationWarning(UserWarning):
    """For filters that name it. No answer here is a guess."""


def has_double_support(dev: Device) -> bool:
    """Whether kernels may use `double`."""
    return dev._device.capabilities.has_float64


def reasonable_work_group_size_multiple(dev: Device, ctx: Context | None = None) -> int:
    """The number of work-items that run together."""
    return dev.preferred_work_group_size_multiple


def get_simd_group_size(dev: Device, type_size: int) -> int:
    """The number of work-items that run together."""
    return dev.preferred_work_group_size_multiple


def simultaneous_work_items_on_local_access(dev: Device) -> int:
    """The number of work-items that run together."""
    return dev.preferred_work_group_size_multiple


def usable_local_mem_size(dev: Device, nargs: int | None = None) -> int:
    """The bytes of local memory that a group may use."""
    return dev.local_mem_size


def get_fast_inaccurate_build_options(dev: Device) -> list[str]:
    """The options that trade accuracy for speed."""
    return ["-cl-mad-enable", "-cl-fast-relaxed-math", "-cl-no-signed-zeros"]


def has_src_build_cache(dev: Device) -> bool:
    """True: Treadle keeps builds on disk."""
    return True


def has_struct_arg_count_bug(dev: Device, ctx: Context | None = None) -> bool:
    """False: a struct is one argument."""
    return False


def nv_compute_capability(dev: Device) -> tuple[int, int] | None:
    """None, as for devices without NVIDIA's extensions to OpenCL."""
    return None


def get_pocl_version(platform: Platform, fallback_value: tuple[int, int] | None = None) -> tuple[int, int] | None:
    """None: the platform is Treadle."""
    return None


def _lacks(dev: Device) -> bool:
    """False: no device has this through the front."""
    return False


has_amd_double_support = _lacks
has_coarse_grain_buffer_svm = has_fine_grain_buffer_svm = has_fine_grain_system_svm = _lacks
has_fine_grain_buffer_svm_atomics = has_fine_grain_system_svm_atomics = _lacks

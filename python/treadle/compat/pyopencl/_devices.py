"""The one platform, its devices, and the choice among them."""

import functools
import os
from collections.abc import Sequence

import treadle as tr

from . import _constants as cl
from ._errors import RuntimeError
from ._info import HasInfo
from ._uncovered import NotCovered

__all__ = ["Device", "Platform", "choose_devices", "get_platforms"]

_VERSION = f"OpenCL 1.2 Treadle {tr.__version__}"
_LANE_BYTES = {"char": 1, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8}
#: What the memory pool guarantees.
BUFFER_ALIGNMENT = 128


def _is_pinned() -> bool:
    return bool(os.environ.get("TREADLE_DEVICE"))


class Platform(HasInfo):
    """Treadle, which has all of its devices on one platform."""

    _questions = cl.platform_info
    name = "Treadle"
    vendor = "Treadle"
    profile = "FULL_PROFILE"
    version = _VERSION
    extensions = ""

    def get_devices(self, device_type: int = cl.device_type.ALL) -> list["Device"]:
        """Treadle's current device, and then the others that are present, as far as they are of the type.

        If TREADLE_DEVICE is set, the current device is the only one, and stands for any type.
        """
        current = tr.Device.current()
        if _is_pinned() or device_type == cl.device_type.DEFAULT:
            return [device_of(current)]
        devices = map(device_of, dict.fromkeys([current, *tr.Device.all()]))
        return [device for device in devices if device.type & device_type]

    def _get_cl_version(self) -> tuple[int, int]:
        return (1, 2)

    def __repr__(self) -> str:
        return f"<pyopencl.Platform '{self.name}'>"


PLATFORM = Platform()


class Device(HasInfo):
    """A device of Treadle's, with an attribute for each `device_info`. What Treadle does not know is 0."""

    _questions = cl.device_info
    platform = PLATFORM
    vendor = "Treadle"
    profile = "FULL_PROFILE"
    version = _VERSION
    driver_version = tr.__version__
    opencl_c_version = "OpenCL C 1.2 Treadle"
    built_in_kernels = ""
    available = compiler_available = endian_little = 1
    address_bits = 64
    max_work_item_dimensions = 3
    min_data_type_align_size = BUFFER_ALIGNMENT
    mem_base_addr_align = 8 * BUFFER_ALIGNMENT
    execution_capabilities = cl.device_exec_capabilities.KERNEL
    queue_properties = cl.command_queue_properties.PROFILING_ENABLE
    global_mem_cache_type = cl.device_mem_cache_type.READ_WRITE_CACHE
    single_fp_config = cl.device_fp_config.INF_NAN | cl.device_fp_config.ROUND_TO_NEAREST | cl.device_fp_config.FMA

    create_sub_devices = NotCovered("partitioning devices")

    # Not covered.
    linker_available = svm_capabilities = host_unified_memory = 0
    half_fp_config = preferred_vector_width_half = native_vector_width_half = 0
    image_support = max_samplers = max_read_image_args = max_write_image_args = 0
    image2d_max_width = image2d_max_height = image3d_max_width = image3d_max_height = image3d_max_depth = 0

    # Not known.
    vendor_id = max_clock_frequency = global_mem_cacheline_size = 0
    error_correction_support = profiling_timer_resolution = 0

    def __init__(self, device: tr.Device) -> None:
        has = device.capabilities
        self._device = device
        self.name = f"{device.name} ({device.id})"
        self.type = cl.device_type.GPU if has.prefers_tiles else cl.device_type.CPU
        self.max_compute_units = has.compute_units
        self.max_work_group_size = has.max_group_size
        self.max_work_item_sizes = [has.max_group_size] * 3
        self.preferred_work_group_size_multiple = has.subgroup_size
        self.global_mem_size = has.memory_bytes
        self.global_mem_cache_size = has.cache_bytes
        self.max_mem_alloc_size = self.max_constant_buffer_size = has.max_buffer_bytes
        self.local_mem_size = has.local_memory_bytes
        self.local_mem_type = cl.device_local_mem_type.LOCAL if has.prefers_tiles else cl.device_local_mem_type.GLOBAL
        self.max_parameter_size = has.max_argument_bytes
        # A pointer takes at most 16 bytes of the arguments.
        self.max_constant_args = has.max_argument_bytes // 16
        self.double_fp_config = (self.single_fp_config | cl.device_fp_config.DENORM) * has.has_float64
        self.extensions = " ".join(f"cl_khr_{name}" for name in _extensions(device))
        for lane, size in _LANE_BYTES.items():
            lanes = 1 if has.prefers_tiles else min(has.simd_bytes // size, 16)
            for kind in ("preferred", "native"):
                setattr(self, f"{kind}_vector_width_{lane}", lanes if has.has_float64 or lane != "double" else 0)

    @property
    def hashable_model_and_version_identifier(self) -> tuple[object, ...]:
        """A key for caches that outlive the process."""
        return ("v1", self.vendor, self.vendor_id, self.name, self.version)

    def _get_cl_version(self) -> tuple[int, int]:
        return (1, 2)

    def __repr__(self) -> str:
        return f"<pyopencl.Device '{self.name}' on '{self.platform.name}'>"


def _extensions(device: tr.Device) -> list[str]:
    atomics = ["global_int32", "local_int32"] + ["int64"] * device.capabilities.has_atomics64
    names = [f"{operands}_{level}_atomics" for operands in atomics for level in ("base", "extended")]
    return ["byte_addressable_store", *names] + ["fp64"] * device.capabilities.has_float64


@functools.cache
def device_of(device: tr.Device) -> Device:
    return Device(device)


def get_platforms() -> list[Platform]:
    """The one platform."""
    return [PLATFORM]


def choose_devices(interactive: bool | None = None, answers: Sequence[str | int] | None = None) -> list[Device]:
    """Treadle's current device, unless `answers` or PYOPENCL_CTX name others. This never prompts.

    The answers are a platform, which is ignored unless it is part of a device's name, and then devices by position or
    part of the name. TREADLE_DEVICE overrides them.
    """
    if answers is None:
        answers = os.environ.get("PYOPENCL_CTX", "").split(":")
    platform, *rest = [str(answer).lower() for answer in answers] or [""]
    if _is_pinned() or not (platform or rest):
        return [device_of(tr.Device.current())]
    devices = PLATFORM.get_devices()
    if not platform.isdigit():
        devices = [device for device in devices if platform in device.name.lower()] or devices
    return [_pick(devices, choice) for choice in ":".join(rest).split(",")]


def _pick(devices: list[Device], choice: str) -> Device:
    for position, device in enumerate(devices):
        if int(choice) == position if choice.isdigit() else choice in device.name.lower():
            return device
    raise RuntimeError(f"choose_devices: {choice!r} is none of {[device.name for device in devices]}")

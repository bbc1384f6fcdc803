"""The constants of the OpenCL standard, as far as the front has a use for them."""

from ._constant_classes import Bits, Constants

__all__ = [
    "command_execution_status",
    "command_queue_info",
    "command_queue_properties",
    "command_type",
    "context_info",
    "context_properties",
    "device_exec_capabilities",
    "device_fp_config",
    "device_info",
    "device_local_mem_type",
    "device_mem_cache_type",
    "device_type",
    "event_info",
    "kernel_arg_address_qualifier",
    "kernel_arg_info",
    "kernel_info",
    "kernel_work_group_info",
    "map_flags",
    "mem_flags",
    "mem_info",
    "mem_migration_flags",
    "mem_object_type",
    "platform_info",
    "profiling_info",
    "program_build_info",
    "program_info",
    "queue_properties",
    "status_code",
]


class status_code(Constants):
    """The `code` of an Error."""

    SUCCESS = 0
    DEVICE_NOT_FOUND = -1
    DEVICE_NOT_AVAILABLE = -2
    COMPILER_NOT_AVAILABLE = -3
    MEM_OBJECT_ALLOCATION_FAILURE = -4
    OUT_OF_RESOURCES = -5
    OUT_OF_HOST_MEMORY = -6
    PROFILING_INFO_NOT_AVAILABLE = -7
    MEM_COPY_OVERLAP = -8
    BUILD_PROGRAM_FAILURE = -11
    MAP_FAILURE = -12
    MISALIGNED_SUB_BUFFER_OFFSET = -13
    EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14
    COMPILE_PROGRAM_FAILURE = -15
    KERNEL_ARG_INFO_NOT_AVAILABLE = -19
    INVALID_VALUE = -30
    INVALID_DEVICE_TYPE = -31
    INVALID_PLATFORM = -32
    INVALID_DEVICE = -33
    INVALID_CONTEXT = -34
    INVALID_QUEUE_PROPERTIES = -35
    INVALID_COMMAND_QUEUE = -36
    INVALID_HOST_PTR = -37
    INVALID_MEM_OBJECT = -38
    INVALID_BINARY = -42
    INVALID_BUILD_OPTIONS = -43
    INVALID_PROGRAM = -44
    INVALID_PROGRAM_EXECUTABLE = -45
    INVALID_KERNEL_NAME = -46
    INVALID_KERNEL_DEFINITION = -47
    INVALID_KERNEL = -48
    INVALID_ARG_INDEX = -49
    INVALID_ARG_VALUE = -50
    INVALID_ARG_SIZE = -51
    INVALID_KERNEL_ARGS = -52
    INVALID_WORK_DIMENSION = -53
    INVALID_WORK_GROUP_SIZE = -54
    INVALID_WORK_ITEM_SIZE = -55
    INVALID_GLOBAL_OFFSET = -56
    INVALID_EVENT_WAIT_LIST = -57
    INVALID_EVENT = -58
    INVALID_OPERATION = -59
    INVALID_BUFFER_SIZE = -61
    INVALID_GLOBAL_WORK_SIZE = -63
    INVALID_COMPILER_OPTIONS = -66


class platform_info(Constants):
    """What `Platform.get_info` may be asked."""

    PROFILE = 0x900
    VERSION = 0x901
    NAME = 0x902
    VENDOR = 0x903
    EXTENSIONS = 0x904


class device_type(Bits):
    """Kinds of devices."""

    DEFAULT = 0x1
    CPU = 0x2
    GPU = 0x4
    ACCELERATOR = 0x8
    CUSTOM = 0x10
    ALL = 0xFFFFFFFF


class device_info(Constants):
    """What `Device.get_info` may be asked."""

    TYPE = 0x1000
    VENDOR_ID = 0x1001
    MAX_COMPUTE_UNITS = 0x1002
    MAX_WORK_ITEM_DIMENSIONS = 0x1003
    MAX_WORK_GROUP_SIZE = 0x1004
    MAX_WORK_ITEM_SIZES = 0x1005
    PREFERRED_VECTOR_WIDTH_CHAR = 0x1006
    PREFERRED_VECTOR_WIDTH_SHORT = 0x1007
    PREFERRED_VECTOR_WIDTH_INT = 0x1008
    PREFERRED_VECTOR_WIDTH_LONG = 0x1009
    PREFERRED_VECTOR_WIDTH_FLOAT = 0x100A
    PREFERRED_VECTOR_WIDTH_DOUBLE = 0x100B
    MAX_CLOCK_FREQUENCY = 0x100C
    ADDRESS_BITS = 0x100D
    MAX_READ_IMAGE_ARGS = 0x100E
    MAX_WRITE_IMAGE_ARGS = 0x100F
    MAX_MEM_ALLOC_SIZE = 0x1010
    IMAGE2D_MAX_WIDTH = 0x1011
    IMAGE2D_MAX_HEIGHT = 0x1012
    IMAGE3D_MAX_WIDTH = 0x1013
    IMAGE3D_MAX_HEIGHT = 0x1014
    IMAGE3D_MAX_DEPTH = 0x1015
    IMAGE_SUPPORT = 0x1016
    MAX_PARAMETER_SIZE = 0x1017
    MAX_SAMPLERS = 0x1018
    MEM_BASE_ADDR_ALIGN = 0x1019
    MIN_DATA_TYPE_ALIGN_SIZE = 0x101A
    SINGLE_FP_CONFIG = 0x101B
    GLOBAL_MEM_CACHE_TYPE = 0x101C
    GLOBAL_MEM_CACHELINE_SIZE = 0x101D
    GLOBAL_MEM_CACHE_SIZE = 0x101E
    GLOBAL_MEM_SIZE = 0x101F
    MAX_CONSTANT_BUFFER_SIZE = 0x1020
    MAX_CONSTANT_ARGS = 0x1021
    LOCAL_MEM_TYPE = 0x1022
    LOCAL_MEM_SIZE = 0x1023
    ERROR_CORRECTION_SUPPORT = 0x1024
    PROFILING_TIMER_RESOLUTION = 0x1025
    ENDIAN_LITTLE = 0x1026
    AVAILABLE = 0x1027
    COMPILER_AVAILABLE = 0x1028
    EXECUTION_CAPABILITIES = 0x1029
    QUEUE_PROPERTIES = 0x102A
    NAME = 0x102B
    VENDOR = 0x102C
    DRIVER_VERSION = 0x102D
    PROFILE = 0x102E
    VERSION = 0x102F
    EXTENSIONS = 0x1030
    PLATFORM = 0x1031
    DOUBLE_FP_CONFIG = 0x1032
    HALF_FP_CONFIG = 0x1033
    PREFERRED_VECTOR_WIDTH_HALF = 0x1034
    HOST_UNIFIED_MEMORY = 0x1035
    NATIVE_VECTOR_WIDTH_CHAR = 0x1036
    NATIVE_VECTOR_WIDTH_SHORT = 0x1037
    NATIVE_VECTOR_WIDTH_INT = 0x1038
    NATIVE_VECTOR_WIDTH_LONG = 0x1039
    NATIVE_VECTOR_WIDTH_FLOAT = 0x103A
    NATIVE_VECTOR_WIDTH_DOUBLE = 0x103B
    NATIVE_VECTOR_WIDTH_HALF = 0x103C
    OPENCL_C_VERSION = 0x103D
    LINKER_AVAILABLE = 0x103E
    BUILT_IN_KERNELS = 0x103F
    SVM_CAPABILITIES = 0x1053
    PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x1067


class device_fp_config(Bits):
    """What a device's floating-point arithmetic has."""

    DENORM = 0x1
    INF_NAN = 0x2
    ROUND_TO_NEAREST = 0x4
    ROUND_TO_ZERO = 0x8
    ROUND_TO_INF = 0x10
    FMA = 0x20
    SOFT_FLOAT = 0x40
    CORRECTLY_ROUNDED_DIVIDE_SQRT = 0x80


class device_local_mem_type(Constants):
    """Whether local memory is a memory of its own."""

    LOCAL = 1
    GLOBAL = 2


class device_mem_cache_type(Constants):
    """Kinds of caches."""

    NONE = 0
    READ_ONLY_CACHE = 1
    READ_WRITE_CACHE = 2


class device_exec_capabilities(Bits):
    """What a device can run."""

    KERNEL = 0x1


class context_info(Constants):
    """What `Context.get_info` may be asked."""

    DEVICES = 0x1081
    PROPERTIES = 0x1082
    NUM_DEVICES = 0x1083


class context_properties(Constants):
    """The keys of a Context's properties."""

    PLATFORM = 0x1084


class command_queue_info(Constants):
    """What `CommandQueue.get_info` may be asked."""

    CONTEXT = 0x1090
    DEVICE = 0x1091
    PROPERTIES = 0x1093


class command_queue_properties(Bits):
    """The options of a CommandQueue."""

    OUT_OF_ORDER_EXEC_MODE_ENABLE = 0x1
    PROFILING_ENABLE = 0x2


class queue_properties(Bits):
    """The keys of a CommandQueue's properties, where those are a list."""

    PROPERTIES = 0x1093


class event_info(Constants):
    """What `Event.get_info` may be asked."""

    COMMAND_QUEUE = 0x11D0
    COMMAND_TYPE = 0x11D1
    COMMAND_EXECUTION_STATUS = 0x11D3
    CONTEXT = 0x11D4


class command_type(Constants):
    """What an Event stands for."""

    NDRANGE_KERNEL = 0x11F0
    READ_BUFFER = 0x11F3
    WRITE_BUFFER = 0x11F4
    COPY_BUFFER = 0x11F5
    MAP_BUFFER = 0x11FB
    UNMAP_MEM_OBJECT = 0x11FD
    MARKER = 0x11FE
    READ_BUFFER_RECT = 0x1201
    WRITE_BUFFER_RECT = 0x1202
    COPY_BUFFER_RECT = 0x1203
    USER = 0x1204
    BARRIER = 0x1205
    MIGRATE_MEM_OBJECTS = 0x1206
    FILL_BUFFER = 0x1207


class command_execution_status(Constants):
    """How far an Event has come."""

    COMPLETE = 0
    RUNNING = 1
    SUBMITTED = 2
    QUEUED = 3


class profiling_info(Constants):
    """What `Event.get_profiling_info` may be asked."""

    QUEUED = 0x1280
    SUBMIT = 0x1281
    START = 0x1282
    END = 0x1283
    COMPLETE = 0x1284


class mem_flags(Bits):
    """The options of a Buffer."""

    READ_WRITE = 0x1
    WRITE_ONLY = 0x2
    READ_ONLY = 0x4
    USE_HOST_PTR = 0x8
    ALLOC_HOST_PTR = 0x10
    COPY_HOST_PTR = 0x20
    HOST_WRITE_ONLY = 0x80
    HOST_READ_ONLY = 0x100
    HOST_NO_ACCESS = 0x200


class mem_info(Constants):
    """What `Buffer.get_info` may be asked."""

    TYPE = 0x1100
    FLAGS = 0x1101
    SIZE = 0x1102
    CONTEXT = 0x1106
    ASSOCIATED_MEMOBJECT = 0x1107
    OFFSET = 0x1108


class mem_object_type(Constants):
    """Kinds of memory objects, of which only buffers are covered."""

    BUFFER = 0x10F0
    IMAGE2D = 0x10F1
    IMAGE3D = 0x10F2
    IMAGE2D_ARRAY = 0x10F3
    IMAGE1D = 0x10F4
    IMAGE1D_ARRAY = 0x10F5
    IMAGE1D_BUFFER = 0x10F6


class map_flags(Bits):
    """What a mapping is for."""

    READ = 0x1
    WRITE = 0x2
    WRITE_INVALIDATE_REGION = 0x4


class mem_migration_flags(Bits):
    """The options of `enqueue_migrate_mem_objects`."""

    HOST = 0x1
    CONTENT_UNDEFINED = 0x2


class program_info(Constants):
    """What `Program.get_info` may be asked."""

    CONTEXT = 0x1161
    NUM_DEVICES = 0x1162
    DEVICES = 0x1163
    SOURCE = 0x1164
    NUM_KERNELS = 0x1167
    KERNEL_NAMES = 0x1168


class program_build_info(Constants):
    """What `Program.get_build_info` may be asked."""

    STATUS = 0x1181
    OPTIONS = 0x1182
    LOG = 0x1183


class kernel_info(Constants):
    """What `Kernel.get_info` may be asked."""

    FUNCTION_NAME = 0x1190
    NUM_ARGS = 0x1191
    CONTEXT = 0x1193
    PROGRAM = 0x1194


class kernel_work_group_info(Constants):
    """What `Kernel.get_work_group_info` may be asked."""

    WORK_GROUP_SIZE = 0x11B0
    COMPILE_WORK_GROUP_SIZE = 0x11B1
    LOCAL_MEM_SIZE = 0x11B2
    PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x11B3
    PRIVATE_MEM_SIZE = 0x11B4


class kernel_arg_info(Constants):
    """What `Kernel.get_arg_info` may be asked."""

    ADDRESS_QUALIFIER = 0x1196
    NAME = 0x119A


class kernel_arg_address_qualifier(Constants):
    """The address space of a kernel's parameter."""

    GLOBAL = 0x119B
    LOCAL = 0x119C
    CONSTANT = 0x119D
    PRIVATE = 0x119E

"""PyOpenCL's errors and warnings."""

import builtins

from treadle import CompileError, DeviceError

from ._constants import status_code

__all__ = [
    "CommandQueueUsedAfterExit",
    "CompilerWarning",
    "Error",
    "LogicError",
    "MemoryError",
    "RepeatedKernelRetrieval",
    "RuntimeError",
]


class Error(Exception):
    """A failure of `routine`, with a `status_code` as its `code` and an explanation as `what`."""

    def __init__(self, what: str = "", code: int = status_code.SUCCESS, routine: str = "") -> None:
        super().__init__(what, code, routine)
        self.what = what
        self.code = code
        self.routine = routine

    def __str__(self) -> str:
        if not self.routine:
            return str(self.what)
        return f"{self.routine} failed: {status_code.to_string(self.code, '%d')} - {self.what}"


class LogicError(Error):
    """A call that is wrong on any device."""


class MemoryError(Error, builtins.MemoryError):
    """The device has too little memory."""


class RuntimeError(Error):
    """A program that does not compile, or a failure of the device."""


class CompilerWarning(UserWarning):
    """For filters that name it. Treadle shows no compiler's warnings."""


class CommandQueueUsedAfterExit(UserWarning):
    """For filters that name it. A queue stays usable after its `with` block."""


class RepeatedKernelRetrieval(UserWarning):
    """For filters that name it. Taking a kernel from a program again costs nothing."""


#: Treadle's errors that PyOpenCL has classes for.
DEVICE_FAILURES = (builtins.MemoryError, CompileError, DeviceError)


def translated(error: Exception, routine: str) -> Error:
    """One of DEVICE_FAILURES as PyOpenCL would raise it."""
    if isinstance(error, Error):
        return error
    if isinstance(error, builtins.MemoryError):
        return MemoryError(str(error), status_code.MEM_OBJECT_ALLOCATION_FAILURE, routine)
    if isinstance(error, CompileError):
        return RuntimeError(str(error), status_code.BUILD_PROGRAM_FAILURE, "clBuildProgram")
    return RuntimeError(str(error), status_code.OUT_OF_RESOURCES, routine)


def require_instance(value: object, kind: type, routine: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{routine}: it takes {kind.__name__}, not {type(value).__name__}")

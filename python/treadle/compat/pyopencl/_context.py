"""Contexts."""

from collections.abc import Sequence
from typing import Any

from ._constants import context_info, device_type, status_code
from ._devices import PLATFORM, Device, choose_devices
from ._errors import LogicError, RuntimeError, require_instance
from ._info import HasInfo

__all__ = ["Context", "create_some_context"]


class Context(HasInfo):
    """A list of devices, of which the first holds the buffers and runs the work."""

    _questions = context_info

    def __init__(
        self,
        devices: Sequence[Device] | None = None,
        properties: Sequence[tuple[int, Any]] | None = None,
        dev_type: int | None = None,
    ) -> None:
        if devices is None:
            devices = PLATFORM.get_devices(device_type.DEFAULT if dev_type is None else dev_type)
            if not devices:
                what = "there is no device of that type; set TREADLE_DEVICE to use another in its place"
                raise RuntimeError(what, status_code.DEVICE_NOT_FOUND, "Context")
        elif dev_type is not None:
            raise LogicError("give devices or dev_type, not both", status_code.INVALID_VALUE, "Context")
        self.devices = list(devices)
        if not self.devices:
            raise LogicError("the list of devices is empty", status_code.INVALID_VALUE, "Context")
        for device in self.devices:
            require_instance(device, Device, "Context")
        self.properties = list(properties or ())
        if any(value is not PLATFORM for _, value in self.properties):
            what = "the only property is PLATFORM; sharing with OpenGL is not covered"
            raise LogicError(what, status_code.INVALID_VALUE, "Context")
        self.num_devices = len(self.devices)
        self._device = self.devices[0]._device

    def _get_cl_version(self) -> tuple[int, int]:
        return (1, 2)

    def __repr__(self) -> str:
        return f"<pyopencl.Context at {id(self):#x} on {', '.join(map(repr, self.devices))}>"


def create_some_context(interactive: bool | None = None, answers: Sequence[str | int] | None = None) -> Context:
    """A context of the devices that `choose_devices` gives."""
    return Context(choose_devices(interactive, answers))

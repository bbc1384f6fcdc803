"""The fixtures `platform`, `device` and `ctx_factory` for pytest."""

import functools
import os
from typing import Any

from .._context import Context
from .._devices import PLATFORM, Device, Platform, choose_devices

__all__ = ["get_test_platforms_and_devices", "pytest_generate_tests", "pytest_generate_tests_for_pyopencl"]


def get_test_platforms_and_devices(plat_dev_string: str | None = None) -> list[tuple[Platform, list[Device]]]:
    """All devices, or those that the string or PYOPENCL_TEST names: answers for `choose_devices`, between ";"."""
    choices = plat_dev_string or os.environ.get("PYOPENCL_TEST")
    if not choices:
        return [(PLATFORM, PLATFORM.get_devices())]
    devices = [device for choice in choices.split(";") for device in choose_devices(answers=choice.split(":"))]
    return [(PLATFORM, list(dict.fromkeys(devices)))]


def pytest_generate_tests_for_pyopencl(metafunc: Any) -> None:
    """Runs tests that take `platform`, `device` or `ctx_factory` on each device, as `pytest_generate_tests`."""
    names = [name for name in ("platform", "device", "ctx_factory") if name in metafunc.fixturenames]
    if not names:
        return
    [(platform, devices)] = get_test_platforms_and_devices()
    rows = [
        {"platform": platform, "device": device, "ctx_factory": functools.partial(Context, [device])}
        for device in devices
    ]
    metafunc.parametrize(names, [[row[name] for name in names] for row in rows], ids=[d._device.id for d in devices])


pytest_generate_tests = pytest_generate_tests_for_pyopencl

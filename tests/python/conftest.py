"""The tests run on the device that TREADLE_DEVICE names.

Compiling kernels takes nearly all of their time. So `cpu` and `cuda` run every test, while `sim` and `opencl` run those
that are marked `every_device`, unless TREADLE_TEST_ALL=1.
"""

import importlib.util
import os
import sys
from pathlib import Path

import hypothesis
import pytest

import treadle as tr

SKIPPED = 77
IS_THOROUGH = os.environ.get("TREADLE_TEST_ALL") == "1"

hypothesis.settings.register_profile(
    "treadle", deadline=None, derandomize=True, database=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("treadle")


def pytest_sessionstart():
    try:
        tr.Device.current()
    except tr.DeviceError as error:
        if os.environ.get("TREADLE_TEST_OPTIONAL") != "1":
            raise
        pytest.exit(str(error), SKIPPED)


def pytest_collection_modifyitems(config, items):
    if IS_THOROUGH or tr.Device.current().id.startswith(("cpu", "cuda")):
        return
    config.hook.pytest_deselected(items=[item for item in items if not item.get_closest_marker("every_device")])
    items[:] = [item for item in items if item.get_closest_marker("every_device")]


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = SKIPPED


@pytest.fixture(scope="session", autouse=True)
def pyopencl_without_spaces(tmp_path_factory):
    """PoCL cannot find PyOpenCL's headers in a path with a space, so the tests then import it through a link."""
    found = importlib.util.find_spec("pyopencl")
    if found and " " in found.origin:
        folder = tmp_path_factory.mktemp("oracle")
        (folder / "pyopencl").symlink_to(Path(found.origin).parent)
        sys.path.insert(0, str(folder))


@pytest.fixture(autouse=True)
def finish_work():
    """An error that the device finds belongs to the test that caused it."""
    yield
    tr.synchronize()

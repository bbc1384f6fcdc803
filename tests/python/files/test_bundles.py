"""`treadle cache bundle`, and programs that run from a bundle where no compiler can be found."""

import os
import shutil
import stat
import subprocess
import sys

import pytest

import treadle as tr
from treadle import _core

PROGRAM = """
import sys
import treadle as tr

x = tr.arange(1000, dtype=sys.argv[1])
print(int(tr.sum(x * x)), tr.statistics().compiles, *sys.argv[2:])
"""
NO_COMPILER = {"PATH": "/nowhere", "CXX": "", "TREADLE_CXX": "", "TREADLE_NVRTC": "/nowhere", "TREADLE_CACHE": "0"}
IS_X86 = os.uname().machine == "x86_64"


def run_without_compiler(bundle, *arguments, device="cpu"):
    variables = os.environ | NO_COMPILER | {"TREADLE_BUNDLE": str(bundle), "TREADLE_DEVICE": device}
    return subprocess.run([sys.executable, "-c", PROGRAM, *arguments], env=variables, capture_output=True, text=True)


def make_bundle(path, targets, *program):
    return _core.run_command(["cache", "bundle", str(path), "--target", targets, "--", *program])


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """It has moved since it was made. The lowest level differs from this machine in the most."""
    folder = tmp_path_factory.mktemp("bundles")
    assert make_bundle(folder / "made", "x86-64" if IS_X86 else "native", sys.executable, "-c", PROGRAM, "int32") == 0
    assert [path.name for path in folder.iterdir()] == ["made"]
    return (folder / "made").rename(folder / "moved")


def test_a_program_runs_without_a_compiler(bundle):
    files = {path: path.stat() for path in bundle.rglob("*") if path.is_file()}
    assert {stat.S_IMODE(status.st_mode) for status in files.values()} == {0o444}
    assert run_without_compiler(bundle, "int32").stdout == "332833500 0\n"
    assert {path: path.stat().st_mtime_ns for path in bundle.rglob("*") if path.is_file()} == {
        path: status.st_mtime_ns for path, status in files.items()
    }


def test_what_a_bundle_lacks_is_explained(bundle, tmp_path):
    assert "has no such kernel" in run_without_compiler(bundle, "int16").stderr
    copy = shutil.copytree(bundle, tmp_path / "copy", copy_function=shutil.copyfile)
    for entry in copy.rglob("*.kernel"):
        entry.write_bytes(entry.read_bytes()[:-1])
    assert "has no such kernel" in run_without_compiler(copy, "int32").stderr
    (copy / "manifest").write_text("treadle.bundle 2 9.0.0\n")
    assert 'it is a "treadle.bundle 2 9.0.0"' in run_without_compiler(copy, "int32").stderr
    assert "there is no bundle" in run_without_compiler(tmp_path, "int32").stderr


def test_a_gpu_target_needs_no_gpu(tmp_path):
    """The simulator stands in for it. Where an H100 is present, it must be able to run the result."""
    variables = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-m", "treadle", "cache", "bundle", tmp_path / "gpu", "-t", "sm_90", "--"]
    made = subprocess.run(
        [*command, sys.executable, "-c", PROGRAM, "int32", "[a,b]", "--help"],
        env=variables,
        capture_output=True,
        text=True,
    )
    if "NVRTC" in made.stderr and "install" in made.stderr:
        pytest.skip("NVRTC is missing")
    assert "[a,b] --help" in made.stdout, made.stderr
    entries = [entry.read_bytes() for entry in (tmp_path / "gpu/sm_90").iterdir()]
    assert entries
    assert all(entry[32:36] == b"\x7fELF" and b"sm_90" in entry for entry in entries)
    assert "has no target for cpu" in run_without_compiler(tmp_path / "gpu", "int32").stderr
    if tr.Device.current().id.startswith("cuda") and tr.Device.current().capabilities.compute_units == 132:
        assert run_without_compiler(tmp_path / "gpu", "int32", device="cuda").stdout == "332833500 0\n"


@pytest.mark.parametrize(
    ("target", "program", "status", "message"),
    [
        ("sm_91", ["true"], 2, 'no target "sm_91"'),
        ("sm_90:0", ["true"], 2, "as in sm_90:114"),
        ("native", [], 2, "a program is needed"),
        ("native", ["./missing"], 1, "cannot start it"),
        ("native", ["false"], 1, "ended with status 1"),
        ("native", ["true"], 1, "ran no kernel on cpu"),
    ],
)
def test_a_failure_leaves_nothing(target, program, status, message, tmp_path, capfd):
    assert make_bundle(tmp_path / "bundle", target, *program) == status
    assert message in capfd.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_a_bundle_is_never_replaced(bundle, capfd):
    assert make_bundle(bundle, "native", "true") == 1
    assert "it exists" in capfd.readouterr().err

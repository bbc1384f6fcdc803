import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import treadle as tr
from treadle import _core

MANUAL = (Path(__file__).parents[3] / "docs/command.md").read_text()
MODULE = [sys.executable, "-m", "treadle"]
# The program lies in the build tree that the package's module is linked to. An installed package has none.
BUILT = Path(_core.__file__).resolve().parents[1] / "cli/treadle"
PROGRAM = [str(BUILT)] if BUILT.is_file() else MODULE


def spawn(command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.parametrize("section", MANUAL.split("\n## "), ids=lambda section: section.split("\n")[0])
def test_the_manual(section, tmp_path):
    """In what a command prints, "..." stands for anything, and the number of blanks is free."""
    lines = "".join(re.findall(r"^```console\n(.*?)^```", section, re.MULTILINE | re.DOTALL)).splitlines()
    script = [f'treadle() {{ {shlex.join(PROGRAM)} "$@"; }}', *(line[2:] for line in lines if line.startswith("$ "))]
    shown = "".join(line + "\n" for line in lines if not line.startswith("$ "))
    printed = subprocess.run(
        ["bash", "-c", "\n".join(script)], cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    pattern = ".*".join(re.escape(part) for part in re.sub(" +", " ", shown).split("..."))
    assert shown
    assert re.fullmatch(pattern, re.sub(" +", " ", printed), re.DOTALL), printed


def test_the_module_is_the_same_command():
    result = spawn([*MODULE, "--version"])
    assert (result.returncode, result.stdout) == (0, f"treadle {tr.__version__}\n")


@pytest.mark.parametrize("line", ["", "devices", "cache", "cache clear", "neighbors", "potential"])
def test_help(run, line):
    status, printed, errors = run(line + " --help")
    assert (status, errors) == (0, "")
    assert f"Usage: treadle {line}" in printed


@pytest.mark.parametrize("line", ["", "device", "devices cache", "cache purge", "--fast"])
def test_a_wrong_use_is_one_line(run, line):
    status, printed, errors = run(line)
    assert (status, printed) == (2, "")
    assert re.fullmatch(r"treadle: .*--help\)\n", errors)


@pytest.mark.every_device
def test_devices(run):
    status, printed, _ = run("devices")
    listed = {line[2:].split()[0]: line[0] for line in printed.splitlines()[1:]}
    assert status == 0
    assert listed == {device.id: " " for device in tr.Device.all()} | {tr.Device.current().id: "*"}


def test_a_missing_default_device_is_an_error_below_the_list():
    result = spawn([*PROGRAM, "devices"], TREADLE_DEVICE="abacus")
    assert (result.returncode, "cpu" in result.stdout) == (1, True)
    assert result.stderr.startswith("treadle: TREADLE_DEVICE=abacus")


def test_clearing_the_cache_deletes_only_its_own_entries(tmp_path):
    cache = tmp_path / "cache"
    cache.mkdir(0o700)
    ours = ["a" * 32 + ".kernel", "b" * 32 + ".kernel", "c" * 32 + ".partial"]
    others = ["notes.txt", "my.kernel", "a" * 32 + ".txt", "g" * 32 + ".kernel", "d" * 32 + ".partial"]
    for name in ours + others:
        (cache / name).write_text("data")
    os.utime(cache / ours[2], (0, 0))
    folder, link = cache / ("e" * 32 + ".kernel"), cache / ("f" * 32 + ".kernel")
    folder.mkdir()
    (folder / ours[0]).write_text("data")
    link.symlink_to(cache / "notes.txt")

    assert re.search(r"kernels +2\nsize +8.0 KiB", spawn([*PROGRAM, "cache"], TREADLE_CACHE_DIR=str(cache)).stdout)
    assert "is off" in spawn([*PROGRAM, "cache", "clear"], TREADLE_CACHE_DIR=str(cache), TREADLE_CACHE="0").stdout
    assert "Removed 2 kernels" in spawn([*PROGRAM, "cache", "clear"], TREADLE_CACHE_DIR=str(cache)).stdout
    assert sorted(os.listdir(cache)) == sorted([*others, folder.name, link.name])
    assert os.listdir(folder) == [ours[0]]


def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        result = subprocess.run([*PROGRAM, "--help"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (1, "treadle: cannot write the output: No space left on device\n")

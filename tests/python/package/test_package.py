"""What a user's tools see of the package."""

from pathlib import Path

import treadle as tr


def test_subpackages_are_listed_before_they_are_imported():
    assert {"fft", "fmm", "particles", "sum"} <= set(dir(tr))


def test_the_package_is_typed():
    folder = Path(tr.__file__).parent
    assert (folder / "py.typed").is_file()
    assert "class ArrayBase" in (folder / "_core.pyi").read_text()

import subprocess
import sys

import pytest


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=False)


def test_a_script_runs_unchanged(tmp_path):
    (tmp_path / "neighbour.py").write_text("from pyopencl.characterize.performance import WallTimer")
    (tmp_path / "script.py").write_text("""
import sys
import neighbour
import pyopencl as cl
import pyopencl.tools
import treadle.compat.pyopencl as front
treadle = sys.modules["treadle"]
treadle.compat.install()
assert cl is front and sys.modules["pyopencl.tools"] is front.tools
assert neighbour.WallTimer is front.characterize.performance.WallTimer
try:
    import pyopencl.ipython_ext
except ModuleNotFoundError as error:
    print(__name__, sys.argv[1:], error)
sys.exit(3)
""")
    result = python("-m", "treadle.compat", tmp_path / "script.py", "-x", "1")
    assert (result.returncode, result.stderr) == (3, "")
    assert result.stdout.startswith("__main__ ['-x', '1']") and "not cover" in result.stdout


def test_the_usage_is_shown():
    result = python("-m", "treadle.compat")
    assert result.returncode == 1 and "usage" in result.stderr


def test_install_is_refused_after_pyopencl_itself():
    pytest.importorskip("pyopencl")
    import treadle.compat

    with pytest.raises(ImportError, match="already imported"):
        treadle.compat.install()

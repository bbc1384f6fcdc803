import shlex

import pytest

from treadle import _core


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    """Runs the command within this process, and gives its status and its two streams."""
    monkeypatch.chdir(tmp_path)
    return lambda line: (_core.run_command(shlex.split(line)), *capfd.readouterr())

"""Runs the Python in the manual. The blocks of a page share one namespace."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if BLOCK.search(page.read_text())]
# The tests in ../distributed run this one, on several ranks.
PAGES.remove(ROOT / "docs/distributed.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page(page, tmp_path):
    text = page.read_text()
    lines = ["\n"] * (text.count("\n") + 1)
    for block in BLOCK.finditer(text):
        first, code = text.count("\n", 0, block.start(1)), block[1].splitlines(keepends=True)
        lines[first : first + len(code)] = code
    # The script keeps the page's line numbers.
    lines[0] = "import numpy as np, treadle as tr\n"
    script = tmp_path / f"{page.stem}_page.py"
    script.write_text("".join(lines))
    result = subprocess.run([sys.executable, "-W", "error", script], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

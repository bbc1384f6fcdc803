"""Runs the Python in the manual, and checks its links and names. The blocks of a page share one namespace."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The tests in ../distributed run that page, on several ranks.
RUNNABLE = [page for page in PAGES if BLOCK.search(page.read_text()) and page.stem != "distributed"]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """Each link's file, and its anchor or ""."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = [
        f"{page.name}: {path.name}#{anchor}"
        for page in PAGES
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    assert set(PAGES[1:]) - {path for path, _ in links(PAGES[0])} == set()


def test_source_files_that_are_named_exist():
    pattern = r"`((?:src|include|tests|tools|python|benchmarks|cmake)/[\w./-]*)`"
    names = {name for page in PAGES for name in re.findall(pattern, prose(page))}
    assert len(names) > 20
    assert [name for name in names if not (ROOT / name).exists()] == []


def test_the_lines_of_cmake_are_those_of_the_tested_project():
    blocks = re.findall(r"^```cmake\n(.*?)^```", (ROOT / "docs/install.md").read_text(), re.MULTILINE | re.DOTALL)
    tested = {line.strip() for line in (ROOT / "tests/package/CMakeLists.txt").read_text().splitlines()}
    assert blocks
    assert set("".join(blocks).splitlines()) <= tested


def test_the_listed_variables_are_those_that_the_library_reads():
    code = "".join(path.read_text() for path in ROOT.glob("src/**/*.[ch]pp"))
    # The command passes the DRAFT ones to the program that it bundles.
    read = set(re.findall(r'"(TREADLE_(?!DRAFT|CONTINUE)\w+)"', code))
    assert set(re.findall(r"^\| `(TREADLE_\w+)", (ROOT / "docs/environment.md").read_text(), re.MULTILINE)) == read


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.stem)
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

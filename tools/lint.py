"""Checks the project's C++ and Python, or formats them. `make lint` and `make format` run it."""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tidy import ROOT, Tidy


def project_files() -> list[Path]:
    folders = [path for path in ROOT.iterdir() if path.is_dir() and not path.name.startswith((".", "build"))]
    return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())


def passes(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *files], cwd=ROOT, check=False).returncode == 0


def headers_stand_alone(headers: list[Path], jobs: int) -> bool:
    compiler = os.environ.get("CXX", "c++").split()
    flags = ["-std=c++20", "-Iinclude", "-fsyntax-only", "-x", "c++", os.devnull, "-include"]

    def stands_alone(header: Path) -> bool:
        needs_mpi = header.name in ("distributed.hpp", "mpi.hpp")
        return passes([*(["mpicxx"] if needs_mpi else compiler), *flags], [header])

    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(stands_alone, headers)))


def type_names_are_unique(headers: list[Path]) -> bool:
    """Two types of one name in one namespace would link without a word, and share their inline functions."""
    homes: dict[tuple[str, str], Path] = {}
    is_unique = True
    for header in headers:
        spaces: list[str] = []
        for line in header.read_text().splitlines():
            if opened := re.fullmatch(r"namespace ([\w:]+) \{", line):
                spaces.append(opened[1])
            elif line.startswith("}  // namespace ") and spaces:
                spaces.pop()
            elif defined := re.match(r"(?:struct|class|enum class) (\w+)(?: final)? [:{]", line):
                home = homes.setdefault(("::".join(spaces), defined[1]), header)
                if home != header:
                    print(f"{header}: {defined[1]} is also defined in {home}")
                    is_unique = False
    return is_unique


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="by default, all")
    parser.add_argument("--format", action="store_true", help="rewrite the files instead of checking them")
    parser.add_argument("--build", type=Path, default=ROOT / "build/release", help="a configured build tree")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()

    files = [path.resolve() for path in options.files] or project_files()
    cxx = [
        path for path in files if path.suffix in (".cpp", ".hpp", ".cu", ".cuh") or path.match("src/lang/prelude/*.h")
    ]
    python = [path for path in files if path.suffix == ".py"]
    ruff = [sys.executable, "-m", "ruff"]
    if options.format:
        return 0 if passes(["clang-format", "-i"], cxx) & passes([*ruff, "format"], python) else 1

    public = [path for path in cxx if path.parent == ROOT / "include/treadle"]
    typed = [path for path in python if "tests" not in path.relative_to(ROOT).parts]
    sources = [path for path in cxx if path.suffix == ".cpp"]
    checks: dict[str, Callable[[], bool]] = {
        "mypy": lambda: passes([sys.executable, "-m", "mypy"], typed),
        "clang-tidy": lambda: Tidy(options.build.resolve()).passes(sources, options.jobs),
        "each layer's header by itself": lambda: headers_stand_alone(public, options.jobs),
        "clang-format": lambda: passes(["clang-format", "--dry-run", "--Werror"], cxx),
        "ruff format": lambda: passes([*ruff, "format", "--check"], python),
        "ruff check": lambda: passes([*ruff, "check"], python),
        "tables of speed": lambda: (
            subprocess.call([sys.executable, ROOT / "benchmarks/write_report.py", "--check"]) == 0
        ),
        "unique type names": lambda: type_names_are_unique([path for path in cxx if path.suffix == ".hpp"]),
    }
    with ThreadPoolExecutor(2) as pool:
        results = dict(zip(checks, pool.map(lambda check: check(), checks.values()), strict=True))
    for name, passed in results.items():
        print(f"{name}: {'passed' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())

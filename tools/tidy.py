"""Runs clang-tidy on many files for the price of a few.

Nearly all of its time goes into the standard library's headers, so the files of a folder are joined into one, as in the
build. They are pasted, not included, because some checks look only at the main file. A file with a finding is checked
again by itself, so every report is about the real file.
"""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Version 22 skips the system's headers, and so takes half as long as earlier ones.
PROGRAM = shutil.which("clang-tidy-22") or "clang-tidy"
# The build's precompiled header is for its own compiler, and would hide a missing include.
PRECOMPILED = re.compile(r" (-Xclang )?-include(-pch)? (-Xclang )?\S*cmake_pch\S*")

Flags = tuple[str, ...]


def read_flags(build: Path) -> dict[Path, Flags]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(PRECOMPILED.sub("", entry["command"]))
        # The build judges warnings, with the compiler that they were chosen for.
        own = tuple(word for word in words[1 : words.index("-o")] if word != "-Werror")
        source = Path(entry["file"])
        joined = re.findall(r'#include "(.+)"', source.read_text()) if source.parent.name == "Unity" else [source]
        flags.update({Path(path).resolve(): own for path in joined})
    return flags


def paste(files: list[Path]) -> list[tuple[Path, str]]:
    """Gives each line with its file, less the includes that an earlier file has."""
    lines: list[tuple[Path, str]] = []
    included: set[str] = set()
    for path in files:
        own = path.read_text(encoding="utf-8").split("\n")
        lines += [(path, line) for line in own if line not in included]
        included.update(line for line in own if line.startswith("#include"))
    return lines


class Tidy:
    def __init__(self, build: Path) -> None:
        self.build = build
        self.flags = read_flags(build)

    def passes(self, files: list[Path], jobs: int) -> bool:
        groups: dict[tuple[Path, Flags], list[Path]] = defaultdict(list)
        for path in files:
            groups[path.parent, self.flags_of(path)].append(path)
        with ThreadPoolExecutor(jobs) as pool:
            return all(list(pool.map(self.check, sorted(groups.values(), key=len, reverse=True))))

    def flags_of(self, path: Path) -> Flags:
        return self.flags.get(path, ("-std=c++20", f"-I{ROOT / 'include'}"))

    def check(self, files: list[Path]) -> bool:
        if len(files) == 1:
            result = self.run(files[0], self.flags_of(files[0]))
            if result.returncode != 0:
                print(result.stdout + result.stderr, end="", flush=True)
            return result.returncode == 0
        return all([self.check([path]) for path in self.suspects(files)])

    def suspects(self, files: list[Path]) -> list[Path]:
        """The files that have errors when they are joined; all of them, if one is in a header."""
        lines = paste(files)
        with tempfile.TemporaryDirectory(dir=self.build) as folder:
            joined = Path(folder) / "joined.cpp"
            joined.write_text("\n".join(line for _, line in lines), encoding="utf-8")
            flags = (*self.flags_of(files[0]), f"-iquote{files[0].parent}", "-ferror-limit=0")
            result = self.run(joined, flags)
        if result.returncode == 0:
            return []
        places = re.findall(r"^(.+?):(\d+):\d+: error:", result.stdout, re.MULTILINE)
        if not places or any(name != str(joined) for name, _ in places):
            return files
        return sorted({lines[int(number) - 1][0] for _, number in places})

    def run(self, path: Path, flags: Flags) -> subprocess.CompletedProcess[str]:
        command = [PROGRAM, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(path), "--", *flags]
        return subprocess.run(command, cwd=self.build, capture_output=True, text=True, check=False)

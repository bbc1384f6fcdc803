"""Rewrites the tables of docs/performance.md and the README's chart from the runs in benchmarks/results."""

import argparse
import sys
from pathlib import Path

from report import chart, results, tables

ROOT = Path(__file__).resolve().parents[1]
PAGE, CHART = ROOT / "docs/performance.md", ROOT / "docs/pictures/speed.svg"


def path_of(name: str) -> Path:
    return ROOT / "benchmarks/results" / f"{name}.json"


def rows_of(name: str) -> list[results.Row]:
    return results.read(path_of(name))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", nargs=2, metavar=("JSON", "NAME"), help="first add a run to the results NAME")
    parser.add_argument("--check", action="store_true", help="only say whether the files are up to date")
    options = parser.parse_args()
    if options.record:
        results.record(Path(options.record[0]), path_of(options.record[1]))

    wanted = {PAGE: tables.filled(PAGE.read_text(), rows_of), CHART: chart.drawn(rows_of)}
    stale = [path for path, text in wanted.items() if not path.exists() or path.read_text() != text]
    for path in stale:
        if options.check:
            print(f"{path} differs from the results; run benchmarks/write_report.py")
        else:
            path.write_text(wanted[path])
    return 1 if options.check and stale else 0


if __name__ == "__main__":
    sys.exit(main())

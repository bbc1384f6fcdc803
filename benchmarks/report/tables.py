"""Fills in the tables of a page. Each follows a line that names its results and picks their work:

<!-- rows of h100, cpu: ^sort -->
"""

import re
from collections.abc import Callable

from report.results import Row

TABLE = re.compile(r"^(<!-- rows of ([\w, -]+): (.+) -->\n)(?:\|.*\n)*", re.MULTILINE)
COLUMNS = ("On", "Work", "Items", "Treadle, ms", "Peers and ratios", "At other sizes", "Notes")


def count(items: int) -> str:
    if items > 4096 and items.bit_count() == 1:
        return f"2^{items.bit_length() - 1}"
    return f"{items / 1e6:.3g}M" if items >= 999_500 else str(items)


def milliseconds(row: Row) -> str:
    return f"{row.ours_ms:#.3g}" if row.ours_ms < 99.95 else f"{row.ours_ms:.0f}"


def cells_of(rows: list[Row]) -> list[list[str]]:
    """One piece of work. Its other sizes share a line, with their ratios to its first peer, unless it has none."""
    first, work = rows[0], f"`{rows[0].work}`"
    if not first.peer:
        return [[work, count(row.items), milliseconds(row), "", "", row.note] for row in rows]
    peers = [f"{row.peer} {row.ratio_text}" for row in rows if row.peer and row.items == first.items]
    others = [f"{count(row.items)}: {row.ratio_text}" for row in rows[1:] if row.peer == first.peer]
    return [[work, count(first.items), milliseconds(first), "; ".join(peers), "; ".join(others), first.note]]


def table(results: dict[str, list[Row]], pattern: str) -> str:
    lines = []
    for name, rows in results.items():
        works = dict.fromkeys(row.work for row in rows if re.search(pattern, row.work))
        if not works:
            raise SystemExit(f"no work in {name}.json matches {pattern}")
        lines += [[name, *cells] for work in works for cells in cells_of([row for row in rows if row.work == work])]
    shown = [k for k in range(len(results) == 1, len(COLUMNS)) if any(line[k] for line in lines)]
    header = "| " + " | ".join(COLUMNS[k] for k in shown) + " |\n" + "|---" * len(shown) + "|\n"
    return header + "".join("| " + " | ".join(line[k] for k in shown) + " |\n" for line in lines)


def filled(page: str, rows_of: Callable[[str], list[Row]]) -> str:
    return TABLE.sub(lambda old: old[1] + table({name: rows_of(name) for name in old[2].split(", ")}, old[3]), page)

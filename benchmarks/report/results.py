"""The recorded runs in benchmarks/results, one file for each way of running, as `treadle_bench --json` writes them."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    work: str
    items: int
    ours_ms: float
    peer: str = ""
    peer_ms: float = 0
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer_ms / self.ours_ms

    @property
    def ratio_text(self) -> str:
        return f"{self.ratio:.2f}" if self.ratio < 10 else f"{self.ratio:.0f}"


def read(path: Path) -> list[Row]:
    return [Row(**fields) for fields in json.loads(path.read_text())["rows"]]


def record(run: Path, results: Path) -> None:
    """Puts the rows of a run in the place of those for the same work, and keeps the others."""
    fresh, kept = (json.loads(path.read_text()) for path in (run, results if results.exists() else run))
    if kept["name"] != fresh["name"]:
        raise SystemExit(f"{results} is for {kept['name']}, but {run} is for {fresh['name']}; use another name")
    by_work: dict[str, list[object]] = {}
    for rows in kept.pop("rows"), fresh.pop("rows"):
        by_work |= {row["work"]: [same for same in rows if same["work"] == row["work"]] for row in rows}
    lines = ",\n  ".join(json.dumps(row) for rows in by_work.values() for row in rows)
    results.write_text(f'{json.dumps(fresh)[:-1]}, "rows": [\n  {lines}\n]}}\n')

"""Times the peers that live in Python, for treadle_bench.

Each line of input names a function of the `peers` package, as `module.function`, and the .npy files of its arguments,
with tabs between them. The answer is a line with each contender's name and median milliseconds, also between tabs.
It is empty if the peer is not installed.
"""

import importlib
import os
import sys


def times_of(name: str, *paths: str) -> dict[str, float]:
    module, function = name.split(".")
    try:
        arrays = [importlib.import_module("numpy").load(path) for path in paths]
        times = getattr(importlib.import_module("peers." + module), function)(*arrays)
    except ImportError as error:
        print(f"{name} is left out: {error}", file=sys.stderr)
        return {}
    return times if isinstance(times, dict) else {name: times}


def main() -> None:
    # What the peers print must not mix with the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for request in sys.stdin:
        times = times_of(*request.rstrip("\n").split("\t"))
        print(*(f"{name}\t{time}" for name, time in times.items()), sep="\t", file=answers, flush=True)


if __name__ == "__main__":
    main()

"""Stream compaction by a scan: keeps the particles whose energy is above a threshold, in their order.

The number of survivors before a particle is its place in the result. The test, the scan and the stores are compiled
into one algorithm, so neither the flags nor the places are ever stored.
"""

import operator

import numpy as np

import treadle as tr


def compact(energies: tr.Array, threshold: float) -> tuple[tr.Array, tr.Array]:
    """The survivors, at the front of an array of the same size, and their count. Nothing waits for the device."""
    survivors, count = tr.empty_like(energies), tr.zeros(1, tr.int64, device=energies.device)

    def store(i: int, item: int, prev_item: int) -> None:
        if item != prev_item:
            survivors[prev_item] = energies[i]
        if i == energies.size - 1:
            count[0] = item

    survives = tr.map(lambda energy: energy > threshold, energies)
    tr.scan(survives.astype(tr.int64), operator.add, out=store)
    return survivors, count[0]


if __name__ == "__main__":
    energies = tr.asarray(np.random.default_rng(0).exponential(size=20_000).astype(np.float32))
    survivors, count = compact(energies, 2.0)
    print(f"{int(count)} of {energies.size} particles survive on {energies.device}")

    # The library has this algorithm ready-made.
    expected = tr.copy_if(energies, lambda energy: energy > 2.0).trimmed()
    print("agrees with copy_if:", np.array_equal(survivors[: int(count)], expected))

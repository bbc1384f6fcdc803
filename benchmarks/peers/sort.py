"""Sorts of whole arrays."""

from peers import Array, load, median_ms, pyopencl, torch_ms


def numpy_sort(keys: Array) -> float:
    """The default sort is not stable, but for keys alone that cannot show. Its output is allocated beforehand."""
    out = keys.copy()

    def run() -> None:
        out[...] = keys
        out.sort()

    return median_ms(run)


def numpy_argsort(keys: Array) -> float:
    """This is NumPy's fastest, though unlike ours it is not stable."""
    return median_ms(keys.argsort)


def numpy_pairs(keys: Array, values: Array) -> float:
    def run() -> tuple[Array, Array]:
        order = keys.argsort()
        return keys[order], values[order]

    return median_ms(run)


def torch_argsort(keys: Array) -> float:
    return torch_ms(lambda tensor: tensor.argsort(stable=True), keys)


def pyopencl_sort(keys: Array) -> float:
    peer = pyopencl()
    array = peer.to_device(keys)
    sort = load("pyopencl.algorithm").RadixSort(peer.context, "uint *keys", "keys[i]", ["keys"])
    return peer.median_ms(lambda: sort(array, allocator=peer.pool))

"""Moving the properties of particles one by one. The last array is the order or the mask."""

from peers import Array, load, median_ms, torch_ms


def numpy_permute(*arrays: Array) -> float:
    *properties, order = arrays
    return median_ms(lambda: [values.take(order, axis=0) for values in properties])


def numpy_remove(*arrays: Array) -> float:
    np = load("numpy")
    *properties, mask = arrays

    def run() -> object:
        kept = np.flatnonzero(~mask)
        return [values.take(kept, axis=0) for values in properties]

    return median_ms(run)


def torch_permute(*arrays: Array) -> float:
    return torch_ms(lambda *tensors: [values.index_select(0, tensors[-1]) for values in tensors[:-1]], *arrays)


def torch_remove(*arrays: Array) -> float:
    def run(*tensors: Array) -> object:
        kept = (~tensors[-1]).nonzero()[:, 0]
        return [values.index_select(0, kept) for values in tensors[:-1]]

    return torch_ms(run, *arrays)

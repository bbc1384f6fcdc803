"""Reductions and scans along the second axis, and sums of segments."""

from peers import Array, load, median_ms, torch_ms


def numpy_sum(x: Array) -> float:
    return median_ms(lambda: x.sum(1))


def numpy_transposed_sum(x: Array) -> float:
    return median_ms(lambda: x.T.sum(1))


def numpy_argmax(x: Array) -> float:
    return median_ms(lambda: x.argmax(1))


def numpy_cumsum(x: Array) -> float:
    out = x.copy()
    return median_ms(lambda: x.cumsum(1, out=out))


def numpy_segments(x: Array, offsets: Array) -> float:
    np = load("numpy")
    starts = np.minimum(offsets[:-1], len(x) - 1).astype(np.intp)
    return median_ms(lambda: np.add.reduceat(x, starts))


def numpy_by_key(keys: Array, x: Array) -> float:
    np = load("numpy")

    def run() -> object:
        starts = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1])))
        return keys[starts], np.add.reduceat(x, starts)

    return median_ms(run)


def torch_sum(x: Array) -> float:
    return torch_ms(lambda tensor: tensor.sum(1), x)


def torch_transposed_sum(x: Array) -> float:
    return torch_ms(lambda tensor: tensor.permute(2, 1, 0).sum(1), x)


def torch_argmax(x: Array) -> float:
    return torch_ms(lambda tensor: tensor.argmax(1), x)


def torch_cumsum(x: Array) -> float:
    return torch_ms(lambda tensor: tensor.cumsum(1), x)

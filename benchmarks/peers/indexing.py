"""Histograms, gathers, scatter-add and binary search. NumPy gets its indices as int64, which it need not convert."""

from peers import Array, load, median_ms


def numpy_histogram(x: Array, bins: Array) -> float:
    np = load("numpy")
    return median_ms(lambda: np.histogram(x, int(bins[0]), (0, 1)))


def numpy_bincount(x: Array) -> float:
    np = load("numpy")
    values = x.astype("int64")
    return median_ms(lambda: np.bincount(values))


def numpy_take(x: Array, indices: Array) -> float:
    wide = indices.astype("int64")
    return min(median_ms(lambda: x.take(wide, axis=0)), median_ms(lambda: x[wide]))


def numpy_add_at(indices: Array, terms: Array) -> float:
    np = load("numpy")
    wide, totals = indices.astype("int64"), np.zeros(indices.size // 4, terms.dtype)

    def run() -> None:
        totals.fill(0)
        np.add.at(totals, wide, terms)

    return median_ms(run)


def numpy_searchsorted(ascending: Array, x: Array) -> float:
    return median_ms(lambda: ascending.searchsorted(x))

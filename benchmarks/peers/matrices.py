"""Matrix products, transposes and broadcasts."""

from peers import Array, load, median_ms


def numpy_a_b(a: Array, b: Array) -> float:
    np = load("numpy")
    out = a @ b
    return median_ms(lambda: np.matmul(a, b, out=out))


def numpy_at_b(a: Array, b: Array) -> float:
    return numpy_a_b(a.swapaxes(-1, -2), b)


def numpy_a_bt(a: Array, b: Array) -> float:
    return numpy_a_b(a, b.swapaxes(-1, -2))


def numpy_transpose(a: Array) -> float:
    np = load("numpy")
    out = a.T.copy()
    return median_ms(lambda: np.copyto(out, a.T))


def numpy_sum_with(a: Array, b: Array) -> float:
    np = load("numpy")
    out = a.copy()
    return median_ms(lambda: np.add(a, b, out=out))


def numpy_plus_row(a: Array) -> float:
    return numpy_sum_with(a, a[0])


def numpy_plus_transpose(a: Array) -> float:
    return numpy_sum_with(a, a.T)

"""Random numbers from NumPy's default generator, which is faster than its Philox."""

from peers import Array, load, median_ms


def numpy_uniform(like: Array) -> float:
    rng, out = load("numpy").random.default_rng(0), like.copy()
    return median_ms(lambda: rng.random(dtype=out.dtype, out=out))


def numpy_normal(like: Array) -> float:
    rng, out = load("numpy").random.default_rng(0), like.copy()
    return median_ms(lambda: rng.standard_normal(dtype=out.dtype, out=out))


def numpy_gamma(like: Array) -> float:
    rng, out = load("numpy").random.default_rng(0), like.copy()
    return median_ms(lambda: rng.standard_gamma(3, dtype=out.dtype, out=out))


def numpy_integers(like: Array) -> float:
    rng = load("numpy").random.default_rng(0)
    return median_ms(lambda: rng.integers(1000, size=like.shape, dtype=like.dtype))


def numpy_vonmises(like: Array) -> float:
    rng = load("numpy").random.default_rng(0)
    return median_ms(lambda: rng.vonmises(0, 4, like.shape))

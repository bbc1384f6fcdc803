# mypy: ignore-errors
"""Elementwise functions that are made of others. This is kernel code, which the walker compiles as it does a user's."""

import math

import numpy as np


def sign(x):
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else x


def square(x):
    return x * x


def reciprocal(x):
    return 1 / x


def positive(x):
    return +x


def fabs(x):
    return abs(x * 1.0)


def float_power(x, y):
    return (x * 1.0) ** y


def sinc(x):
    angle = math.pi * x
    return 1.0 if angle == 0 else np.sin(angle) / angle


def radians(x):
    return x * (math.pi / 180)


def degrees(x):
    return x * (180 / math.pi)


def log(x, base=None):
    return np.log(x) if base is None else np.log(x) / np.log(base)


def logaddexp(a, b):
    return np.maximum(a, b) + (math.log(2) if a == b else np.log1p(np.exp(-abs(a - b))))


def heaviside(x, at_zero):
    return 1 if x > 0 else 0 if x < 0 else at_zero if x == 0 else x * 1.0


def clip(a, min=None, max=None):
    a = a if min is None else np.maximum(a, min)
    return a if max is None else np.minimum(a, max)


def if_positive(criterion, x, y):
    return x if criterion > 0 else y


def logical_and(a, b):
    return bool(a) & bool(b)


def logical_or(a, b):
    return bool(a) | bool(b)


def logical_xor(a, b):
    return bool(a) != bool(b)


def isposinf(x):
    return x == math.inf


def isneginf(x):
    return x == -math.inf


def isclose(a, b, rtol=1e-5, atol=1e-8):
    return a == b or (np.isfinite(b) and abs(a - b) <= atol + rtol * abs(b))


def is_close(a, b, *, rel_tol=1e-9, abs_tol=0.0):
    return a == b or (np.isfinite(a - b) and abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


def divmod(a, b):
    return a // b, a % b


def modf(x):
    return math.copysign(0.0 if math.isinf(x) else x - np.trunc(x), x), np.trunc(x * 1.0)


def frexp(x):
    if x == 0 or not math.isfinite(x):
        return x * 1.0, 0
    guess = int(np.log2(abs(x)))
    size = abs(math.ldexp(x, -guess))
    exponent = guess + (size >= 1) + (size >= 2) - (size < 0.5)
    return math.ldexp(x, -exponent), exponent


def gcd(a, b):
    a, b = abs(a), abs(b)
    while b != 0:
        a, b = b, a % b
    return a


def lcm(a, b):
    return abs(a) // gcd(a, b) * abs(b)


def hypot(*coordinates):
    length = abs(coordinates[0] * 1.0) if len(coordinates) == 1 else coordinates[0]
    for coordinate in coordinates[1:]:
        length = np.hypot(length, coordinate)
    return length


def dist(p, q):
    return hypot(*[a - b for a, b in zip(p, q, strict=True)])


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def polar(z):
    return abs(z), np.angle(z)


def rect(radius, angle):
    return complex(radius * math.cos(angle), radius * math.sin(angle))

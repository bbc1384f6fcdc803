"""The elementwise functions of one or two arrays, under NumPy's names."""

import numpy as np

from .._array import Array
from .._operands import ArrayLike, as_array, as_arrays
from .function import Binary, Unary

__all__ = [
    "abs",
    "abs2",
    "absolute",
    "acos",
    "acosh",
    "add",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "bitwise_and",
    "bitwise_count",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_not",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "conj",
    "conjugate",
    "copysign",
    "cos",
    "cosh",
    "cospi",
    "deg2rad",
    "degrees",
    "divide",
    "equal",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "float_power",
    "floor",
    "floor_divide",
    "fmax",
    "fmin",
    "fmod",
    "gcd",
    "greater",
    "greater_equal",
    "heaviside",
    "hypot",
    "invert",
    "isfinite",
    "isinf",
    "isnan",
    "lcm",
    "ldexp",
    "left_shift",
    "less",
    "less_equal",
    "lgamma",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "mod",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
    "power",
    "rad2deg",
    "radians",
    "reciprocal",
    "remainder",
    "right_shift",
    "rint",
    "rsqrt",
    "sign",
    "signbit",
    "sin",
    "sinc",
    "sinh",
    "sinpi",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "tgamma",
    "true_divide",
    "trunc",
]  # fmt: skip


def _in_reals(x: ArrayLike) -> Array:
    array = as_array(x)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"fabs: it is not defined for {array.dtype}; use abs")
    return array.astype(np.result_type(array.dtype, np.float32))


def _float_power(x1: ArrayLike, x2: ArrayLike) -> Array:
    base, exponent = as_arrays((x1, x2))
    return base.astype(np.result_type(base.dtype, np.float64)) ** exponent


# Arithmetic.
add = Binary("add", "x1 + x2.")
subtract = Binary("subtract", "x1 - x2.")
multiply = Binary("multiply", "x1 * x2.")
divide = true_divide = Binary("divide", "x1 / x2, which is float64 for integers.")
floor_divide = Binary("floor_divide", "x1 // x2.")
remainder = mod = Binary("remainder", "x1 % x2, with the sign of x2.")
fmod = Binary("fmod", "The remainder of x1 / x2, with the sign of x1.")
negative = Unary("negative", "-x.")
positive = Unary("positive", "+x, which is a copy.", lambda x: +as_array(x))
reciprocal = Unary("reciprocal", "1 / x in the type of x, so that integers truncate.")
gcd = Binary("gcd", "The greatest common divisor of |x1| and |x2|.")
lcm = Binary("lcm", "The least common multiple of |x1| and |x2|.")

# Signs and parts.
absolute = abs = Unary("absolute", "|x|.", "abs")
fabs = Unary("fabs", "|x| as a real, for numbers that are not complex.", lambda x: absolute(_in_reals(x)))
abs2 = Unary("abs2", "|x|^2, without a square root.")
sign = Unary("sign", "-1, 0, 1 or NaN; for a complex number, x / |x|.")
signbit = Unary("signbit", "Whether the sign bit is set, as it is for -0.0.")
copysign = Binary("copysign", "|x1| with the sign of x2.")
conjugate = conj = Unary("conjugate", "The complex conjugate.", "conj")
ldexp = Binary("ldexp", "x1 * 2^x2, for an integer x2.")
nextafter = Binary("nextafter", "The real that follows x1 in the direction of x2.")

# Rounding.
floor = Unary("floor", "The greatest whole number that is not above x.")
ceil = Unary("ceil", "The least whole number that is not below x.")
trunc = Unary("trunc", "x without its fraction.")
rint = Unary("rint", "The nearest whole number. Halves go to the even one.")

# Powers and logarithms.
power = pow = Binary("power", "x1 ** x2.", "pow")
float_power = Binary("float_power", "x1 ** x2 in double precision.", _float_power)
square = Unary("square", "x * x.")
sqrt = Unary("sqrt", "The square root.")
rsqrt = Unary("rsqrt", "1 / sqrt(x).")
cbrt = Unary("cbrt", "The cube root.")
hypot = Binary("hypot", "sqrt(x1^2 + x2^2), without overflow.")
exp = Unary("exp", "e^x.")
exp2 = Unary("exp2", "2^x.")
expm1 = Unary("expm1", "e^x - 1, which is accurate near 0.")
log = Unary("log", "The natural logarithm.")
log2 = Unary("log2", "The logarithm to base 2.")
log10 = Unary("log10", "The logarithm to base 10.")
log1p = Unary("log1p", "log(1 + x), which is accurate near 0.")
logaddexp = Binary("logaddexp", "log(e^x1 + e^x2), without overflow.")

# Angles.
sin = Unary("sin", "The sine.")
cos = Unary("cos", "The cosine.")
tan = Unary("tan", "The tangent.")
sinpi = Unary("sinpi", "sin(pi x), without rounding pi x.")
cospi = Unary("cospi", "cos(pi x), without rounding pi x.")
sinc = Unary("sinc", "sin(pi x) / (pi x), and 1 at 0.")
arcsin = asin = Unary("arcsin", "The inverse sine.", "asin")
arccos = acos = Unary("arccos", "The inverse cosine.", "acos")
arctan = atan = Unary("arctan", "The inverse tangent.", "atan")
arctan2 = atan2 = Binary("arctan2", "The angle of the point (x2, x1), from -pi to pi.", "atan2")
sinh = Unary("sinh", "The hyperbolic sine.")
cosh = Unary("cosh", "The hyperbolic cosine.")
tanh = Unary("tanh", "The hyperbolic tangent.")
arcsinh = asinh = Unary("arcsinh", "The inverse hyperbolic sine.", "asinh")
arccosh = acosh = Unary("arccosh", "The inverse hyperbolic cosine.", "acosh")
arctanh = atanh = Unary("arctanh", "The inverse hyperbolic tangent.", "atanh")
deg2rad = radians = Unary("deg2rad", "Degrees as radians.")
rad2deg = degrees = Unary("rad2deg", "Radians as degrees.")

# Special functions.
erf = Unary("erf", "The error function.")
erfc = Unary("erfc", "1 - erf(x), which is accurate for large x.")
tgamma = Unary("tgamma", "The gamma function.")
lgamma = Unary("lgamma", "The logarithm of the gamma function's absolute value.")

# Comparisons and tests.
equal = Binary("equal", "x1 == x2.")
not_equal = Binary("not_equal", "x1 != x2.")
less = Binary("less", "x1 < x2.")
less_equal = Binary("less_equal", "x1 <= x2.")
greater = Binary("greater", "x1 > x2.")
greater_equal = Binary("greater_equal", "x1 >= x2.")
isnan = Unary("isnan", "Whether x, or either of its parts, is NaN.")
isinf = Unary("isinf", "Whether x, or either of its parts, is infinite.")
isfinite = Unary("isfinite", "Whether x is neither infinite nor NaN.")
logical_and = Binary("logical_and", "Whether neither is zero.")
logical_or = Binary("logical_or", "Whether at least one is not zero.")
logical_xor = Binary("logical_xor", "Whether just one is zero.")
logical_not = Unary("logical_not", "Whether x is zero.")

# Choices.
minimum = Binary("minimum", "The lesser, or NaN if either is.")
maximum = Binary("maximum", "The greater, or NaN if either is.")
fmin = Binary("fmin", "The lesser, or the one that is not NaN.")
fmax = Binary("fmax", "The greater, or the one that is not NaN.")
heaviside = Binary("heaviside", "0 where x1 is below 0, x2 where it is 0, and 1 above.")

# Bits.
bitwise_and = Binary("bitwise_and", "x1 & x2.")
bitwise_or = Binary("bitwise_or", "x1 | x2.")
bitwise_xor = Binary("bitwise_xor", "x1 ^ x2.")
invert = bitwise_not = bitwise_invert = Unary("invert", "~x.")
left_shift = bitwise_left_shift = Binary("left_shift", "x1 << x2.")
right_shift = bitwise_right_shift = Binary("right_shift", "x1 >> x2.")
bitwise_count = Unary("bitwise_count", "The number of set bits in |x|, as uint8.")

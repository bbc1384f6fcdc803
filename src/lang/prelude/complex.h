// Complex numbers for every dialect, under PyOpenCL's names: `cfloat_mul`, `cdouble_sqrt`. An `r` in a name marks the
// side of a real operand. Results follow NumPy's.

// clang-format off
#define TR_COMPLEX_ARITHMETIC(T, c)                                                                                  \
  typedef struct __attribute__((aligned(2 * sizeof(T)))) {                                                           \
    union {                                                                                                          \
      struct { T real, imag; };                                                                                      \
      struct { T x, y; };                                                                                            \
    };                                                                                                               \
  } c##_t;                                                                                                           \
  TR_FUNCTION c##_t c##_new(T real, T imag) { c##_t z = {{{real, imag}}}; return z; }                                \
  TR_FUNCTION c##_t c##_fromreal(T real) { return c##_new(real, 0); }                                                \
  TR_FUNCTION T c##_real(c##_t z) { return z.real; }                                                                 \
  TR_FUNCTION T c##_imag(c##_t z) { return z.imag; }                                                                 \
  TR_FUNCTION T c##_abs(c##_t z) { return hypot(z.real, z.imag); }                                                   \
  TR_FUNCTION T c##_abs_squared(c##_t z) { return z.real * z.real + z.imag * z.imag; }                               \
  TR_FUNCTION T c##_argument(c##_t z) { return atan2(z.imag, z.real); }                                              \
  TR_FUNCTION c##_t c##_conj(c##_t z) { return c##_new(z.real, -z.imag); }                                           \
  TR_FUNCTION c##_t c##_neg(c##_t z) { return c##_new(-z.real, -z.imag); }                                           \
  TR_FUNCTION c##_t c##_add(c##_t a, c##_t b) { return c##_new(a.real + b.real, a.imag + b.imag); }                  \
  TR_FUNCTION c##_t c##_addr(c##_t a, T b) { return c##_new(a.real + b, a.imag); }                                   \
  TR_FUNCTION c##_t c##_radd(T a, c##_t b) { return c##_new(a + b.real, b.imag); }                                   \
  TR_FUNCTION c##_t c##_sub(c##_t a, c##_t b) { return c##_new(a.real - b.real, a.imag - b.imag); }                  \
  TR_FUNCTION c##_t c##_mulr(c##_t a, T b) { return c##_new(a.real * b, a.imag * b); }                               \
  TR_FUNCTION c##_t c##_rmul(T a, c##_t b) { return c##_new(a * b.real, a * b.imag); }                               \
  TR_FUNCTION c##_t c##_mul(c##_t a, c##_t b) {                                                                      \
    return c##_new(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real);                            \
  }                                                                                                                  \
  TR_FUNCTION c##_t c##_fma(c##_t a, c##_t b, c##_t sum) {                                                           \
    return c##_new(fma(a.real, b.real, fma(-a.imag, b.imag, sum.real)),                                              \
                   fma(a.real, b.imag, fma(a.imag, b.real, sum.imag)));                                              \
  }                                                                                                                  \
  /* Smith's method, which squares nothing and so does not overflow early. */                                        \
  TR_FUNCTION c##_t c##_divide(c##_t a, c##_t b) {                                                                   \
    if (b.real == 0 && b.imag == 0) return c##_new(a.real / fabs(b.real), a.imag / fabs(b.real));                    \
    if (fabs(b.real) >= fabs(b.imag)) {                                                                              \
      const T ratio = b.imag / b.real, scale = 1 / (b.real + b.imag * ratio);                                        \
      return c##_new((a.real + a.imag * ratio) * scale, (a.imag - a.real * ratio) * scale);                          \
    }                                                                                                                \
    const T ratio = b.real / b.imag, scale = 1 / (b.imag + b.real * ratio);                                          \
    return c##_new((a.real * ratio + a.imag) * scale, (a.imag * ratio - a.real) * scale);                            \
  }                                                                                                                  \
  TR_FUNCTION c##_t c##_divider(c##_t a, T b) { return c##_new(a.real / b, a.imag / b); }                            \
  TR_FUNCTION c##_t c##_rdivide(T a, c##_t b) { return c##_divide(c##_fromreal(a), b); }

// Sizes above `huge` or below its inverse are scaled first. exp overflows a little above `exp_limit`.
#define TR_COMPLEX_FUNCTIONS(T, c, huge, exp_limit)                                                                  \
  TR_FUNCTION T tr_##c##_root_scale(c##_t z) {                                                                       \
    const T size = fmax(fabs(z.real), fabs(z.imag));                                                                 \
    return size > huge ? 0.5f : size < 1 / huge ? (sizeof(T) == 4 ? 0x1p30f : 0x1p60f) : 1.0f;                       \
  }                                                                                                                  \
  /* The larger part comes from a sum of like signs, and the smaller from it by division: nothing cancels. */        \
  TR_FUNCTION c##_t c##_sqrt(c##_t z) {                                                                              \
    if (z.real == 0 && z.imag == 0) return c##_new(0, z.imag);                                                       \
    if (isinf(z.imag)) return c##_new(INFINITY, z.imag);                                                             \
    const T scale = tr_##c##_root_scale(z);                                                                          \
    const c##_t scaled = c##_mulr(z, scale * scale);                                                                 \
    const T larger = sqrt((fabs(scaled.real) + c##_abs(scaled)) / 2) / scale, smaller = fabs(z.imag) / (2 * larger); \
    return z.real >= 0 ? c##_new(larger, copysign(smaller, z.imag)) : c##_new(smaller, copysign(larger, z.imag));    \
  }                                                                                                                  \
  TR_FUNCTION c##_t c##_exp(c##_t z) {                                                                               \
    if (z.real == -INFINITY && !isfinite(z.imag)) return c##_new(0, 0);                                              \
    const T first = exp(z.real > exp_limit ? z.real / 2 : z.real), second = z.real > exp_limit ? first : 1;          \
    return c##_new(first * cos(z.imag) * second, z.imag == 0 ? z.imag : first * sin(z.imag) * second);               \
  }                                                                                                                  \
  TR_FUNCTION c##_t c##_log(c##_t z) {                                                                               \
    const T scale = tr_##c##_root_scale(z), size = c##_abs(c##_mulr(z, scale));                                      \
    const T larger = fmax(fabs(z.real), fabs(z.imag)), smaller = fmin(fabs(z.real), fabs(z.imag));                   \
    if (size > 0.71f && size < 1.73f) {                                                                              \
      return c##_new(log1p(fma(smaller, smaller, (larger - 1) * (larger + 1))) / 2, c##_argument(z));                \
    }                                                                                                                \
    return c##_new(scale == 1 ? log(size) : log(size) - log(scale), c##_argument(z));                                \
  }                                                                                                                  \
  TR_FUNCTION c##_t c##_pow(c##_t a, c##_t b) {                                                                      \
    if (b.real == 0 && b.imag == 0) return c##_new(1, 0);                                                            \
    if (a.real == 0 && a.imag == 0) return b.real > 0 ? c##_new(0, 0) : c##_new(NAN, NAN);                           \
    if (b.imag != 0 || b.real != trunc(b.real) || fabs(b.real) >= 100) return c##_exp(c##_mul(b, c##_log(a)));       \
    /* Small whole powers are products, so that the square of i is exactly -1. */                                    \
    int bits = (int)fabs(b.real);                                                                                    \
    for (; bits % 2 == 0; bits /= 2) a = c##_mul(a, a);                                                              \
    c##_t power = a;                                                                                                 \
    while (bits /= 2) {                                                                                              \
      a = c##_mul(a, a);                                                                                             \
      if (bits % 2) power = c##_mul(power, a);                                                                       \
    }                                                                                                                \
    return b.real < 0 ? c##_rdivide(1, power) : power;                                                               \
  }                                                                                                                  \
  TR_FUNCTION c##_t c##_powr(c##_t a, T b) { return c##_pow(a, c##_fromreal(b)); }                                   \
  TR_FUNCTION c##_t c##_rpow(T a, c##_t b) { return c##_pow(c##_fromreal(a), b); }                                   \
  /* (a cosh x, b sinh x), finite wherever the products are. */                                                      \
  TR_FUNCTION c##_t tr_##c##_hyperbolic(T x, T a, T b) {                                                             \
    if (!(fabs(x) > exp_limit)) return c##_new(a * cosh(x), b * sinh(x));                                            \
    const T root = exp(fabs(x) / 2);                                                                                 \
    return c##_new(a == 0 ? a : root / 2 * a * root, (b == 0 ? b : root / 2 * b * root) * copysign((T)1, x));        \
  }                                                                                                                  \
  TR_FUNCTION c##_t c##_cosh(c##_t z) { return tr_##c##_hyperbolic(z.real, cos(z.imag), sin(z.imag)); }              \
  TR_FUNCTION c##_t c##_sinh(c##_t z) {                                                                              \
    const c##_t swapped = tr_##c##_hyperbolic(z.real, sin(z.imag), cos(z.imag));                                     \
    return c##_new(swapped.imag, swapped.real);                                                                      \
  }                                                                                                                  \
  /* Kahan's form. Beyond 22 the real part rounds to 1. */                                                           \
  TR_FUNCTION c##_t c##_tanh(c##_t z) {                                                                              \
    if (fabs(z.real) > 22) {                                                                                         \
      const T y = isinf(z.real) && !isfinite(z.imag) ? copysign((T)0, z.imag) : z.imag;                              \
      return c##_new(copysign((T)1, z.real), 4 * sin(y) * cos(y) * exp(-2 * fabs(z.real)));                          \
    }                                                                                                                \
    const T t = tan(z.imag), s = sinh(z.real), secant_squared = 1 + t * t;                                           \
    return c##_divider(c##_new(secant_squared * sqrt(1 + s * s) * s, t), 1 + secant_squared * s * s);                \
  }                                                                                                                  \
  TR_FUNCTION c##_t c##_cos(c##_t z) { return c##_cosh(c##_new(-z.imag, z.real)); }                                  \
  TR_FUNCTION c##_t c##_sin(c##_t z) {                                                                               \
    const c##_t turned = c##_sinh(c##_new(-z.imag, z.real));                                                         \
    return c##_new(turned.imag, -turned.real);                                                                       \
  }                                                                                                                  \
  TR_FUNCTION c##_t c##_tan(c##_t z) {                                                                               \
    const c##_t turned = c##_tanh(c##_new(-z.imag, z.real));                                                         \
    return c##_new(turned.imag, -turned.real);                                                                       \
  }
// clang-format on

TR_COMPLEX_ARITHMETIC(float, cfloat)
TR_COMPLEX_FUNCTIONS(float, cfloat, 0x1p120f, 88)
#define cfloat_cast(z) cfloat_new((z).real, (z).imag)

#if !defined(__OPENCL_VERSION__) || defined(cl_khr_fp64)
TR_COMPLEX_ARITHMETIC(double, cdouble)
TR_COMPLEX_FUNCTIONS(double, cdouble, 0x1p1000, 709)
#define cdouble_cast(z) cdouble_new((z).real, (z).imag)
#endif

// OpenCL's scalar maths for the C++ dialects: the part that traced code calls. builtins.h has the rest.

// What a scalar type becomes in maths on reals, and its unsigned twin. Other types have neither, which keeps the
// templates for scalars out of the way of those for vectors.
template <class T>
struct tr_traits {};
#define TR_TRAITS(type, as_real, as_unsigned) \
  template <>                                 \
  struct tr_traits<type> {                    \
    typedef type scalar;                      \
    typedef as_real real;                     \
    typedef as_unsigned bits;                 \
  };
TR_TRAITS(bool, double, uchar)
TR_TRAITS(char, double, uchar)
TR_TRAITS(signed char, double, uchar)
TR_TRAITS(uchar, double, uchar)
TR_TRAITS(short, double, ushort)
TR_TRAITS(ushort, double, ushort)
TR_TRAITS(int, double, uint)
TR_TRAITS(uint, double, uint)
TR_TRAITS(long, double, ulong)
TR_TRAITS(ulong, double, ulong)
TR_TRAITS(float, float, uint)
TR_TRAITS(double, double, ulong)

// Mixed arguments meet in the type of their sum; integers alone become double, as in C.
template <class... T>
using tr_real = typename tr_traits<decltype((typename tr_traits<T>::scalar() + ...))>::real;
template <class T>
using tr_scalar = typename tr_traits<T>::scalar;
template <class T>
using tr_bits = typename tr_traits<T>::bits;

template <class To, class From>
TR_FUNCTION To tr_as(From value) {
  static_assert(sizeof(To) == sizeof(From), "as_<type> needs an argument of that type's size");
  union {
    From from;
    To to;
  } bits = {value};
  return bits.to;
}
#define TR_AS(type)                     \
  template <class T>                    \
  TR_FUNCTION type as_##type(T value) { \
    return tr_as<type>(value);          \
  }
TR_AS(int)
TR_AS(uint)
TR_AS(long)
TR_AS(ulong)
TR_AS(float)
TR_AS(double)

#undef INFINITY
#undef NAN
#ifdef __CUDACC_RTC__
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#else
#define INFINITY __builtin_huge_valf()
#define NAN __builtin_nanf("")
#endif

// Each function is one template, which costs next to nothing until it is called. TR_NATIVE picks C's name for a type.
#define TR_NATIVE(prefix, name, Real, ...) \
  if constexpr (sizeof(Real) == 4)         \
    return prefix name##f(__VA_ARGS__);    \
  else                                     \
    return prefix name(__VA_ARGS__)
#define TR_UNARY(name, prefix, native)        \
  template <class T, class Real = tr_real<T>> \
  TR_FUNCTION Real name(T x) {                \
    TR_NATIVE(prefix, native, Real, (Real)x); \
  }
#define TR_BINARY(name, prefix, native)                   \
  template <class T, class U, class Real = tr_real<T, U>> \
  TR_FUNCTION Real name(T x, U y) {                       \
    TR_NATIVE(prefix, native, Real, (Real)x, (Real)y);    \
  }

#ifdef __CUDACC_RTC__
#define TR_CALL(name, Real, ...) TR_NATIVE(::, name, Real, __VA_ARGS__)
#define TR_PLAIN_1(name) TR_UNARY(name, ::, name)
#define TR_PLAIN_2(name) TR_BINARY(name, ::, name)
#else
#define TR_CALL(name, Real, ...) TR_NATIVE(, __builtin_##name, Real, __VA_ARGS__)
#define TR_PLAIN_1(name) TR_UNARY(name, , __builtin_##name)
#define TR_PLAIN_2(name) TR_BINARY(name, , __builtin_##name)
#endif

// libm's functions that have vector forms get names of our own. Under its own names, the compiler would merge sin and
// cos into sincos, which does not vectorise.
#define TR_LIBM(name, floats, doubles)                                                                          \
  extern "C" float tr_##name##f floats __asm__(#name "f") __attribute__((simd("notinbranch"), const, nothrow)); \
  extern "C" double tr_##name doubles __asm__(#name) __attribute__((simd("notinbranch"), const, nothrow));
#define TR_SIMD_1(name) TR_LIBM(name, (float), (double)) TR_UNARY(name, , tr_##name)
#define TR_SIMD_2(name) TR_LIBM(name, (float, float), (double, double)) TR_BINARY(name, , tr_##name)

#if TR_VECTOR_MATH >= 1 && !defined(__clang__)
#define TR_COMMON_1 TR_SIMD_1
TR_LIBM(pow, (float, float), (double, double))
template <class T, class U, class Real = tr_real<T, U>>
TR_FUNCTION Real pow(T x, U y) {
  if (__builtin_constant_p(y) && y == 2) return (Real)x * (Real)x;
  TR_NATIVE(, tr_pow, Real, (Real)x, (Real)y);
}
#else
#define TR_COMMON_1 TR_PLAIN_1
TR_PLAIN_2(pow)
#endif
#if TR_VECTOR_MATH >= 2 && !defined(__clang__)
#define TR_RARER_1 TR_SIMD_1
#define TR_RARER_2 TR_SIMD_2
#else
#define TR_RARER_1 TR_PLAIN_1
#define TR_RARER_2 TR_PLAIN_2
#endif

// clang-format off
TR_COMMON_1(sin); TR_COMMON_1(cos); TR_COMMON_1(exp); TR_COMMON_1(log);
TR_RARER_1(cbrt); TR_RARER_1(exp2); TR_RARER_1(expm1); TR_RARER_1(log2); TR_RARER_1(log10); TR_RARER_1(log1p);
TR_RARER_1(tan); TR_RARER_1(asin); TR_RARER_1(acos); TR_RARER_1(atan); TR_RARER_1(erf); TR_RARER_1(erfc);
TR_RARER_1(sinh); TR_RARER_1(cosh); TR_RARER_1(tanh); TR_RARER_1(asinh); TR_RARER_1(acosh); TR_RARER_1(atanh);
TR_RARER_2(atan2);
TR_PLAIN_1(fabs); TR_PLAIN_1(sqrt); TR_PLAIN_1(floor); TR_PLAIN_1(ceil); TR_PLAIN_1(trunc); TR_PLAIN_1(rint);
TR_PLAIN_1(tgamma); TR_PLAIN_1(lgamma);
TR_PLAIN_2(fmod); TR_PLAIN_2(remainder); TR_PLAIN_2(copysign); TR_PLAIN_2(nextafter);

#ifdef __CUDACC_RTC__
TR_PLAIN_1(exp10); TR_PLAIN_1(rsqrt); TR_PLAIN_1(round); TR_PLAIN_1(sinpi); TR_PLAIN_1(cospi);
TR_PLAIN_2(fmin); TR_PLAIN_2(fmax);
// clang-format on
// CUDA's own may round the largest number up to infinity, however small the other operand.
template <class T, class U, class Real = tr_real<T, U>>
TR_FUNCTION Real hypot(T x, U y) {
  const Real a = fabs((Real)x), b = fabs((Real)y);
  if (a < b * (Real)0x1p-30 || b < a * (Real)0x1p-30) return fmax(a, b);
  TR_CALL(hypot, Real, a, b);
}
#define tr_popcount(word) (sizeof(word) == 8 ? __popcll(word) : __popc(word))
#define tr_clz(word) (sizeof(word) == 8 ? __clzll(word) : __clz(word) - (32 - 8 * (int)sizeof(word)))
TR_FUNCTION long tr_mul_hi(long x, long y) { return __mul64hi(x, y); }
TR_FUNCTION ulong tr_mul_hi(ulong x, ulong y) { return __umul64hi(x, y); }
#else
TR_RARER_2(hypot);
#ifdef __clang__
extern "C" float tr_exp10f(float) __asm__("exp10f");
extern "C" double tr_exp10(double) __asm__("exp10");
TR_UNARY(exp10, , tr_exp10)
#else
TR_RARER_1(exp10)
#endif

template <class T, class Real = tr_real<T>>
TR_FUNCTION Real rsqrt(T x) {
  return 1 / sqrt(x);
}
// libm's round, fmin and fmax stay calls, which keep a loop from vectorising.
template <class T, class Real = tr_real<T>>
TR_FUNCTION Real round(T x) {
  const Real below_half = sizeof(Real) == 4 ? 0x1.fffffep-2 : 0x1.fffffffffffffp-2;
  return trunc(x + copysign(below_half, (Real)x));
}
template <class T, class U, class Real = tr_real<T, U>>
TR_FUNCTION Real fmin(T x, U y) {
  return (((Real)y < (Real)x) | (x != x)) ? (Real)y : (Real)x;
}
template <class T, class U, class Real = tr_real<T, U>>
TR_FUNCTION Real fmax(T x, U y) {
  return (((Real)y > (Real)x) | (x != x)) ? (Real)y : (Real)x;
}
// Whole turns come off exactly, before pi brings in any rounding.
template <class T, class Real = tr_real<T>>
TR_FUNCTION Real sinpi(T x) {
  const Real turn = x - 2 * rint((Real)x / 2), size = fabs(turn);
  const Real sine = sin((Real)3.141592653589793 * (size > (Real)0.5 ? 1 - size : size));
  return copysign(sine, sine == 0 ? (Real)x : turn);
}
template <class T, class Real = tr_real<T>>
TR_FUNCTION Real cospi(T x) {
  return sin((Real)3.141592653589793 * ((Real)0.5 - fabs(x - 2 * rint((Real)x / 2))));
}
#define tr_popcount(word) (sizeof(word) == 8 ? __builtin_popcountl(word) : __builtin_popcount(word))
#define tr_clz(word) (word ? __builtin_clzl(word) - (64 - 8 * (int)sizeof(word)) : 8 * (int)sizeof(word))
TR_FUNCTION long tr_mul_hi(long x, long y) { return (__int128)x * y >> 64; }
TR_FUNCTION ulong tr_mul_hi(ulong x, ulong y) { return (unsigned __int128)x * y >> 64; }
#endif

template <class T, class U, class V, class Real = tr_real<T, U, V>>
TR_FUNCTION Real fma(T x, U y, V z) {
  TR_CALL(fma, Real, (Real)x, (Real)y, (Real)z);
}
template <class T, class Real = tr_real<T>>
TR_FUNCTION Real ldexp(T x, int exponent) {
  TR_CALL(ldexp, Real, (Real)x, exponent);
}

template <class T, class = tr_real<T>>
TR_FUNCTION int isnan(T x) {
  return x != x;
}
template <class T, class = tr_real<T>>
TR_FUNCTION int isinf(T x) {
  return fabs(x) == INFINITY;
}
template <class T, class = tr_real<T>>
TR_FUNCTION int isfinite(T x) {
  return fabs(x) < INFINITY;
}
template <class T, class Real = tr_real<T>>
TR_FUNCTION int signbit(T x) {
  if constexpr (sizeof(Real) == 4)
    return as_uint((Real)x) >> 31;
  else
    return as_ulong((Real)x) >> 63;
}

template <class T>
TR_FUNCTION tr_scalar<T> popcount(T x) {
  return tr_popcount((tr_bits<T>)x);
}
template <class T>
TR_FUNCTION tr_scalar<T> clz(T x) {
  return tr_clz((tr_bits<T>)x);
}
template <class T>
TR_FUNCTION tr_scalar<T> mul_hi(T x, tr_scalar<T> y) {
  if constexpr (sizeof(T) == 8)
    return tr_mul_hi(x, y);
  else
    return (ulong)x * (ulong)y >> 8 * sizeof(T);
}

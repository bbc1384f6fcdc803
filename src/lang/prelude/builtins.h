// The scalar built-ins of OpenCL C that math.h lacks, for the C++ dialects.
// The translator spells atom_* as atomic_*, half_* as native_*, and convert_* as tr_convert.

// Arguments of one type keep it, where C would promote it; mixed ones meet in the type of their sum.
template <class T, class U>
struct tr_meet {
  typedef decltype(T() + U()) type;
};
template <class T>
struct tr_meet<T, T> {
  typedef T type;
};
template <class T, class U>
using tr_common = typename tr_meet<tr_scalar<T>, tr_scalar<U>>::type;

template <class T>
constexpr bool tr_is_real = T(0.5) != 0;
template <class T>
constexpr bool tr_is_signed = T(-1) < 0;
template <class T>
constexpr T tr_highest = (T)(~0UL >> (64 - 8 * sizeof(T) + tr_is_signed<T>));
template <class T>
constexpr T tr_lowest = (T)~tr_highest<T>;

// These define a function of one expression, whose arguments x, y and z have been converted to the type R.
#define TR_DEFINE_1(name, Meet, Result, value) \
  template <class T, class R = Meet<T>>        \
  TR_FUNCTION Result name(T a) {               \
    const R x = a;                             \
    return value;                              \
  }
#define TR_DEFINE_2(name, Meet, Result, value)      \
  template <class T, class U, class R = Meet<T, U>> \
  TR_FUNCTION Result name(T a, U b) {               \
    const R x = a, y = b;                           \
    return value;                                   \
  }
#define TR_DEFINE_3(name, Meet, value)                                     \
  template <class T, class U, class V, class R = Meet<tr_common<T, U>, V>> \
  TR_FUNCTION R name(T a, U b, V c) {                                      \
    const R x = a, y = b, z = c;                                           \
    return value;                                                          \
  }
#define TR_REAL_1(name, value) TR_DEFINE_1(name, tr_real, R, value)
#define TR_REAL_2(name, value) TR_DEFINE_2(name, tr_real, R, value)
#define TR_REAL_3(name, value) TR_DEFINE_3(name, tr_real, value)
#define TR_TEST_2(name, value) TR_DEFINE_2(name, tr_real, int, value)
#define TR_NUMBER_2(name, value) TR_DEFINE_2(name, tr_common, R, value)
#define TR_NUMBER_3(name, value) TR_DEFINE_3(name, tr_common, value)

TR_NUMBER_2(min, y < x ? y : x);
TR_NUMBER_2(max, x < y ? y : x);
TR_NUMBER_3(clamp, tr_is_real<R> ? (R)fmin(fmax(x, y), z) : min(max(x, y), z));

TR_DEFINE_2(abs_diff, tr_common, tr_bits<R>, (tr_bits<R>)max(x, y) - (tr_bits<R>)min(x, y));
TR_NUMBER_2(add_sat, y > 0                  ? (x > tr_highest<R> - y ? tr_highest<R> : x + y)
                     : x < tr_lowest<R> - y ? tr_lowest<R>
                                            : x + y);
TR_NUMBER_2(sub_sat, y > 0                   ? (x < tr_lowest<R> + y ? tr_lowest<R> : x - y)
                     : x > tr_highest<R> + y ? tr_highest<R>
                                             : x - y);
TR_NUMBER_2(hadd, (x >> 1) + (y >> 1) + (x & y & 1));
TR_NUMBER_2(rhadd, (x >> 1) + (y >> 1) + ((x | y) & 1));
TR_NUMBER_2(mul24, (uint)x*(uint)y);
TR_NUMBER_3(mad24, (uint)x*(uint)y + (uint)z);
TR_NUMBER_3(mad_hi, (tr_bits<R>)mul_hi(x, y) + z);
TR_NUMBER_3(bitselect, tr_as<R>((tr_bits<R>)((tr_as<tr_bits<R>>(x) & ~tr_as<tr_bits<R>>(z)) |
                                             (tr_as<tr_bits<R>>(y) & tr_as<tr_bits<R>>(z)))));
TR_DEFINE_1(any, tr_bits, int, x >> (8 * sizeof x - 1));
TR_DEFINE_1(all, tr_bits, int, any(x));

TR_REAL_1(degrees, x*(R)57.29577951308232);
TR_REAL_1(radians, x*(R)0.017453292519943295);
TR_REAL_1(sign, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0);
TR_REAL_1(acospi, acos(x) / (R)3.141592653589793);
TR_REAL_1(asinpi, asin(x) / (R)3.141592653589793);
TR_REAL_1(atanpi, atan(x) / (R)3.141592653589793);
TR_REAL_2(atan2pi, atan2(x, y) / (R)3.141592653589793);
TR_REAL_1(tanpi, sinpi(x) / cospi(x));
TR_REAL_2(fdim, x <= y ? 0 : x - y);
TR_REAL_2(maxmag, fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y));
TR_REAL_2(minmag, fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y));
TR_REAL_2(pown, pow(x, y));
TR_REAL_2(powr, x < 0 ? NAN : pow(x, y));
TR_REAL_2(rootn, (R)(y == 0 ? NAN : (long)y % 2 != 0 ? copysign(pow(fabs(x), 1.0 / y), x) : pow(x, 1.0 / y)));
TR_REAL_2(step, y < x ? 0 : 1);
TR_REAL_3(mad, x* y + z);
TR_REAL_3(mix, x + (y - x) * z);
TR_REAL_1(tr_hermite, x* x*(3 - 2 * x));
TR_REAL_3(smoothstep, tr_hermite(clamp((z - x) / (y - x), 0, 1)));
TR_PLAIN_1(logb);
template <class T, class = tr_scalar<T>>
TR_FUNCTION auto nan(T) {
  if constexpr (sizeof(T) == 8)
    return (double)NAN;
  else
    return NAN;
}

TR_REAL_2(dot, x* y);
TR_REAL_1(length, fabs(x));
TR_REAL_1(fast_length, fabs(x));
TR_REAL_1(normalize, x != x ? x : sign(x));
TR_REAL_1(fast_normalize, normalize(x));

TR_TEST_2(isequal, x == y);
TR_TEST_2(isnotequal, x != y);
TR_TEST_2(isgreater, x > y);
TR_TEST_2(isgreaterequal, x >= y);
TR_TEST_2(isless, x < y);
TR_TEST_2(islessequal, x <= y);
TR_TEST_2(islessgreater, x<y || x> y);
TR_TEST_2(isordered, x == x && y == y);
TR_TEST_2(isunordered, x != x || y != y);
TR_DEFINE_1(isnormal, tr_real, int, isfinite(x) && fabs(x) >= (R)(sizeof x == 4 ? 0x1p-126 : 0x1p-1022));

#ifdef __CUDACC_RTC__
#define TR_INEXACT(name) TR_REAL_1(native_##name, sizeof x == 4 ? __##name##f(x) : name(x))
TR_REAL_2(native_divide, sizeof x == 4 ? __fdividef(x, y) : x / y);
TR_REAL_2(native_powr, sizeof x == 4 ? __powf(x, y) : pow(x, y));
#else
#define TR_INEXACT(name) TR_REAL_1(native_##name, name(x))
TR_REAL_2(native_divide, x / y);
TR_REAL_2(native_powr, pow(x, y));
#endif
TR_INEXACT(sin);
TR_INEXACT(cos);
TR_INEXACT(tan);
TR_INEXACT(exp);
TR_INEXACT(exp10);
TR_INEXACT(log);
TR_INEXACT(log2);
TR_INEXACT(log10);
TR_REAL_1(native_exp2, exp2(x));
TR_REAL_1(native_sqrt, sqrt(x));
TR_REAL_1(native_rsqrt, rsqrt(x));
TR_REAL_1(native_recip, native_divide(1, x));

// As in OpenCL, an integer's abs is unsigned. A real's, which OpenCL lacks, is fabs.
template <class T, class = tr_scalar<T>>
TR_FUNCTION auto abs(T x) {
  if constexpr (tr_is_real<T>)
    return fabs(x);
  else
    return abs_diff(x, (T)0);
}
template <class T, class U, class = tr_common<T, U>>
TR_FUNCTION T rotate(T x, U count) {
  const tr_bits<T> bits = x, last = 8 * sizeof x - 1;
  return bits << (count & last) | bits >> (-(ulong)count & last);
}
#define TR_UPSAMPLE(Narrow, Wide)                                                                       \
  TR_FUNCTION Wide upsample(Narrow high, u##Narrow low) { return (ulong)high << 8 * sizeof low | low; } \
  TR_FUNCTION u##Wide upsample(u##Narrow high, u##Narrow low) { return (ulong)high << 8 * sizeof low | low; }
TR_UPSAMPLE(char, short)
TR_UPSAMPLE(short, int)
TR_UPSAMPLE(int, long)
template <class T, class U, class C, class = tr_scalar<C>>
TR_FUNCTION tr_common<T, U> select(T no, U yes, C condition) {
  return condition ? yes : no;
}
template <class T, class U>
TR_FUNCTION auto distance(T a, U b) {
  return length(a - b);
}
template <class T, class U>
TR_FUNCTION auto fast_distance(T a, U b) {
  return fast_length(a - b);
}

template <class T, class Real = tr_real<T>>
TR_FUNCTION int ilogb(T x) {
  TR_CALL(ilogb, Real, (Real)x);
}
template <class T, class Real = tr_real<T>>
TR_FUNCTION Real frexp(T x, int* exponent) {
  TR_CALL(frexp, Real, (Real)x, exponent);
}
template <class Real>
TR_FUNCTION Real modf(tr_real<Real> x, Real* whole) {
  *whole = trunc(x);
  return copysign(isinf(x) ? 0 : x - trunc(x), x);
}
template <class Real>
TR_FUNCTION Real fract(tr_real<Real> x, Real* whole) {
  *whole = floor(x);
  const Real below_one = sizeof(Real) == 4 ? 0x1.fffffep-1 : 0x1.fffffffffffffp-1;
  return isinf(x) || x == 0 ? copysign((Real)0, x) : min(x - floor(x), below_one);
}
template <class Real>
TR_FUNCTION Real sincos(tr_real<Real> x, Real* cosine) {
  *cosine = cos(x);
  return sin(x);
}

enum tr_rounding { tr_usual_rounding, tr_rte, tr_rtz, tr_rtp, tr_rtn };

// Whether a real is above every value of an integer type, whose highest value it may be unable to hold.
template <class Integer, class Real>
TR_FUNCTION bool tr_exceeds(Real x) {
  return x >= (Real)(tr_highest<Integer> / 2 + 1) * 2;
}
template <class To, bool saturates, tr_rounding rounding, class From, class = tr_scalar<From>>
TR_FUNCTION tr_scalar<To> tr_convert(From x) {
  if constexpr (tr_is_real<To>) {
    const To nearest = x;
    if constexpr (rounding == tr_usual_rounding || rounding == tr_rte) return nearest;
    bool is_above = false;
    if constexpr (!tr_is_real<From>) is_above = tr_exceeds<From>(nearest);
    is_above = is_above || (From)nearest > x;
    if (rounding == tr_rtn || (rounding == tr_rtz && x > 0)) return is_above ? nextafter(nearest, -INFINITY) : nearest;
    return !is_above && (From)nearest < x ? nextafter(nearest, INFINITY) : nearest;
  } else if constexpr (tr_is_real<From>) {
    x = rounding == tr_rte ? rint(x) : rounding == tr_rtp ? ceil(x) : rounding == tr_rtn ? floor(x) : x;
    if (!saturates) return x;
    return x != x ? 0 : x <= (From)tr_lowest<To> ? tr_lowest<To> : tr_exceeds<To>(x) ? tr_highest<To> : (To)x;
  } else {
    if (!saturates) return x;
    return x < 0 ? max((long)x, (long)tr_lowest<To>) : min((ulong)x, (ulong)tr_highest<To>);
  }
}

#define TR_ATOMIC_BUILTIN(name, operation, operand)                      \
  template <class T>                                                     \
  TR_FUNCTION T atomic_##name(volatile T* pointer, tr_scalar<T> value) { \
    return tr_atomic_##operation(pointer, operand);                      \
  }
TR_ATOMIC_BUILTIN(add, add, value)
TR_ATOMIC_BUILTIN(min, min, value)
TR_ATOMIC_BUILTIN(max, max, value)
TR_ATOMIC_BUILTIN(and, and, value)
TR_ATOMIC_BUILTIN(or, or, value)
TR_ATOMIC_BUILTIN(xor, xor, value)
TR_ATOMIC_BUILTIN(xchg, xchg, value)
TR_ATOMIC_BUILTIN(sub, add, -value)
template <class T>
TR_FUNCTION T atomic_inc(volatile T* pointer) {
  return tr_atomic_add(pointer, 1);
}
template <class T>
TR_FUNCTION T atomic_dec(volatile T* pointer) {
  return tr_atomic_add(pointer, -1);
}
template <class T>
TR_FUNCTION T atomic_cmpxchg(volatile T* pointer, tr_scalar<T> expected, tr_scalar<T> value) {
  return tr_atomic_cmpxchg(pointer, expected, value);
}

typedef uint cl_mem_fence_flags;
enum : uint { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 };
TR_FUNCTION void barrier(cl_mem_fence_flags) { tr_barrier(); }
TR_FUNCTION void mem_fence(cl_mem_fence_flags) { tr_fence(); }
TR_FUNCTION void read_mem_fence(cl_mem_fence_flags) { tr_fence(); }
TR_FUNCTION void write_mem_fence(cl_mem_fence_flags) { tr_fence(); }
TR_FUNCTION void prefetch(const void* pointer, ulong) { tr_prefetch(pointer); }

// Each work-item copies its share at once, so waiting for the copy is waiting for the others.
template <class Point, class T>
TR_FUNCTION int async_work_group_copy(const Point* point, T* to, const T* from, ulong count, int event) {
  ulong item = 0, items = 1;
  for (int axis = 0; axis < point->rank; ++axis) {
    item += items * point->local_id[axis];
    items *= point->local_size[axis];
  }
  for (ulong k = item; k < count; k += items) to[k] = from[k];
  return event;
}
TR_FUNCTION void wait_group_events(int, int*) { tr_barrier(); }

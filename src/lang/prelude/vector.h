// OpenCL's short vectors for the C++ dialects, with their operators and math.h's functions by lane.
// The translator turns `(float4)(a, b)` into a constructor, and a swizzle into a call of tr_pick or tr_target.

template <class T, int N>
struct tr_vector;

template <bool condition, class T = int>
struct tr_if {};
template <class T>
struct tr_if<true, T> {
  typedef T type;
};

// The number of lanes, which for a scalar is 0.
template <class T>
constexpr int tr_width = 0;
template <class T, int N>
constexpr int tr_width<tr_vector<T, N>> = N;

// The lanes of a mix of scalars and vectors: 0 if there is no vector, and -1 if the vectors differ.
template <class... T>
constexpr int tr_common_width() {
  constexpr int width = (tr_width<T> | ...);
  return ((tr_width<T> == 0 || tr_width<T> == width) && ...) ? width : -1;
}
template <class... T>
using tr_if_vectors = typename tr_if<(tr_common_width<T...>() > 0)>::type;

// A lane of a vector. A scalar is the same in every lane.
template <class T>
TR_FUNCTION constexpr T tr_lane_of(T scalar, int) {
  return scalar;
}
template <class T, int N>
TR_FUNCTION constexpr T tr_lane_of(const tr_vector<T, N>& vector, int lane) {
  return vector.s[lane];
}

// Choices of lanes. In halves, three lanes count as four.
template <int... K>
struct tr_lanes {
  static constexpr int count(int) { return sizeof...(K); }
  static constexpr bool fits(int width) { return ((K < width) && ...); }
  static constexpr int lane(int k, int) {
    const int lanes[] = {K...};
    return lanes[k];
  }
};
template <int stride, int which>
struct tr_half_lanes {
  static constexpr int count(int width) { return (width + 1) / 2; }
  static constexpr bool fits(int) { return true; }
  static constexpr int lane(int k, int width) { return stride * k + which * (stride == 1 ? count(width) : 1); }
};
typedef tr_half_lanes<1, 0> tr_lo_lanes;
typedef tr_half_lanes<1, 1> tr_hi_lanes;
typedef tr_half_lanes<2, 0> tr_even_lanes;
typedef tr_half_lanes<2, 1> tr_odd_lanes;

// Lanes of a vector on the left of an assignment.
template <class T, int N>
struct tr_lane_targets {
  T* s[N];

  template <class Lanes>
  decltype(auto) tr_target(Lanes) const {
    static_assert(Lanes::fits(N), "this vector has no such lane");
    tr_lane_targets<T, Lanes::count(N)> chosen;
    for (int k = 0; k < Lanes::count(N); ++k) chosen.s[k] = s[Lanes::lane(k, N)];
    if constexpr (Lanes::count(N) == 1)
      return *chosen.s[0];
    else
      return tr_lane_targets<T, Lanes::count(N)>(chosen);
  }
  tr_vector<T, N> tr_value() const {
    tr_vector<T, N> result{};
    for (int k = 0; k < N; ++k) result.s[k] = *s[k];
    return result;
  }
  tr_vector<T, N> operator=(tr_vector<T, N> vector) const {
    for (int k = 0; k < N; ++k) *s[k] = vector.s[k];
    return vector;
  }
};

// clang-format off
template <class T, int N> struct tr_storage;
template <class T> struct tr_storage<T, 2> { union { T s[2]; struct { T x, y; }; struct { T s0, s1; }; }; };
template <class T> struct tr_storage<T, 3> { union { T s[4]; struct { T x, y, z; }; struct { T s0, s1, s2; }; }; };
template <class T> struct tr_storage<T, 4> {
  union { T s[4]; struct { T x, y, z, w; }; struct { T s0, s1, s2, s3; }; };
};
template <class T> struct tr_storage<T, 8> {
  union { T s[8]; struct { T x, y, z, w; }; struct { T s0, s1, s2, s3, s4, s5, s6, s7; }; };
};
template <class T> struct tr_storage<T, 16> {
  union {
    T s[16];
    struct { T x, y, z, w, tr_between[6], sa, sb, sc, sd, se, sf; };
    struct { T s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, sA, sB, sC, sD, sE, sF; };
  };
};
// clang-format on

template <class T, int N>
struct alignas(sizeof(tr_storage<T, N>)) tr_vector : tr_storage<T, N> {
  tr_vector() = default;
  constexpr tr_vector(T scalar) : tr_storage<T, N>{} {
    for (int k = 0; k < N; ++k) this->s[k] = scalar;
  }
  template <class... Part, typename tr_if<sizeof...(Part) == N>::type = 0>
  constexpr tr_vector(Part... lanes) : tr_storage<T, N>{{{(T)lanes...}}} {}
  template <class... Part, typename tr_if<(sizeof...(Part) > 1 && sizeof...(Part) != N)>::type = 0>
  constexpr tr_vector(Part... parts) : tr_storage<T, N>{} {
    static_assert(((tr_width<Part> ? tr_width<Part> : 1) + ...) == N, "a vector literal needs one value or all lanes");
    int filled = 0;
    (tr_append(parts, filled), ...);
  }
  template <class Part>
  constexpr void tr_append(Part part, int& filled) {
    for (int k = 0; k == 0 || k < tr_width<Part>; ++k) this->s[filled++] = (T)tr_lane_of(part, k);
  }

  tr_vector tr_value() const { return *this; }
  T& operator[](long lane) { return this->s[lane]; }
  T operator[](long lane) const { return this->s[lane]; }

  // The result is const, so an assignment that the translator missed fails to compile.
  template <class Lanes>
  const auto tr_pick(Lanes) const {
    static_assert(Lanes::fits(N), "this vector has no such lane");
    if constexpr (Lanes::count(N) == 1) {
      return this->s[Lanes::lane(0, N)];
    } else {
      tr_vector<T, Lanes::count(N)> picked{};
      for (int k = 0; k < Lanes::count(N); ++k) picked.s[k] = this->s[Lanes::lane(k, N)];
      return picked;
    }
  }
  template <class Lanes>
  decltype(auto) tr_target(Lanes lanes) {
    static_assert(Lanes::fits(N), "this vector has no such lane");
    tr_lane_targets<T, N == 3 ? 4 : N> all;
    for (int k = 0; k < (N == 3 ? 4 : N); ++k) all.s[k] = &this->s[k];
    return all.tr_target(lanes);
  }
};

#define TR_VECTORS(T)           \
  typedef tr_vector<T, 2> T##2; \
  typedef tr_vector<T, 3> T##3; \
  typedef tr_vector<T, 4> T##4; \
  typedef tr_vector<T, 8> T##8; \
  typedef tr_vector<T, 16> T##16
// clang-format off
TR_VECTORS(char); TR_VECTORS(short); TR_VECTORS(int); TR_VECTORS(long); TR_VECTORS(float);
TR_VECTORS(uchar); TR_VECTORS(ushort); TR_VECTORS(uint); TR_VECTORS(ulong); TR_VECTORS(double);

// What a comparison gives: signed integers as wide as the operands' lanes, -1 for true.
template <int bytes> struct tr_signed { typedef long type; };
template <> struct tr_signed<1> { typedef char type; };
template <> struct tr_signed<2> { typedef short type; };
template <> struct tr_signed<4> { typedef int type; };
template <class T> using tr_mask = typename tr_signed<sizeof(T)>::type;
template <class T> struct tr_same { typedef T type; };
// clang-format on

#define TR_EACH_LANE(Lane, N, value)                       \
  tr_vector<Lane, N> result{};                             \
  for (int k = 0; k < N; ++k) result.s[k] = (Lane)(value); \
  return result

// A scalar operand takes the vector's type, through the operand whose type is not deduced.
#define TR_OPERATOR(op, Lane, value)                                                                         \
  template <class T, int N>                                                                                  \
  TR_FUNCTION tr_vector<Lane, N> operator op(tr_vector<T, N> a, typename tr_same<tr_vector<T, N>>::type b) { \
    TR_EACH_LANE(Lane, N, value);                                                                            \
  }                                                                                                          \
  template <class S, class T, int N, class = tr_scalar<decltype(+S())>>                                      \
  TR_FUNCTION tr_vector<Lane, N> operator op(S a, tr_vector<T, N> b) {                                       \
    return tr_vector<T, N>(a) op b;                                                                          \
  }
#define TR_COMPARISON(op) TR_OPERATOR(op, tr_mask<T>, -(a.s[k] op b.s[k]))
#define TR_ASSIGNMENT(op)                                                           \
  template <class T, int N, class B>                                                \
  TR_FUNCTION tr_vector<T, N>& operator op##=(tr_vector<T, N>& a, B b) {            \
    return a = a op b;                                                              \
  }                                                                                 \
  template <class T, int N, class B>                                                \
  TR_FUNCTION tr_vector<T, N> operator op##=(const tr_lane_targets<T, N>& a, B b) { \
    return a = a.tr_value() op b;                                                   \
  }
#define TR_ARITHMETIC(op) TR_OPERATOR(op, T, a.s[k] op b.s[k]) TR_ASSIGNMENT(op)
// A shift's count may have any integer type, and only its low bits matter.
#define TR_SHIFT(op)                                                        \
  template <class T, int N, class B, tr_if_vectors<tr_vector<T, N>, B> = 0> \
  TR_FUNCTION tr_vector<T, N> operator op(tr_vector<T, N> a, B b) {         \
    TR_EACH_LANE(T, N, a.s[k] op(tr_lane_of(b, k) & (8 * sizeof(T) - 1)));  \
  }                                                                         \
  TR_ASSIGNMENT(op)
#define TR_PREFIX(op, Lane, value)                                \
  template <class T, int N>                                       \
  TR_FUNCTION tr_vector<Lane, N> operator op(tr_vector<T, N> a) { \
    TR_EACH_LANE(Lane, N, value);                                 \
  }
#define TR_STEP(op, by)                                              \
  template <class V>                                                 \
  TR_FUNCTION auto operator op(V&& a)->decltype(a.tr_value()) {      \
    return a by 1;                                                   \
  }                                                                  \
  template <class V>                                                 \
  TR_FUNCTION auto operator op(V&& a, int)->decltype(a.tr_value()) { \
    const auto old = a.tr_value();                                   \
    a by 1;                                                          \
    return old;                                                      \
  }

// The translator turns `condition ? a : b` into a call of this, with a function from a bool to `a` or `b`.
template <class Condition, class Choice>
TR_FUNCTION constexpr auto tr_choose(Condition condition, Choice choice) {
  if constexpr (tr_width<Condition> == 0) {
    return choice(condition);
  } else {
    const auto yes = choice(true), no = choice(false);
    TR_EACH_LANE(decltype(tr_lane_of(yes, 0)), tr_width<Condition>,
                 tr_lane_of((tr_mask<decltype(tr_lane_of(condition, 0))>)condition.s[k] < 0 ? yes : no, k));
  }
}

// Declares `name` for any mix of vectors and scalars.
#define TR_BY_LANE(name)                                      \
  template <class... A, tr_if_vectors<A...> = 0>              \
  TR_FUNCTION auto name(A... a) {                             \
    typedef decltype(name(tr_lane_like<A...>(a, 0)...)) Lane; \
    constexpr int N = tr_common_width<A...>();                \
    TR_EACH_LANE(Lane, N, name(tr_lane_like<A...>(a, k)...)); \
  }
#define TR_TEST_BY_LANE(name)                                                  \
  template <class T, int N, class... Rest>                                     \
  TR_FUNCTION tr_vector<tr_mask<T>, N> name(tr_vector<T, N> a, Rest... rest) { \
    TR_EACH_LANE(tr_mask<T>, N, -name(a.s[k], tr_lane_of(rest, k)...));        \
  }

// A lane of an argument. A scalar takes the type of the first vector's lanes, so `fmax(v, 0.0)` stays float.
template <class First, class... Rest, class T>
TR_FUNCTION auto tr_lane_like(T argument, int lane) {
  if constexpr (tr_width<T> != 0)
    return argument.s[lane];
  else if constexpr (tr_width<First> > 0)
    return (decltype(tr_lane_of(First(), 0)))argument;
  else
    return tr_lane_like<Rest...>(argument, lane);
}

// clang-format off
TR_ARITHMETIC(+); TR_ARITHMETIC(-); TR_ARITHMETIC(*); TR_ARITHMETIC(/); TR_ARITHMETIC(%);
TR_ARITHMETIC(&); TR_ARITHMETIC(|); TR_ARITHMETIC(^); TR_SHIFT(<<); TR_SHIFT(>>);
TR_COMPARISON(==); TR_COMPARISON(!=); TR_COMPARISON(<); TR_COMPARISON(<=); TR_COMPARISON(>); TR_COMPARISON(>=);
TR_COMPARISON(&&); TR_COMPARISON(||);
TR_PREFIX(+, T, a.s[k]); TR_PREFIX(-, T, -a.s[k]); TR_PREFIX(~, T, ~a.s[k]); TR_PREFIX(!, tr_mask<T>, -!a.s[k]);
TR_STEP(++, +=); TR_STEP(--, -=);

TR_BY_LANE(acos); TR_BY_LANE(acosh); TR_BY_LANE(asin); TR_BY_LANE(asinh); TR_BY_LANE(atan); TR_BY_LANE(atan2);
TR_BY_LANE(atanh); TR_BY_LANE(cbrt); TR_BY_LANE(ceil); TR_BY_LANE(clz); TR_BY_LANE(copysign); TR_BY_LANE(cos);
TR_BY_LANE(cosh); TR_BY_LANE(cospi); TR_BY_LANE(erf); TR_BY_LANE(erfc); TR_BY_LANE(exp); TR_BY_LANE(exp10);
TR_BY_LANE(exp2); TR_BY_LANE(expm1); TR_BY_LANE(fabs); TR_BY_LANE(floor); TR_BY_LANE(fma); TR_BY_LANE(fmax);
TR_BY_LANE(fmin); TR_BY_LANE(fmod); TR_BY_LANE(hypot); TR_BY_LANE(ldexp); TR_BY_LANE(lgamma); TR_BY_LANE(log);
TR_BY_LANE(log10); TR_BY_LANE(log1p); TR_BY_LANE(log2); TR_BY_LANE(mul_hi); TR_BY_LANE(nextafter); TR_BY_LANE(popcount);
TR_BY_LANE(pow); TR_BY_LANE(remainder); TR_BY_LANE(rint); TR_BY_LANE(round); TR_BY_LANE(rsqrt); TR_BY_LANE(sin);
TR_BY_LANE(sinh); TR_BY_LANE(sinpi); TR_BY_LANE(sqrt); TR_BY_LANE(tan); TR_BY_LANE(tanh); TR_BY_LANE(tgamma);
TR_BY_LANE(trunc);
TR_TEST_BY_LANE(isfinite); TR_TEST_BY_LANE(isinf); TR_TEST_BY_LANE(isnan); TR_TEST_BY_LANE(signbit);
// clang-format on

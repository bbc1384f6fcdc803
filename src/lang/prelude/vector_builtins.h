// builtins.h's functions on vectors, and those that only vectors have. It follows vector.h and builtins.h.

// clang-format off
TR_BY_LANE(abs); TR_BY_LANE(abs_diff); TR_BY_LANE(acospi); TR_BY_LANE(add_sat); TR_BY_LANE(asinpi); TR_BY_LANE(atan2pi);
TR_BY_LANE(atanpi); TR_BY_LANE(bitselect); TR_BY_LANE(clamp); TR_BY_LANE(degrees); TR_BY_LANE(fdim); TR_BY_LANE(hadd);
TR_BY_LANE(ilogb); TR_BY_LANE(logb); TR_BY_LANE(mad); TR_BY_LANE(mad24); TR_BY_LANE(mad_hi); TR_BY_LANE(max);
TR_BY_LANE(maxmag); TR_BY_LANE(min); TR_BY_LANE(minmag); TR_BY_LANE(mix); TR_BY_LANE(mul24); TR_BY_LANE(pown);
TR_BY_LANE(powr); TR_BY_LANE(radians); TR_BY_LANE(rhadd); TR_BY_LANE(rootn); TR_BY_LANE(rotate); TR_BY_LANE(sign);
TR_BY_LANE(smoothstep); TR_BY_LANE(step); TR_BY_LANE(sub_sat); TR_BY_LANE(tanpi); TR_BY_LANE(upsample);
TR_BY_LANE(native_cos); TR_BY_LANE(native_divide); TR_BY_LANE(native_exp); TR_BY_LANE(native_exp10);
TR_BY_LANE(native_exp2); TR_BY_LANE(native_log); TR_BY_LANE(native_log10); TR_BY_LANE(native_log2);
TR_BY_LANE(native_powr); TR_BY_LANE(native_recip); TR_BY_LANE(native_rsqrt); TR_BY_LANE(native_sin);
TR_BY_LANE(native_sqrt); TR_BY_LANE(native_tan);
TR_TEST_BY_LANE(isequal); TR_TEST_BY_LANE(isgreater); TR_TEST_BY_LANE(isgreaterequal); TR_TEST_BY_LANE(isless);
TR_TEST_BY_LANE(islessequal); TR_TEST_BY_LANE(islessgreater); TR_TEST_BY_LANE(isnormal); TR_TEST_BY_LANE(isnotequal);
TR_TEST_BY_LANE(isordered); TR_TEST_BY_LANE(isunordered);
// clang-format on

// These give a second result through a pointer.
#define TR_PAIR_BY_LANE(name)                                                    \
  template <class T, class U, int N>                                             \
  TR_FUNCTION tr_vector<T, N> name(tr_vector<T, N> x, tr_vector<U, N>* second) { \
    TR_EACH_LANE(T, N, name(x.s[k], &second->s[k]));                             \
  }
TR_PAIR_BY_LANE(fract)
TR_PAIR_BY_LANE(frexp)
TR_PAIR_BY_LANE(modf)
TR_PAIR_BY_LANE(sincos)

template <class To, bool saturates, tr_rounding rounding, class T, int N>
TR_FUNCTION To tr_convert(tr_vector<T, N> x) {
  static_assert(tr_width<To> == N, "convert_<type> keeps the number of lanes");
  typedef decltype(tr_lane_of(To(), 0)) Lane;
  TR_EACH_LANE(Lane, N, (tr_convert<Lane, saturates, rounding>(x.s[k])));
}

// A lane of a condition holds if its top bit is set.
template <class A, class B, class C, int N>
TR_FUNCTION auto select(A no, B yes, tr_vector<C, N> condition) {
  typedef decltype(tr_lane_of(no + yes, 0)) Lane;
  TR_EACH_LANE(Lane, N, any(condition.s[k]) ? tr_lane_of(yes, k) : tr_lane_of(no, k));
}
template <class T, int N>
TR_FUNCTION int any(tr_vector<T, N> x) {
  T bits = 0;
  for (int k = 0; k < N; ++k) bits |= x.s[k];
  return any(bits);
}
template <class T, int N>
TR_FUNCTION int all(tr_vector<T, N> x) {
  return !any(~x);
}

template <class T, int N>
TR_FUNCTION T dot(tr_vector<T, N> a, tr_vector<T, N> b) {
  T sum = a.s[0] * b.s[0];
  for (int k = 1; k < N; ++k) sum += a.s[k] * b.s[k];
  return sum;
}
template <class T, int N>
TR_FUNCTION tr_vector<T, N> cross(tr_vector<T, N> a, tr_vector<T, N> b) {
  static_assert(N == 3 || N == 4, "cross takes vectors of 3 or 4 lanes");
  TR_EACH_LANE(T, N, k == 3 ? 0 : a.s[(k + 1) % 3] * b.s[(k + 2) % 3] - a.s[(k + 2) % 3] * b.s[(k + 1) % 3]);
}

// The power of two that keeps a vector's squares from overflowing or vanishing. It is nearly always 1.
template <class T, int N>
TR_FUNCTION T tr_length_scale(tr_vector<T, N> x) {
  const T squared = dot(x, x), far = sizeof(T) == 4 ? 0x1p100 : 0x1p600;
  return squared == INFINITY ? 1 / far : squared < 1 / far ? far : 1;
}
template <class T, int N>
TR_FUNCTION T fast_length(tr_vector<T, N> x) {
  return sqrt(dot(x, x));
}
template <class T, int N>
TR_FUNCTION T length(tr_vector<T, N> x) {
  const T scale = tr_length_scale(x);
  return scale == 1 ? fast_length(x) : fast_length(x * scale) / scale;
}
template <class T, int N>
TR_FUNCTION tr_vector<T, N> fast_normalize(tr_vector<T, N> x) {
  return dot(x, x) == 0 ? x : x * rsqrt(dot(x, x));
}
template <class T, int N>
TR_FUNCTION tr_vector<T, N> normalize(tr_vector<T, N> x) {
  return fast_normalize(x * tr_length_scale(x));
}

template <int N, class T>
TR_FUNCTION tr_vector<T, N> tr_vload(ulong offset, const T* pointer) {
  TR_EACH_LANE(T, N, pointer[offset * N + k]);
}
template <int N, class T>
TR_FUNCTION void tr_vstore(typename tr_same<tr_vector<T, N>>::type x, ulong offset, T* pointer) {
  for (int k = 0; k < N; ++k) pointer[offset * N + k] = x.s[k];
}

template <class T, int M, class U, int N>
TR_FUNCTION tr_vector<T, N> shuffle(tr_vector<T, M> x, tr_vector<U, N> lanes) {
  TR_EACH_LANE(T, N, x.s[lanes.s[k] % M]);
}
template <class T, int M, class U, int N>
TR_FUNCTION tr_vector<T, N> shuffle2(tr_vector<T, M> x, tr_vector<T, M> y, tr_vector<U, N> lanes) {
  TR_EACH_LANE(T, N, (lanes.s[k] & M ? y : x).s[lanes.s[k] % M]);
}

#include "check.h"

__kernel void check(CHECK_PARAMETERS) {
  const float x = one;
  const uint u = one;
  const long l = one;
  CHECK(min(one, -2) == -2 && max(u, 7u) == 7 && clamp(9 * x, 0.0f, 3.0f) == 3 && clamp(-l, 0L, 3L) == 0);
  CHECK(abs(-3 * one) == 3 && abs(-one) - 2 > 0 && abs_diff(-one, INT_MAX) == 0x80000000u);
  CHECK(add_sat(INT_MAX, one) == INT_MAX && add_sat(INT_MIN, -one) == INT_MIN && add_sat(u, 0u) == 1 && add_sat(one, -3) == -2);
  CHECK(sub_sat(u, 2u) == 0 && sub_sat(INT_MAX, -one) == INT_MAX && sub_sat((uchar)u, (uchar)0) == 1);
  CHECK(hadd(INT_MAX, INT_MAX - one) == INT_MAX - 1 && rhadd(one, 2) == 2 && mad24(-3, 4 * one, 5) == -7 && mul24(u, 6u) == 6);
  CHECK(rotate(0x80000001u, u) == 3 && rotate(5u, u - 1) == 5 && rotate((uchar)0x81, (uchar)(9 * u)) == 3);
  CHECK(clz(u - 1) == 32 && clz(l) == 63 && clz((uchar)u) == 7 && popcount(-l) == 64 && popcount((char)-one) == 8);
  CHECK(mul_hi(-one, 2) == -1 && mul_hi(UINT_MAX * u, 4u) == 3 && mul_hi(ULONG_MAX * l, 4UL) == 3 && mul_hi(-l, 2L) == -1);
  CHECK(upsample(-one, 2u) == -4294967294L && mad_hi(UINT_MAX, 4 * u, 2u) == 5);
  CHECK(select(1, 2, one) == 2 && bitselect(0xf0u, 0x0fu, 0x3c * u) == 0xcc && bitselect(x, -2.0f, -0.0f) == -1);

  CHECK(mad(x, 2.0f, 3.0f) == 5 && mix(x, 5.0f, 0.25f) == 2 && step(x, 1.0f) == 1 && smoothstep(0.0f, 4.0f, x) == 0.15625f);
  CHECK(sign(-3 * x) == -1 && sign(NAN * x) == 0 && NEAR(degrees(M_PI_F * x), 180.0f) && NEAR(radians(90 * x), M_PI_2_F));
  CHECK(round(2.5f * x) == 3 && round(-0.49999997f * x) == 0 && round(8388609 * x) == 8388609 && rint(2.5f * x) == 2);
  CHECK(fmin(NAN, x) == 1 && fmin(x, NAN) == 1 && fmax(NAN, x) == 1 && fmax(x, 2.0f) == 2 && fdim(x, 3.0f) == 0);
  CHECK(sinpi(1000001 * x) == 0 && sinpi(-2.5f * x) == -1 && cospi(x / 2) == 0 && NEAR(cospi(2 * x / 3), -0.5f));
  CHECK(NEAR(pown(-2 * x, 3), -8.0f) && NEAR(rootn(-27 * x, 3), -3.0f) && NEAR(powr(4 * x, 0.5f), 2.0f));
  CHECK(NEAR(exp10(2 * x), 100.0f) && NEAR(rsqrt(4 * x), 0.5f) && NEAR(pow(3 * x, 2), 9.0f) && NEAR(tgamma(5 * x), 24.0f));
  CHECK(signbit(-0.0f * x) && !isfinite(x / 0) && isinf(-x / 0) && !isnormal(0 * x) && isunordered(x, NAN));
  CHECK(fabs(native_sin(x) - 0.84147f) < 1e-3f && fabs(half_divide(x, 4.0f) - 0.25f) < 1e-3f && ilogb(9 * x) == 3);
  float part;
  int exponent;
  CHECK(NEAR(sincos(x, &part), 0.84147098f) && NEAR(part, 0.54030231f));
  CHECK(modf(-2.25f * x, &part) == -0.25f && part == -2 && fract(-2.25f * x, &part) == 0.75f && part == -3);
  CHECK(fract(-1e-20f * x, &part) < 1 && frexp(12 * x, &exponent) == 0.75f && exponent == 4);

  CHECK(convert_int(-2.7f * x) == -2 && convert_int_rtn(-2.1f * x) == -3 && convert_int_rtp(2.1f * x) == 3);
  CHECK(convert_int_sat(3e9f * x) == INT_MAX && convert_long_sat(-1e30f * x) == LONG_MIN && convert_uint_sat(-x) == 0);
  CHECK(convert_char_sat(300 * u) == 127 && convert_ulong_sat(-one) == 0 && convert_short_sat(-l << 20) == SHRT_MIN);
  CHECK(convert_float_rtz(INT_MAX * one) == 2147483520.0f && convert_float_rtp(16777217 * one) == 16777218);
  CHECK(as_uint(x) == 0x3f800000 && as_float(0x40000000 * one) == 2 && as_char((uchar)(255 * u)) == -1);

  __local int counter;
  counter = 5;
  CHECK(atomic_add(&counter, 2) == 5 && atomic_sub(&counter, 1) == 7 && atomic_inc(&counter) == 6 && atom_dec(&counter) == 7);
  CHECK(atomic_min(&counter, -1) == 6 && atomic_max(&counter, 12) == -1 && atomic_and(&counter, 6) == 12);
  CHECK(atomic_or(&counter, 1) == 4 && atomic_xor(&counter, 3) == 5 && atomic_cmpxchg(&counter, 0, 9) == 6);
  CHECK(atomic_cmpxchg(&counter, 6, 9) == 6 && atomic_xchg(&counter, 0) == 9 && counter == 0);
}

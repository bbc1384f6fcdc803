#include "check.h"

#define make_float4 (float4)
#define VECTOR(type, lanes) type##lanes
#define SET(target, value) ((target) = (value))
typedef int4 quad;
typedef struct { float4 position; float yx, s0; int odd; } Particle;
typedef union { uint4 whole; uint words[4]; } Words;

__constant float2 corners[2] = {(float2)(1, 2), (float2)(3)};

float4 reversed(float4 v) { return v.wzyx; }

int take(int* counter) { return (*counter)++; }

__kernel void check(CHECK_PARAMETERS) {
  const float4 v = (float4)(one, 2, 3, 4);
  CHECK(v.x == 1 && v.y == 2 && v.s2 == 3 && v.w == 4);
  CHECK(sizeof(float3) == 16 && sizeof(char2) == 2 && sizeof(double16) == 128 && __alignof__(short4) == 8);
  CHECK(SAME(make_float4(1, 2, 3, 4), v) && SAME((VECTOR(float, 4))(1, 2, 3, 4), v) && (quad)(5, 6, 7, 8).y == 6);
  CHECK(SAME((float4)(v.zw, 7, 8), (float4)(3, 4, 7, 8)) && SAME((float4)(0, v.xyz), v - 1));
  const float4 braced = {4, 3, 2, one}, zero = 0;
  CHECK(SAME(braced, reversed(v)) && SAME((float4)one, (float4)(1, 1, 1, 1)) && SAME((float4)(2), zero + 2));
  CHECK(SAME(corners[one - 1], v.xy) && corners[one].y == 3);

  const int16 n = (int16)(0, one, 2, 3, (int4)(4, 5, 6, 7), (int8)(8, 9, 10, 11, 12, 13, 14, 15));
  CHECK(n.sa == 10 && n.sF == 15 && SAME(n.sf0A2, (int4)(15, 0, 10, 2)) && SAME(n.hi.lo.even, (int2)(8, 10)));
  CHECK(SAME(v.xxz, (float3)(1, 1, 3)) && v.lo.hi == 2 && SAME(v.wzy.lo, v.wz));

  float4 w = v;
  w.zx = (float2)(10, 20);
  CHECK(SAME(w, (float4)(20, 2, 10, 4)));
  w.wzyx = w;
  w.lo += w.hi;
  w.hi.y = 5;
  CHECK(SAME(w, (float4)(6, 30, 2, 5)));
  SET(w.yw, 0.0f);
  w.even *= 2;
  CHECK(SAME(w, (float4)(12, 0, 4, 0)));
  int4 steps[2] = {(int4)(0), (int4)(one)};
  ++steps[1].xz;
  steps[1].xy--;
  CHECK(SAME(steps[1]++, (int4)(1, 0, 2, 1)) && SAME(steps[1], (int4)(2, 1, 3, 2)));

  Particle p = {v, 5, 6, 7};
  p.yx += p.s0 + p.odd;
  p.position.xy = p.position.zw;
  CHECK(p.yx == 18 && SAME(p.position, v.zwzw));
  Words words;
  words.whole = (uint4)(one, 2, 3, 4);
  CHECK(words.words[2] == 3);

  CHECK(SAME(2 * v - v / 2 + -v, (float4)(0.5f, 1, 1.5f, 2)) && SAME(12 / v, (float4)(12, 6, 4, 3)));
  CHECK(SAME(v > 2, (int4)(0, 0, -1, -1)) && SAME(v > 1 && v < 4, (int4)(0, -1, -1, 0)) && (!n).x == -1);
  CHECK(SAME(n.lo.lo << 33, (int4)(0, 2, 4, 6)) && SAME(~n.s12 % 2, (int2)(0, -1)) && sizeof((char2)(1) < (char2)(2)) == 2);
  CHECK(((uchar2)(200, one) + (uchar2)(100)).x == 44 && any(v == 3) && !all(v == 3));

  CHECK(SAME(sqrt(v * v), v) && SAME(fmax(v, 2.5f), (float4)(2.5f, 2.5f, 3, 4)) && SAME(ldexp(v, 2), 4 * v));
  CHECK(SAME(clamp(n.s0369, 2, 7), (int4)(2, 3, 6, 7)) && SAME(step(2.5f, v), (float4)(0, 0, 1, 1)));
  CHECK(SAME(mix(v, 3 * v, 0.5f), 2 * v) && SAME(abs(-n.s34), (uint2)(3, 4)) && SAME(pown(v.xy, n.s32), (float2)(1, 4)));
  CHECK(SAME(isnan((float2)(NAN, one)), (int2)(-1, 0)) && SAME(isless(v.xw, v.yy), (int2)(-1, 0)));
  CHECK(SAME(select(v, -v, (int4)(-one, 1, 0, INT_MIN)), (float4)(-1, 2, 3, -4)));
  CHECK(dot(v, v) == 30 && NEAR(length(v.zw), 5.0f) && NEAR(distance(v.zw, -v.zw), 10.0f));
  CHECK(NEAR(length(v.zw * 1e30f), 5e30f) && NEAR(normalize(v.zw * 1e-30f).y, 0.8f) && SAME(normalize(zero), zero));
  CHECK(SAME(cross(v.xyz, v.wzy), (float3)(-5, 10, -5)) && cross(v, braced).w == 0);
  float2 whole;
  CHECK(SAME(fract(v.xz / 2, &whole), (float2)(0.5f)) && SAME(whole, (float2)(0, 1)));

  CHECK(SAME(convert_int4(v * 1.4f), (int4)(1, 2, 4, 5)) && SAME(convert_int2_rte(v.xz / 2), (int2)(0, 2)));
  CHECK(SAME(convert_uchar4_sat((v - 2) * 200), (uchar4)(0, 0, 200, 255)) && SAME(convert_float4(n.s1234), v));
  CHECK(as_int4(v).y == 0x40000000 && as_uint((uchar4)(one, 2, 3, 4)) == 0x04030201 && as_uchar4(258 * one).x == 2);
  float flat[7] = {0};
  vstore3(v.wzy, 1, flat);
  CHECK(flat[6] == 0 && SAME(vload2(2, flat), (float2)(3, 2)));
  CHECK(SAME(shuffle(v, (uint2)(3, 5)), v.wy) && SAME(shuffle2(v, -v, (uint2)(0, 6)), (float2)(1, -3)));

  CHECK(SAME(v > 2 ? v : -v, (float4)(-1, -2, 3, 4)) && SAME(v.xy > 1 ? 5 : 7, (int2)(7, 5)) && v.S3 == 4);
  CHECK(SAME(v < 2 ? 0.0f : v < 4 ? v : 9.0f, (float4)(0, 2, 3, 9)) && SAME((int2)(1, -1) ? 1 : 0, (int2)(0, 1)));
  const int extent = 2 > 1 ? 2 : 1;
  int counts[extent > 1 ? extent : 1] = {0}, *none = one ? 0 : counts;
  if (one) one ? ++counts[0] : ++counts[1];
  CHECK(counts[0] == 1 && counts[1] == 0 && (none ? 1 : one ? one > 1 ? 2 : 3 : 4) == 3 && sizeof(one ? v : v) == 16);

  const int4 in_order = (int4)(take(counts), take(counts), (int2)(take(counts), take(counts)));
  CHECK(SAME(in_order, (int4)(1, 2, 3, 4)));
}

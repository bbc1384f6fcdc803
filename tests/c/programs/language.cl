#include "check.h"
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct { int class, new[2]; float xy; } this;
typedef unsigned int uint32_t;
enum colour { red, green = 5 };
struct Pair { int first, second; };

__constant float weights[3] = {0.25f, 0.5f, 0.25f};
constant const int count = 3, twice = 6;
static const double limits[] = {INFINITY, M_PI};

float smooth(__constant float* w, const float* restrict x);
inline int template(int operator) { return operator + 1; }
extern inline int nothing(void) { return 7; }

float smooth(__constant float* w, const float* restrict x) {
  register float sum = 0;
#pragma unroll count
  for (int k = 0; k < count; ++k) sum += w[k] * x[k];
  return sum;
}

#define JOIN(a, b) a##b
#define UNROLLED _Pragma("unroll 2") for
#define LONG_LINE(x) \
  ((x) /* a comment */ + \
   1)

__kernel void check(CHECK_PARAMETERS) {
  this delete = {one, {2, 3}, 4.5f};
  CHECK(delete.class + delete.new[1] == 4 && delete.xy == 4.5f);
  CHECK(template(one) == 2 && nothing() == 7 && JOIN(gre, en) == 5 && LONG_LINE(one) == 2);

  const float x[3] = {one, 2, 4 * one};
  CHECK(smooth(weights, x) == 2.25f && twice == 6 && isinf(limits[one - 1]) && limits[one] > 3.14);
  __constant int primes[] = {2, 3, 5};
  CHECK(primes[one] == 3);

  __private unsigned long long wide = (1ULL << 40) * one;
  long long int negative = -1LL;
  CHECK(sizeof wide == 8 && sizeof(long long) == 8 && wide + negative == 0xffffffffff && sizeof(1LL) == 8);
  int8_t small = -one;
  uint32_t word = small;
  _Bool flag = 2 * one;
  CHECK(word == UINT_MAX && flag == 1 && sizeof(uintptr_t) == 8 && sizeof(int16_t) == 2 && (char)(255 * one) == -1);

  struct Pair pair = {one, 2};
  pair = (struct Pair){pair.second, pair.first};
  CHECK(pair.first == 2 && pair.second == 1);

  int sum = 0;
  UNROLLED (int k = 0; k < 4 * one; ++k) sum += k;
  CHECK(sum == 6 && (float)(one, 2) == 2 && - -one == 1 && "/* a */"[1] == '*');

  switch (one) {
    case 0:
      sum = 0;
      const int first = 1, second = first + 1;
      sum += second;
    case 1:
      sum = 1;
      const int* const address = &sum;
      int later = *address + 4;
    default: sum += later;
  }
  if (one) goto checked;
  float skipped = 2;
  sum = skipped;
checked:
  CHECK(sum == 6 && isnan(nan(0u)) && sizeof nan(0u) == 4 && sizeof nan(0ul) == 8);
}

#include <pyopencl-complex.h>

#include "check.h"

#define IS(z, re, im) ((z).real == (re) && (z).imag == (im))
#define CLOSE(z, re, im) (NEAR((z).real, re) && NEAR((z).imag, im))

__kernel void check(CHECK_PARAMETERS) {
  const float x = one;
  const cfloat_t a = {3 * x, 4}, b = cfloat_new(x, -2), i = cfloat_new(0, x), zero = cfloat_fromreal(x - 1);
  CHECK(sizeof a == 8 && __alignof__(cfloat_t) == 8 && a.x == 3 && a.y == 4 && NEAR(cfloat_abs(a), 5.0f));
  CHECK(IS(cfloat_mul(a, b), 11, -2) && IS(cfloat_fma(a, b, i), 11, -1) && IS(cfloat_radd(2, b), 3, -2));
  CHECK(CLOSE(cfloat_divide(a, b), -1.0f, 2.0f) && CLOSE(cfloat_rdivide(25, a), 3.0f, -4.0f));
  CHECK(CLOSE(cfloat_divide(cfloat_mulr(a, 1e30f), cfloat_mulr(b, 1e30f)), -1.0f, 2.0f));

  CHECK(CLOSE(cfloat_sqrt(a), 2.0f, 1.0f) && CLOSE(cfloat_sqrt(cfloat_new(-4, 1e-20f * x)), 2.5e-21f, 2.0f));
  CHECK(cfloat_sqrt(cfloat_new(-4 * x, -0.0f)).imag == -2 && isfinite(cfloat_sqrt(cfloat_new(FLT_MAX * x, FLT_MAX)).real));
  CHECK(CLOSE(cfloat_exp(b), -1.1312044f, -2.4717267f) && CLOSE(cfloat_log(a), 1.6094379f, 0.92729522f));
  CHECK(NEAR(cfloat_log(cfloat_new(x, 1e-5f)).real, 5e-11f));
  CHECK(IS(cfloat_powr(i, 2), -1, 0) && IS(cfloat_powr(a, 3), -117, 44) && NEAR(cfloat_pow(i, i).real, 0.20787958f));
  CHECK(IS(cfloat_pow(zero, zero), 1, 0) && IS(cfloat_pow(zero, a), 0, 0) && isnan(cfloat_powr(zero, -1).real));

  CHECK(CLOSE(cfloat_sin(b), 3.1657785f, -1.959601f) && CLOSE(cfloat_cos(b), 2.032723f, 3.0518978f));
  CHECK(CLOSE(cfloat_sinh(b), -0.48905626f, -1.4031193f) && CLOSE(cfloat_cosh(b), -0.64214812f, -1.0686074f));
  CHECK(CLOSE(cfloat_tan(b), 0.033812826f, -1.0147936f) && IS(cfloat_tanh(cfloat_new(-500 * x, 1)), -1, 0));
}

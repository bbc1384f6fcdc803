// Each program here has a kernel `check` that tests itself. `one` is 1, which keeps the compiler from doing the work.
#pragma once

#define CHECK_PARAMETERS __global int *failed_lines, int one
#define CHECK(...) \
  if (!(__VA_ARGS__)) failed_lines[1 + atomic_inc(failed_lines) % 15] = __LINE__
#define SAME(a, b) all((a) == (b))
#define NEAR(a, b) (fabs((a) - (b)) <= 4e-6f * fabs(b))

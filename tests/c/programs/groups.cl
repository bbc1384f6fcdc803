// For a grid of 8 by 6 in groups of 4 by 3.
#include "check.h"

#define LOCAL_MEM __local
#define WIDTH 4

int place(void);
int last_place() { return get_local_size(0) * get_local_size(1) - 1; }
int mirror(local const int* values) {
  barrier(CLK_LOCAL_MEM_FENCE);
  return values[last_place() - place()];
}
int place(void) { return get_local_id(1) * WIDTH + get_local_id(0); }

__kernel __attribute__((reqd_work_group_size(WIDTH, 1 + 2, 1))) void check(CHECK_PARAMETERS) {
  const int height = 3, items = WIDTH * height;
  LOCAL_MEM int tile[height][WIDTH], *row, flat[items] __attribute__((aligned(16)));
  volatile local uint total;
  __local struct { float4 v; } boxed;

  CHECK(get_work_dim() == 2 && get_global_size(0) == 8 && get_num_groups(one) == 2 && get_global_offset(0) == 0);
  CHECK(get_global_id(1) == get_group_id(1) * 3 + get_local_id(1) && get_global_id(2) == 0 && get_local_size(2) == 1);
  CHECK(get_global_id(0) - 9 > 0 && sizeof tile == 48 && sizeof(flat[0]) == 4);

  const int group = get_group_id(0) + 2 * get_group_id(1);
  row = tile[get_local_id(1)];
  row[get_local_id(0)] = flat[place()] = 100 * group + place();
  if (place() == 0) {
    total = 0;
    boxed.v = (float4)(1, 2, 3, group);
  }
  CHECK(mirror(flat) == 100 * group + 11 - place());
  CHECK(tile[2][1] == 100 * group + 9 && boxed.v.w == group);
  atomic_add(&total, place());
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  CHECK(total == 66);

  // No other check has failed, so these are zeros.
  local int copied[14];
  for (int k = place(); k < 14; k += items) copied[k] = -1;
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t copy = async_work_group_copy(copied, failed_lines, 13, 0);
  wait_group_events(1, &copy);
  CHECK(copied[11 - place()] == 0 && copied[12] == 0 && copied[13] == -1);
}

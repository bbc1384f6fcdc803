// What sim adds to host.h: subgroups and checks. The printer defines TR_LANES.
#define tr_subgroup_barrier() tr_host.subgroup_barrier(tr_site)
#define tr_shuffle(word, lane) tr_host.shuffle(word, (lane) & (TR_LANES - 1), tr_site)
#define tr_ballot(predicate) tr_host.ballot(predicate, tr_site)

static inline long tr_checked(long index, long extent, int site) {
  if (index < 0 || index >= extent) tr_host.bad_index(index, extent, site);
  return index;
}

extern "C" {
__attribute__((visibility("default"))) tr_running_item tr_running = {&tr_site};
}

// The backend's flags make the compiler call these before each access through a pointer.
#define TR_HOOK extern "C" __attribute__((no_sanitize_address))
#define TR_CHECK(address, bytes, kind)                             \
  if (address - tr_running.stack >= tr_running.stack_bytes &&      \
      address - tr_running.arguments >= tr_running.argument_bytes) \
  tr_host.access((void*)address, bytes, kind, tr_site)
#define TR_ACCESS_HOOKS(name, size, ...)                                                                           \
  TR_HOOK void __asan_load##name##_noabort(ulong address __VA_ARGS__) { TR_CHECK(address, size, tr_access_read); } \
  TR_HOOK void __asan_store##name##_noabort(ulong address __VA_ARGS__) { TR_CHECK(address, size, tr_access_write); }
TR_ACCESS_HOOKS(1, 1)
TR_ACCESS_HOOKS(2, 2)
TR_ACCESS_HOOKS(4, 4)
TR_ACCESS_HOOKS(8, 8)
TR_ACCESS_HOOKS(16, 16)
TR_ACCESS_HOOKS(N, bytes, , long bytes)
TR_HOOK void __asan_handle_no_return() {}

// Compilers copy and clear structs with the C library's functions, which the linker sends here.
extern "C" void* __real_memmove(void*, const void*, size_t);
extern "C" void* __real_memset(void*, int, size_t);
TR_HOOK void* __wrap_memmove(void* to, const void* from, size_t bytes) {
  if (bytes == 0) return to;
  tr_host.access(from, bytes, tr_access_read, tr_site);
  tr_host.access(to, bytes, tr_access_write, tr_site);
  return __real_memmove(to, from, bytes);
}
TR_HOOK void* __wrap_memcpy(void* to, const void* from, size_t bytes) { return __wrap_memmove(to, from, bytes); }
TR_HOOK void* __wrap_memset(void* to, int byte, size_t bytes) {
  if (bytes != 0) tr_host.access(to, bytes, tr_access_write, tr_site);
  return __real_memset(to, byte, bytes);
}

#define tr_shuffle_from(word, from, lane) tr_shuffle(word, from)
#define tr_shuffle_xor(word, mask, lane) tr_shuffle(word, (lane) ^ (mask))
#define tr_shuffle_up(word, by, lane) tr_shuffle(word, (lane) >= (by) ? (lane) - (by) : (lane))
#define tr_shuffle_down(word, by, lane) tr_shuffle(word, (lane) + (by) < TR_LANES ? (lane) + (by) : (lane))

template <class Pair, class Quad>
static inline Quad tr_multiply_add_matrices(Pair a, double b, Quad c, int lane) {
  const auto from_lane = [](double own, int other) {
    union {
      double whole;
      uint words[2];
    } value = {own};
    for (uint& word : value.words) word = tr_shuffle(word, other);
    return value.whole;
  };
  for (int k = 0; k < 4; ++k) {
    const double left[] = {from_lane(a.s[0], lane / 4 * 4 + k), from_lane(a.s[1], lane / 4 * 4 + k)};
    const double right[] = {from_lane(b, lane % 4 * 8 + k), from_lane(b, lane % 4 * 8 + 4 + k)};
    for (int j = 0; j < 4; ++j) c.s[j] = __builtin_fma(left[j / 2], right[j % 2], c.s[j]);
  }
  return c;
}

// As wrong as a GPU's may be.
TR_FUNCTION double tr_rough_rsqrt(double x) { return (1 + 0x1p-19) / __builtin_sqrt(x); }

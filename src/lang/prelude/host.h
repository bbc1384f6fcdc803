// The device's own operations, for cpu and sim; see cuda.h. It follows host_interface.h, and on sim precedes sim.h.
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long size_t;
typedef long ptrdiff_t;

extern "C" {
__attribute__((visibility("default"))) tr_services tr_host;
int printf(const char*, ...);
}

#ifdef TR_SIM
// Generated code sets this before each statement that may fail.
static int tr_site;
#define TR_FUNCTION static inline
#define TR_UNCHECKED __attribute__((no_sanitize_address, noinline))
#define TR_BEFORE_ATOMIC(pointer) tr_host.access(pointer, sizeof *pointer, tr_access_atomic, tr_site)
#define TR_AFTER_ATOMIC(pointer, wrote) tr_host.after_atomic(pointer, wrote)
#else
#define tr_site 0
#define TR_FUNCTION static inline __attribute__((always_inline))
#define TR_UNCHECKED __attribute__((always_inline))
#define TR_BEFORE_ATOMIC(pointer)
#define TR_AFTER_ATOMIC(pointer, wrote)
#endif

#define TR_REQUIRE(condition, name) static_assert(condition, #name)
#define TR_GLOBAL
#define TR_LOCAL
#define TR_CONSTANT_DATA static const
#define TR_RESTRICT __restrict__
#define TR_UNROLL _Pragma("GCC unroll 64")
#define TR_NO_UNROLL _Pragma("GCC unroll 1")
#define TR_LOCAL_VARIABLE(type, name, extents, slot) \
  type(&name) extents = *(type(*) extents)tr_host.local_variable(slot, sizeof(type extents), alignof(type))

#define tr_aligned(type, pointer, bytes) ((type)__builtin_assume_aligned(pointer, bytes))

#define tr_barrier() tr_host.barrier(tr_site)
#define tr_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define tr_pause() tr_host.pause()
#define tr_prefetch(pointer) __builtin_prefetch(pointer, 0, 2)

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define tr_multiply_add fma
#else
#define tr_multiply_add(a, b, c) ((a) * (b) + (c))
#endif

// The instructions are named, since a compiler may split wide vectors, or be forbidden to contract.
template <class T, class Vector>
TR_FUNCTION Vector tr_multiply_add_lanes(T a, Vector b, Vector c) {
  typedef T Lanes __attribute__((vector_size(sizeof(Vector))));
  const Lanes x = a - Lanes{}, y = *(Lanes*)&b, z = *(Lanes*)&c;
  Lanes sum = x * y + z;
#ifdef __AVX512F__
  if constexpr (sizeof sum == 64 && sizeof a == 4) sum = __builtin_ia32_vfmaddps512_mask(x, y, z, -1, 4);
  if constexpr (sizeof sum == 64 && sizeof a == 8) sum = __builtin_ia32_vfmaddpd512_mask(x, y, z, -1, 4);
#endif
#ifdef __FMA__
  if constexpr (sizeof sum == 32 && sizeof a == 4) sum = __builtin_ia32_vfmaddps256(x, y, z);
  if constexpr (sizeof sum == 32 && sizeof a == 8) sum = __builtin_ia32_vfmaddpd256(x, y, z);
#endif
  *(Lanes*)&c = sum;
  return c;
}

// Streaming stores are ordered by the locked instruction with which each thread ends its share of a launch.
#if defined(__x86_64__) && !defined(TR_SIM)
#ifdef __AVX__
typedef long long tr_stream_unit __attribute__((vector_size(32)));
#define tr_stream __builtin_ia32_movntdq256
#else
typedef long long tr_stream_unit __attribute__((vector_size(16)));
#define tr_stream __builtin_ia32_movntdq
#endif
#ifdef __clang__
#undef tr_stream
#define tr_stream(to, unit) __builtin_nontemporal_store(unit, to)
#endif
#endif

template <class T>
TR_FUNCTION void tr_store_streaming(T* to, const T* from, int count) {
#ifdef tr_stream
  if (((size_t)to | count * sizeof(T)) % 64 == 0) {
    for (size_t done = 0; done < count * sizeof(T); done += sizeof(tr_stream_unit)) {
      tr_stream_unit unit;
      __builtin_memcpy(&unit, (const char*)from + done, sizeof unit);
      tr_stream((tr_stream_unit*)((char*)to + done), unit);
    }
    return;
  }
#endif
  for (int k = 0; k < count; ++k) to[k] = from[k];
}

#if defined(__AVX2__) && !defined(TR_SIM)
#ifdef __AVX512F__
typedef int tr_words __attribute__((vector_size(64)));
typedef long long tr_longs __attribute__((vector_size(64)));

/// Moves the elements that have a bit in `mask` to the front.
template <int Bytes>
TR_FUNCTION tr_words tr_pack(tr_words words, uint mask) {
  return Bytes == 4 ? __builtin_ia32_compresssi512_mask(words, words, mask)
                    : (tr_words)__builtin_ia32_compressdi512_mask((tr_longs)words, (tr_longs)words, mask);
}
#else
typedef int tr_words __attribute__((vector_size(32)));

/// For each mask, the numbers of the words to move to the front, in four bits each.
template <int Bytes>
struct tr_pack_table {
  constexpr tr_pack_table() : sources() {
    for (int mask = 0; mask < 1 << 32 / Bytes; ++mask) {
      for (int word = 7; word >= 0; --word) {
        if (mask >> word * 4 / Bytes & 1) sources[mask] = sources[mask] << 4 | word;
      }
    }
  }
  uint sources[1 << 32 / Bytes];
};

template <int Bytes>
TR_FUNCTION tr_words tr_pack(tr_words words, uint mask) {
  static constexpr tr_pack_table<Bytes> table;
  const tr_words sources = tr_words{} + (int)table.sources[mask];
  return __builtin_ia32_permvarsi256(words, sources >> tr_words{0, 4, 8, 12, 16, 20, 24, 28});
}
#endif

/// A bit for each of 16 flags.
TR_FUNCTION uint tr_flag_bits(const uchar* flags) {
  char some __attribute__((vector_size(16)));
  __builtin_memcpy(&some, flags, sizeof some);
  return __builtin_ia32_pmovmskb128(-some);
}
TR_FUNCTION uint tr_flag_bits(const int* flags) {
  tr_words some[64 / sizeof(tr_words)];
  __builtin_memcpy(some, flags, sizeof some);
#ifdef __AVX512F__
  return __builtin_ia32_cmpd512_mask(some[0], tr_words{}, /* not equal */ 4, -1);
#else
  typedef float Signs __attribute__((vector_size(32)));
  return __builtin_ia32_movmskps256((Signs)-some[0]) | __builtin_ia32_movmskps256((Signs)-some[1]) << 8;
#endif
}
#define tr_count_flags(flags) __builtin_popcount(tr_flag_bits(flags))
#else
TR_FUNCTION int tr_count_flags(const int* flags) {
  int count = 0;
  for (int k = 0; k < 16; ++k) count += flags[k];
  return count;
}
#endif

template <class T, class Flag>
TR_FUNCTION void tr_compress(T* to, const T* from, const Flag* flags, int count) {
#if defined(__AVX2__) && !defined(TR_SIM)
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    constexpr int lanes = sizeof(tr_words) / sizeof(T);
    for (int first = 0; first < count; first += 16) {
      const uint bits = tr_flag_bits(flags + first);
      for (int k = 0; k < 16; k += lanes) {
        const uint mask = bits >> k & ((1 << lanes) - 1);
        tr_words words;
        __builtin_memcpy(&words, from + first + k, sizeof words);
        words = tr_pack<sizeof(T)>(words, mask);
        __builtin_memcpy(to, &words, sizeof words);
        to += __builtin_popcount(mask);
      }
    }
    return;
  }
#endif
  for (int k = 0; k < count; to += flags[k++]) *to = from[k];
}

// Each round swaps one bit of the row's number with the same bit of the column's. One copy compiles sooner.
#define tr_transpose(to, to_pitch, from, from_pitch, side) tr_transpose_square<side, to_pitch, from_pitch>(to, from)
template <int Side, int ToPitch, int FromPitch, class T>
static __attribute__((noinline)) void tr_transpose_square(T* to, const T* from) {
  typedef T Row __attribute__((vector_size(Side * sizeof(T))));
  Row rows[Side];
  TR_UNROLL for (int i = 0; i < Side; ++i) __builtin_memcpy(&rows[i], from + i * FromPitch, sizeof(Row));
  TR_UNROLL for (int bit = 1; bit < Side; bit *= 2) {
#ifndef __clang__
    decltype(Row() < Row()) low = {};
    TR_UNROLL for (int j = 0; j < Side; ++j) low[j] = j & bit ? Side + j - bit : j;
#endif
    TR_UNROLL for (int i = 0; i < Side; ++i) {
      if (i & bit) continue;
      const Row a = rows[i], b = rows[i + bit];
#ifdef __clang__
      TR_UNROLL for (int j = 0; j < Side; ++j) j& bit ? rows[i][j] = b[j - bit] : rows[i + bit][j] = a[j + bit];
#else
      rows[i] = __builtin_shuffle(a, b, low), rows[i + bit] = __builtin_shuffle(a, b, low + bit);
#endif
    }
  }
  TR_UNROLL for (int i = 0; i < Side; ++i) __builtin_memcpy(to + i * ToPitch, &rows[i], sizeof(Row));
}

#define TR_ATOMIC(name, native)                                                 \
  template <class T, class U>                                                   \
  static inline TR_UNCHECKED T tr_atomic_##name(volatile T* pointer, U value) { \
    TR_BEFORE_ATOMIC(pointer);                                                  \
    const T old = native(pointer, (T)value, __ATOMIC_ACQ_REL);                  \
    TR_AFTER_ATOMIC(pointer, 1);                                                \
    return old;                                                                 \
  }

template <class T, class Update>
static inline TR_UNCHECKED T tr_atomic_update(volatile T* pointer, Update update) {
  T old, next;
  __atomic_load((T*)pointer, &old, __ATOMIC_RELAXED);
  do next = update(old);
  while (!__atomic_compare_exchange((T*)pointer, &old, &next, true, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
  return old;
}
template <class T>
static inline TR_UNCHECKED T tr_fetch_add(volatile T* pointer, T value, int) {
  if constexpr (T(0.5) == 0)
    return __atomic_fetch_add(pointer, value, __ATOMIC_ACQ_REL);
  else
    return tr_atomic_update(pointer, [=](T old) { return old + value; });
}
#define tr_fetch_min(pointer, value, order) tr_atomic_update(pointer, [=](T old) { return value < old ? value : old; })
#define tr_fetch_max(pointer, value, order) tr_atomic_update(pointer, [=](T old) { return value > old ? value : old; })
#define tr_exchange(pointer, value, order) tr_atomic_update(pointer, [=](T) { return value; })

TR_ATOMIC(add, tr_fetch_add)
TR_ATOMIC(min, tr_fetch_min)
TR_ATOMIC(max, tr_fetch_max)
TR_ATOMIC(and, __atomic_fetch_and)
TR_ATOMIC(or, __atomic_fetch_or)
TR_ATOMIC(xor, __atomic_fetch_xor)
TR_ATOMIC(xchg, tr_exchange)

template <class T, class U, class V>
static inline TR_UNCHECKED T tr_atomic_cmpxchg(volatile T* pointer, U expected, V value) {
  TR_BEFORE_ATOMIC(pointer);
  T old = (T)expected;
  const bool wrote = __atomic_compare_exchange_n(pointer, &old, (T)value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  TR_AFTER_ATOMIC(pointer, wrote);
  return old;
}
template <class T>
static inline TR_UNCHECKED T tr_atomic_load(const volatile T* pointer) {
  TR_BEFORE_ATOMIC(pointer);
  const T value = __atomic_load_n(pointer, __ATOMIC_ACQUIRE);
  TR_AFTER_ATOMIC(pointer, 0);
  return value;
}
template <class T>
static inline TR_UNCHECKED void tr_atomic_store(volatile T* pointer, T value) {
  TR_BEFORE_ATOMIC(pointer);
  __atomic_store_n(pointer, value, __ATOMIC_RELEASE);
  TR_AFTER_ATOMIC(pointer, 1);
}

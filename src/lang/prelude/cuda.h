// The device's own operations, for CUDA. opencl.h and host.h give the same names, where their devices need them.
// Generated code is OpenCL C as far as it can be; the C++ dialects put it, and all preludes but this one, in a
// namespace, where its names hide the compiler's.
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define TR_FUNCTION static __forceinline__
#define TR_REQUIRE(condition, name) static_assert(condition, #name)
#define TR_GLOBAL
#define TR_LOCAL
#define TR_CONSTANT_DATA __constant__ const
#define TR_RESTRICT __restrict__
#define TR_UNROLL _Pragma("unroll")
#define TR_NO_UNROLL _Pragma("unroll 1")
#define TR_LOCAL_VARIABLE(type, name, extents, slot) __shared__ type name extents

#define tr_group() ((long)blockIdx.x)
#define tr_item() ((int)threadIdx.x)
#define tr_aligned(type, pointer, bytes) ((type)__builtin_assume_aligned(pointer, bytes))
extern __shared__ __align__(128) uchar tr_local_memory[];

#define tr_multiply_add fma
#define tr_multiply_add_lanes fma

template <class Pair, class Quad>
TR_FUNCTION Quad tr_multiply_add_matrices(Pair a, double b, Quad c, int) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
               : "+d"(c.s[0]), "+d"(c.s[1]), "+d"(c.s[2]), "+d"(c.s[3])
               : "d"(a.s[0]), "d"(a.s[1]), "d"(b));
#elif __CUDA_ARCH__ >= 800
  for (int half = 0; half < 2; ++half) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(c.s[2 * half]), "+d"(c.s[2 * half + 1])
                 : "d"(a.s[half]), "d"(b));
  }
#else
  __trap();
#endif
  return c;
}

// 1 / sqrt(x) to about 20 bits, in one instruction.
TR_FUNCTION double tr_rough_rsqrt(double x) {
  asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
  return x;
}

#define tr_barrier() __syncthreads()
#define tr_subgroup_barrier() __syncwarp()
#define tr_fence() __threadfence()
#define tr_shuffle_from(word, from, lane) __shfl_sync(~0u, word, from)
#define tr_shuffle_up(word, by, lane) __shfl_up_sync(~0u, word, by)
#define tr_shuffle_down(word, by, lane) __shfl_down_sync(~0u, word, by)
#define tr_shuffle_xor(word, mask, lane) __shfl_xor_sync(~0u, word, mask)
#define tr_ballot(predicate) __ballot_sync(~0u, predicate)
#if __CUDA_ARCH__ >= 700
#define tr_pause() __nanosleep(200)
#else
#define tr_pause()
#endif

#define tr_prefetch(pointer) asm volatile("prefetch.global.L2 [%0];" ::"l"(pointer))

// CUDA spells its 64-bit atomics with `long long`.
template <class T>
struct tr_atomic_word {
  typedef T type;
  typedef T bits;
};
template <>
struct tr_atomic_word<long> {
  typedef long long type;
  typedef unsigned long long bits;
};
template <>
struct tr_atomic_word<ulong> {
  typedef unsigned long long type;
  typedef unsigned long long bits;
};

#define TR_ATOMIC(name, native, as)                              \
  template <class T, class U>                                    \
  TR_FUNCTION T tr_atomic_##name(volatile T* pointer, U value) { \
    typedef typename tr_atomic_word<T>::as Word;                 \
    return (T)native((Word*)pointer, (Word)(T)value);            \
  }
TR_ATOMIC(add, atomicAdd, bits)
TR_ATOMIC(min, atomicMin, type)
TR_ATOMIC(max, atomicMax, type)
TR_ATOMIC(and, atomicAnd, bits)
TR_ATOMIC(or, atomicOr, bits)
TR_ATOMIC(xor, atomicXor, bits)
TR_ATOMIC(xchg, atomicExch, bits)

template <class T, class U, class V>
TR_FUNCTION T tr_atomic_cmpxchg(volatile T* pointer, U expected, V value) {
  typedef typename tr_atomic_word<T>::bits Word;
  return (T)atomicCAS((Word*)pointer, (Word)(T)expected, (Word)(T)value);
}
template <class T>
TR_FUNCTION T tr_atomic_load(const volatile T* pointer) {
  return *pointer;
}
template <class T>
TR_FUNCTION void tr_atomic_store(volatile T* pointer, T value) {
  *pointer = value;
}

// The device's own operations, for OpenCL C 1.2; see cuda.h.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

#define TR_FUNCTION static inline __attribute__((always_inline))
#define TR_REQUIRE(condition, name) typedef char name[(condition) ? 1 : -1]
#define TR_GLOBAL __global
#define TR_LOCAL __local
#define TR_CONSTANT_DATA __constant
#define TR_RESTRICT restrict
#define TR_UNROLL _Pragma("unroll")
#define TR_NO_UNROLL _Pragma("unroll 1")

#define tr_group() ((long)get_group_id(0))
#define tr_item() ((int)get_local_id(0))

#define tr_multiply_add fma
#define tr_multiply_add_lanes(a, b, c) fma((__typeof__(c))(a), b, c)

#define tr_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#ifdef TR_PTX
// NVIDIA's own spellings of these are not constant expressions.
#undef INFINITY
#undef NAN
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define TR_SHUFFLE(name, mode, clamp)                                                                    \
  TR_FUNCTION uint name(uint word, int other, int lane) {                                                \
    asm volatile("shfl.sync." mode ".b32 %0, %0, %1, " clamp ", 0xffffffff;" : "+r"(word) : "r"(other)); \
    return word;                                                                                         \
  }
TR_SHUFFLE(tr_shuffle_from, "idx", "31")
TR_SHUFFLE(tr_shuffle_up, "up", "0")
TR_SHUFFLE(tr_shuffle_down, "down", "31")
TR_SHUFFLE(tr_shuffle_xor, "bfly", "31")
TR_FUNCTION uint tr_ballot(int predicate) {
  uint votes;
  asm volatile("{.reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff;}"
               : "=r"(votes)
               : "r"(predicate));
  return votes;
}
TR_FUNCTION double tr_rough_rsqrt(double x) {
  asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
  return x;
}
#define tr_subgroup_barrier() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#define tr_fence() asm volatile("membar.gl;" ::: "memory")
#define tr_pause() asm volatile("nanosleep.u32 200;")
#define tr_prefetch(pointer) asm volatile("prefetch.global.L2 [%0];" ::"l"(pointer))
#else
#define tr_rough_rsqrt rsqrt
#define tr_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define tr_pause()
#define tr_prefetch(pointer) prefetch((const __global uchar*)(pointer), 1)
#endif

// OpenCL has no atomic addition of reals, so the printer asks for those that a kernel uses.
#define TR_ATOMIC_ADD_REAL(real, bits, space, cmpxchg)                                       \
  TR_FUNCTION real tr_atomic_add_##real##space(volatile space real* pointer, real value) {   \
    bits seen = as_##bits(*pointer), old;                                                    \
    do {                                                                                     \
      old = seen;                                                                            \
      seen = cmpxchg((volatile space bits*)pointer, old, as_##bits(as_##real(old) + value)); \
    } while (seen != old);                                                                   \
    return as_##real(old);                                                                   \
  }

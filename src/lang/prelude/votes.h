// For ranking digits: one byte of a word, and the lanes whose value has the same low byte. One vote for each bit is
// several times faster than NVIDIA's match instruction. `ones` has all bits set, unknown to the compiler.
#if defined(__CUDA_ARCH__) || defined(TR_PTX)
// The logic unit limits this. So each complement is a product, which another unit computes, and ANDs take three inputs.
#define TR_VOTE(votes, bit)                                                    \
  "and.b32 t, %1, " #bit "; setp.ne.u32 p, t, 0; vote.sync.ballot.b32 " #votes \
  ", p, 0xffffffff; @!p mad.lo.u32 " #votes ", " #votes ", %2, %2;"
#define TR_VOTE_TWICE(bit, next) TR_VOTE(a, bit) TR_VOTE(b, next) "lop3.b32 all, all, a, b, 0x80;"
TR_FUNCTION uint tr_ballot_same_byte(uint value, uint ones) {
  uint lanes;
  // clang-format off
  asm volatile("{.reg .pred p; .reg .b32 t, a, b, all;"
               TR_VOTE(all, 1) TR_VOTE_TWICE(2, 4) TR_VOTE_TWICE(8, 16) TR_VOTE_TWICE(32, 64) TR_VOTE(a, 128)
               "and.b32 %0, all, a;}"
               : "=r"(lanes) : "r"(value), "r"(ones));
  // clang-format on
  return lanes;
}
TR_FUNCTION uint tr_byte(uint word, uint number) {
  asm("prmt.b32 %0, %0, 0, %1;" : "+r"(word) : "r"(number | 0x4440));
  return word;
}
#else
#define tr_byte(word, number) ((word) >> 8 * (number)&255)
TR_FUNCTION ulong tr_ballot_same_byte(uint value, ulong ones) {
  ulong lanes = ones;
  for (uint bit = 1; bit < 256; bit *= 2) lanes &= tr_ballot((value & bit) != 0) ^ (value & bit ? 0 : ones);
  return lanes;
}
#endif

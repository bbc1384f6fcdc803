// What host.h does with a CPU's vector instructions, as plain loops for CUDA and OpenCL.
#define tr_store_streaming(to, from, count) \
  for (int tr_k = 0; tr_k < (count); ++tr_k) (to)[tr_k] = (from)[tr_k]
#define tr_compress(to, from, flags, count) \
  for (int tr_k = 0, tr_at = 0; tr_k < (count); tr_at += (flags)[tr_k++]) (to)[tr_at] = (from)[tr_k]
TR_FUNCTION int tr_count_flags(const int* flags) {
  int count = 0;
  for (int k = 0; k < 16; ++k) count += flags[k];
  return count;
}
#define tr_transpose(to, to_pitch, from, from_pitch, side) \
  for (int tr_i = 0; tr_i < (side); ++tr_i)                \
    for (int tr_j = 0; tr_j < (side); ++tr_j) (to)[tr_i * (to_pitch) + tr_j] = (from)[tr_j * (from_pitch) + tr_i]

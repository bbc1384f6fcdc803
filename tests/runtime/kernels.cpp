#include "runtime/kernels.hpp"

#include <fmt/core.h>

#include "lang/prelude.hpp"

namespace treadle::test {
namespace {

using detail::Dialect;
using detail::prelude;

std::string opening(Dialect dialect, bool uses_local) {
  if (dialect == Dialect::cuda) {
    return std::string(prelude("cuda")) + R"(
extern "C" __global__ void test_kernel(int* out, const int* in, int k) {
  int* scratch = (int*)tr_local_memory;
  { const long i = tr_group() * blockDim.x + tr_item();
)";
  }
  if (is_opencl(dialect)) {
    return fmt::format(R"({}{}
__kernel void test_kernel(__global char* out_, long out_at, __global char* in_, long in_at, int k{}) {{
  __global int* out = (__global int*)(out_ + out_at);
  __global const int* in = (__global const int*)(in_ + in_at);
  {{ const long i = get_global_id(0);
)",
                       dialect == Dialect::opencl_ptx ? "#define TR_PTX\n" : "", prelude("opencl"),
                       uses_local ? ", __local int* scratch" : "");
  }
  const bool is_sim = dialect == Dialect::sim;
  return fmt::format(R"({}{}{}{}
extern "C" __attribute__((visibility("default"))) void test_kernel(const void* const* arguments, const tr_work* work) {{
  int* out = *(int* const*)arguments[0];
  const int* in = *(const int* const*)arguments[1];
  const int k = *(const int*)arguments[2];
  int* scratch = (int*)work->local_memory;
  for (long group = work->first_group; group < work->end_group; ++group)
  for (long i = group * GROUP_SIZE + work->first_item; i < group * GROUP_SIZE + work->end_item; ++i) {{
)",
                     is_sim ? "#define TR_SIM\n#define TR_LANES 32\n" : "", prelude("host_interface"), prelude("host"),
                     is_sim ? prelude("sim") : "");
}

}  // namespace

detail::KernelText kernel_text(const std::string& body, Dialect dialect, int group_size, bool uses_local) {
  return {
      .entry = "test_kernel",
      .source = fmt::format("#define GROUP_SIZE {}\n{}#line 1 \"snippet_1\"\n{}\n#line 1 \"generated\"\n}}}}\n",
                            group_size, opening(dialect, uses_local), body),
      .parameters = {{"out", true}, {"in", true}, {"k", false, sizeof(int)}},
      .group_size = group_size,
      .uses_local_memory = uses_local,
      .synchronizes = uses_local,
      .user_texts = {{"snippet_1", "the body", body}},
      .sites = {"unknown"},
  };
}

const detail::Program& build(const std::string& body, int group_size, bool uses_local) {
  const Device device = Device::current();
  return build_program(device, kernel_text(body, detail::dialect_of(device), group_size, uses_local), "test");
}

detail::LaunchArgument whole(const Buffer& buffer, bool is_written) {
  return {.block = buffer.block(), .end = buffer.size(), .is_written = is_written};
}

void run(const detail::Program& program, Buffer& out, const Buffer& in, int k, std::string_view label) {
  const detail::LaunchArgument arguments[] = {whole(out, true), whole(in, false), {.scalar = &k}};
  launch(program,
         {.label = label, .groups = out.size() / 4, .bytes_moved = out.size() + in.size(), .arguments = arguments});
}

void add(Buffer& out, const Buffer& in, int k, std::string_view label) {
  run(build("out[i] = in[i] + k;"), out, in, k, label);
}

void add_one_slowly(Buffer& out, const Buffer& in) {
  // Since 5 is odd, x never reaches 0; but the compiler has to run the loop to know.
  run(build("uint x = k | 1;\nfor (int n = 0; n < k; ++n) x *= 5;\nif (x != 0) out[i] = in[i] + 1;"), out, in, 1 << 22);
}

Buffer buffer_of(const std::vector<int>& values) {
  Buffer buffer(values.size() * sizeof(int));
  buffer.write(values.data(), buffer.size());
  return buffer;
}

std::vector<int> values_of(const Buffer& buffer) {
  std::vector<int> values(buffer.size() / sizeof(int));
  buffer.read(values.data(), buffer.size());
  return values;
}

}  // namespace treadle::test

#include "runtime/bundle_targets.hpp"

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "runtime/backends/cuda/interop.hpp"
#include "runtime/backends/cuda/nvrtc.hpp"
#include "runtime/backends/host/compiler.hpp"
#include "runtime/backends/host/machine.hpp"
#include "treadle/core/detail/key.hpp"

namespace treadle::detail {
namespace {

/// The levels of the x86-64 ABI, lowest first.
std::vector<BundleTarget> processor_levels() {
#if defined(__x86_64__)
  return {{.name = "x86-64", .simd_bytes = 16},
          {.name = "x86-64-v2", .simd_bytes = 16},
          {.name = "x86-64-v3", .simd_bytes = 32},
          {.name = "x86-64-v4", .simd_bytes = 64}};
#else
  return {};
#endif
}

/// How many of them this processor reaches.
int levels_reached() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("ssse3") || !__builtin_cpu_supports("popcnt"))
    return 1;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) return 2;
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl");
  return has_avx512 ? 4 : 3;
#else
  return 0;
#endif
}

/// Its name differs between processors, so no other takes its kernels.
BundleTarget this_processor() {
  return {.name = "native-" + Key().add(host::processor_features()).hex().substr(0, 12),
          .simd_bytes = host::simd_bytes()};
}

/// The multiprocessors are those of the V100, T4, A100, A40, L40, H100 SXM, B200 and RTX 5090.
std::vector<BundleTarget> gpu_targets() {
  constexpr int table[][3] = {{70, 80, 96},  {75, 40, 64},   {80, 108, 163},  {86, 84, 99},
                              {89, 142, 99}, {90, 132, 227}, {100, 148, 227}, {120, 170, 99}};
  std::vector<BundleTarget> targets;
  for (const auto& [architecture, units, local] : table)
    targets.push_back({fmt::format("sm_{}", architecture), Dialect::cuda, 0, architecture, units, local});
  return targets;
}

}  // namespace

BundleTarget BundleTarget::named(std::string_view name) {
  if (name == "native") return this_processor();
  std::string known = "native";
  for (const BundleTarget& level : processor_levels()) {
    if (level.name == name) return level;
    known += ", " + level.name;
  }
  const size_t colon = name.find(':');
  for (BundleTarget& gpu : gpu_targets()) {
    known += ", " + gpu.name;
    if (gpu.name != name.substr(0, colon)) continue;
    if (colon == std::string_view::npos) return gpu;
    const char* end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data() + colon + 1, end, gpu.compute_units);
    if (error == std::errc() && stop == end && gpu.compute_units >= 1 && gpu.compute_units <= 1024) return gpu;
  }
  fail<ValueError>("there is no target \"{}\"; use {}, or a GPU with its multiprocessors, as in sm_90:114", name,
                   known);
}

std::vector<BundleTarget> BundleTarget::of_device(std::string_view id, Dialect dialect) {
  if (dialect == Dialect::cuda) return {{.name = fmt::format("sm_{}", cuda_architecture(id)), .dialect = dialect}};
  if (dialect != Dialect::cpu) return {};
  std::vector<BundleTarget> targets = processor_levels();
  targets.resize(levels_reached());
  targets.push_back(this_processor());
  std::ranges::reverse(targets);
  return targets;
}

std::string BundleTarget::stand_in() const {
  if (dialect == Dialect::cpu) return "cpu";
  return count_cuda_devices() > 0 && cuda_architecture("cuda:0") == architecture ? "cuda" : "sim";
}

void BundleTarget::shape(Backend& backend) const {
  if (backend.dialect == Dialect::cpu) backend.capabilities.simd_bytes = simd_bytes;
  if (backend.dialect != Dialect::sim) return;
  backend.capabilities.compute_units = compute_units;
  backend.capabilities.local_memory_bytes = int64_t{local_kibibytes} << 10;
  backend.has_matrix_units = architecture >= 80;
}

std::string BundleTarget::compile(const KernelText& kernel) const {
  if (dialect == Dialect::cuda) return compile_cuda(kernel, architecture);
  return host::compile(kernel, dialect, name.starts_with("native") ? "" : name);
}

}  // namespace treadle::detail

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace treadle::detail {

/// The language that a backend compiles.
enum class Dialect {
  cuda,
  opencl,
  /// OpenCL C with inline PTX, which gives NVIDIA's devices subgroups and fences between groups.
  opencl_ptx,
  /// C++ that follows prelude/host_interface.h.
  cpu,
  /// The same, with the checks of prelude/sim.h.
  sim,
};

constexpr bool is_opencl(Dialect dialect) { return dialect == Dialect::opencl || dialect == Dialect::opencl_ptx; }
constexpr bool is_host(Dialect dialect) { return dialect == Dialect::cpu || dialect == Dialect::sim; }

/// Code that a user wrote. Generated code holds it, line for line, under `#line 1 "<file>"`.
struct UserText {
  /// Such as "snippet_2".
  std::string file;
  /// What the user calls it, such as "the preamble".
  std::string role;
  std::string text;
};

/// One kernel, printed with all that it needs: what `lang` hands to `runtime`.
///
/// Its grid has one axis. The entry point takes, by dialect:
/// - cuda: the parameters. Local memory is the launch's dynamic shared memory.
/// - opencl: a buffer and a `long` offset in bytes for each pointer, and each scalar itself; then, if
///   `uses_local_memory`, one `__local` pointer.
/// - cpu and sim: see tr_entry in prelude/host_interface.h.
struct KernelText {
  struct Parameter {
    std::string name;
    bool is_pointer = false;
    /// The size of a scalar.
    int64_t bytes = 0;
  };

  std::string entry;
  std::string source;
  std::vector<Parameter> parameters;
  /// Work-items in each group.
  int group_size = 1;
  bool uses_local_memory = false;
  /// Whether work-items wait for each other, at barriers or subgroup operations.
  bool synchronizes = false;
  /// Whether a work-item surely takes little time, having no loop, barrier or C code.
  bool is_brief = false;
  /// Whether the compiler may fuse a multiplication with an addition.
  bool contracts = true;
  /// Whether the user has asked for fast, inexact maths.
  bool fast_math = false;
  std::vector<UserText> user_texts;
  /// On sim, the "file:line" that each site number stands for. Site 0 is unknown.
  std::vector<std::string> sites;
};

}  // namespace treadle::detail

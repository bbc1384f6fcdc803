#include "runtime/dump.hpp"

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "core/environment.hpp"
#include "core/fail.hpp"

namespace treadle::detail {

void dump_source(const KernelText& kernel, Dialect dialect, const Key& key, std::string_view label) {
  const std::string target = environment_text("TREADLE_DUMP").value_or("0");
  if (target == "0") return;
  const char* extension = dialect == Dialect::cuda ? "cu" : is_opencl(dialect) ? "cl" : "cpp";
  const std::string name = fmt::format("{:.100}_{:.12}.{}", kernel.entry, key.hex(), extension);
  if (target == "1") {
    std::fputs(fmt::format("// ---- {} ({}) ----\n{}\n", label, name, kernel.source).c_str(), stderr);
    return;
  }
  std::error_code ignored;
  std::filesystem::create_directories(target, ignored);
  std::ofstream file(std::filesystem::path(target) / name);
  if (!(file << kernel.source << std::flush)) {
    fail<FileError>("TREADLE_DUMP: cannot write {} in {}; name a writable directory, or 1 for stderr", name, target);
  }
}

}  // namespace treadle::detail

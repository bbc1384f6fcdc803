#include "runtime/backends/host/compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "core/fail.hpp"
#include "runtime/backend.hpp"
#include "runtime/backends/host/machine.hpp"
#include "runtime/backends/host/toolchain.hpp"

namespace treadle::detail::host {
namespace {

using Flags = std::vector<std::string>;

constexpr const char* source_file = "kernel.cpp";
constexpr const char* library_file = "kernel.so";

#if defined(__x86_64__)
constexpr const char* native_target = "-march=native";
#else
constexpr const char* native_target = "-mcpu=native";
#endif

void add(Flags& flags, const Flags& more) { flags.insert(flags.end(), more.begin(), more.end()); }

/// The flags that let kernels call the vector maths of the running glibc, if it has any.
Flags find_vector_math() {
  // These names follow the vector ABI of x86-64. `tan` came with the second set of functions, in glibc 2.35.
  void* library = dlopen("libmvec.so.1", RTLD_LAZY | RTLD_LOCAL);
  void* sine = library ? dlsym(library, "_ZGVbN2v_sin") : nullptr;
  Dl_info found;
  if (!sine || !dladdr(sine, &found)) return {};
  return {dlsym(library, "_ZGVbN2v_tan") ? "-DTR_VECTOR_MATH=2" : "-DTR_VECTOR_MATH=1", found.dli_fname};
}

void add_language_flags(Flags& flags, bool is_clang) {
  add(flags, {"-std=c++17", "-fwrapv", "-fno-strict-aliasing", "-fsigned-char", "-fno-exceptions", "-fno-rtti",
              "-fno-threadsafe-statics", "-fno-math-errno", "-fno-trapping-math"});
  // Snippets are C, which allows more than C++ does.
  add(flags, {"-Wno-narrowing"});
  add(flags, is_clang ? Flags{"-w", "-Wno-register", "-Wno-address-of-temporary", "-fno-strict-return"}
                      : Flags{"-fpermissive"});
}

void add_cpu_flags(Flags& flags) {
  static const auto* vector_math = new Flags(find_vector_math());
  add(flags, {"-O3", native_target, "-fopenmp-simd"});
  add(flags, *vector_math);
}

/// Makes each access through a pointer call a hook in prelude/sim.h. No sanitizer's library takes part.
void add_sim_flags(Flags& flags, bool is_clang) {
  add(flags, {"-O0", "-fno-omit-frame-pointer", "-fsanitize=kernel-address"});
  for (const std::string option : {"asan-instrumentation-with-call-threshold=0", "asan-stack=0", "asan-globals=0"}) {
    add(flags, is_clang ? Flags{"-mllvm", "-" + option} : Flags{"--param", option});
  }
  if (is_clang) add(flags, {"-mllvm", "-asan-opt-same-temp=0"});
  add(flags, {"-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"});
}

Flags flags_for(Dialect dialect, bool is_clang) {
  // Without start files the link is quicker, and -ffast-math cannot change the process's floating-point modes.
  Flags flags = {source_file, "-o", library_file, "-pipe", "-shared", "-nostdlib", "-Wl,--as-needed"};
  add(flags, {"-fPIC", "-fno-plt", "-fvisibility=hidden", "-fno-stack-protector", "-fstack-clash-protection"});
  add_language_flags(flags, is_clang);
  dialect == Dialect::sim ? add_sim_flags(flags, is_clang) : add_cpu_flags(flags);
  // An undefined function fails here and not on loading. Fewer segments let a process hold more kernels.
  add(flags, {"-Wl,-z,defs,-Bsymbolic,-z,noseparate-code,-z,norelro", "-lm", "-lc", "-lgcc"});
  return flags;
}

/// -fpermissive makes a mere warning of assigning to a const struct. This returns such warnings, as errors.
std::string writes_to_const(const std::string& log) {
  constexpr std::string_view warning = "warning: passing ";
  std::string errors;
  std::istringstream lines(log);
  for (std::string line; getline(lines, line);) {
    const size_t start = line.find(warning);
    if (start == std::string::npos || line.find("argument discards qualifiers") == std::string::npos) continue;
    errors += line.substr(0, start) + "error: assignment to a const struct or vector\n";
  }
  return errors;
}

bool tells_of_full_disk(const std::string& log) {
  return log.find("No space left on device") != std::string::npos ||
         log.find("Disk quota exceeded") != std::string::npos;
}

}  // namespace

std::string compiler_identity(Dialect dialect) {
  return fmt::format("{}\n{}\n{}\n{}", Toolchain().identity(), fmt::join(flags_for(dialect, false), " "),
                     fmt::join(flags_for(dialect, true), " "), processor_features());
}

std::string compile(const KernelText& kernel, Dialect dialect, const std::string& processor) {
  const Toolchain toolchain;
  bool was_silent = false;
  for (const auto& parent : ScratchDirectory::parents()) {
    const ScratchDirectory directory(parent);
    if (!directory.write(source_file, kernel.source)) continue;

    Flags flags = flags_for(dialect, toolchain.is_clang(directory));
    if (!processor.empty()) std::ranges::replace(flags, native_target, "-march=" + processor);
    if (kernel.fast_math) flags.emplace_back("-ffast-math");
    flags.emplace_back(kernel.contracts ? "-ffp-contract=fast" : "-ffp-contract=off");
    auto [succeeded, log] = toolchain.run(flags, directory);
    if (std::string errors = writes_to_const(log); !errors.empty()) throw CompilerLog{std::move(errors)};
    if (auto library = directory.read(library_file); succeeded && library) return std::move(*library);
    // A full disk may have no room for the log either.
    was_silent = log.empty();
    if (was_silent || tells_of_full_disk(log)) continue;
    if (log.find("warning:") != std::string::npos) {
      flags.emplace_back("-w");  // Warnings about valid C would bury the error.
      log = toolchain.run(flags, directory).log;
    }
    throw CompilerLog{log};
  }
  if (was_silent) throw CompilerLog{"the compiler made no library and gave no reason; check TREADLE_CXX and CXX"};
  fail<DeviceError>("compile: no room for the files of kernel {}; set TMPDIR to a writable directory", kernel.entry);
}

}  // namespace treadle::detail::host

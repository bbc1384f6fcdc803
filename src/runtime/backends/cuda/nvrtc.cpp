#include "runtime/backends/cuda/nvrtc.hpp"

#include <algorithm>

#include "runtime/backends/cuda/nvrtc_library.hpp"

namespace treadle::detail {
namespace {

using cuda::nvrtc;
using cuda::Nvrtc;

void check(Nvrtc::Result result, std::string_view log = "") {
  if (result == Nvrtc::Result::success) return;
  fail<DeviceError>("cuda: NVRTC failed with {}{}{}", nvrtc().error_text(result), log.empty() ? "" : ": ", log);
}

class Compilation {
 public:
  explicit Compilation(const std::string& source) {
    check(api_.create(&program_, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() { api_.destroy(&program_); }

  void run(const std::vector<std::string>& options) {
    std::vector<const char*> texts(options.size());
    std::ranges::transform(options, texts.begin(), [](const std::string& option) { return option.c_str(); });
    const Nvrtc::Result result = api_.compile(program_, texts.size(), texts.data());
    if (result == Nvrtc::Result::success) return;
    std::string log = fetch(api_.log);
    std::erase(log, '\0');
    if (result == Nvrtc::Result::compilation_failed) throw CompilerLog{log};
    check(result, log);
  }

  std::string fetch(const Nvrtc::Output& output) const {
    size_t size = 0;
    check(output.size(program_, &size));
    std::string bytes(size, '\0');
    check(output.get(program_, bytes.data()));
    return bytes;
  }

 private:
  const Nvrtc& api_ = nvrtc();
  Nvrtc::Program program_ = nullptr;
};

/// The newest architecture that NVRTC knows, up to the one given.
int nearest_known(int architecture) {
  int count = 0;
  check(nvrtc().count_architectures(&count));
  std::vector<int> known(count);
  check(nvrtc().get_architectures(known.data()));
  std::erase_if(known, [&](int other) { return other > architecture; });
  if (known.empty()) {
    fail<DeviceError>("cuda: NVRTC {}.{} no longer compiles for sm_{}; set TREADLE_NVRTC to an older one",
                      nvrtc().version / 100, nvrtc().version % 100, architecture);
  }
  return std::ranges::max(known);
}

std::vector<std::string> common_options(int architecture) {
  const int target = nearest_known(architecture);
  std::vector<std::string> options = {fmt::format("-arch={}_{}", target == architecture ? "sm" : "compute", target),
                                      "-std=c++17", "-default-device", "-w"};
  // Leaves out the declarations of textures and of the device runtime, which every compile would parse.
  if (nvrtc().version >= 1204) options.emplace_back("--minimal");
  // NVRTC's own cache would store each kernel a second time.
  if (nvrtc().version >= 1209) options.emplace_back("--no-cache");
  return options;
}

}  // namespace

bool nvrtc_is_present() {
  try {
    nvrtc();
    return true;
  } catch (const DeviceError&) {
    return false;
  }
}

std::string nvrtc_identity(int architecture) {
  std::string identity = fmt::format("NVRTC {} of {} bytes", nvrtc().version, nvrtc().file_bytes);
  for (const std::string& option : common_options(architecture)) identity += " " + option;
  return identity;
}

std::string compile_cuda(const KernelText& kernel, int architecture) {
  std::vector<std::string> options = common_options(architecture);
  if (kernel.fast_math) options.emplace_back("--use_fast_math");
  if (!kernel.contracts) options.emplace_back("--fmad=false");
  Compilation compilation(kernel.source);
  compilation.run(options);
  return compilation.fetch(nearest_known(architecture) == architecture ? nvrtc().cubin : nvrtc().ptx);
}

void check_cuda_syntax(const KernelText& kernel, int architecture) {
  std::vector<std::string> options = common_options(architecture);
  if (nvrtc().version >= 1209) options.emplace_back("--fdevice-syntax-only");
  Compilation(kernel.source).run(options);
}

}  // namespace treadle::detail

#include "runtime/nvtx.hpp"

#ifdef TREADLE_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#include "core/environment.hpp"

namespace treadle::detail {

#ifdef TREADLE_HAS_NVTX

bool has_nvtx_tool() {
  // This is how tools make themselves known to NVTX.
  static const bool is_attached = environment_text("NVTX_INJECTION64_PATH").has_value();
  return is_attached;
}

NvtxRange::NvtxRange(std::string_view label) {
  if (has_nvtx_tool()) nvtxRangePushA(std::string(label).c_str());
}

NvtxRange::~NvtxRange() {
  if (has_nvtx_tool()) nvtxRangePop();
}

#else

bool has_nvtx_tool() { return false; }
NvtxRange::NvtxRange(std::string_view) {}
NvtxRange::~NvtxRange() = default;

#endif

}  // namespace treadle::detail

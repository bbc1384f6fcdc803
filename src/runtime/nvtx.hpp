#pragma once

#include <string_view>

namespace treadle::detail {

/// Whether the library was built with NVTX, and a tool such as Nsight Systems is attached.
bool has_nvtx_tool();

/// Names a stretch of this thread's time for that tool.
class NvtxRange {
 public:
  explicit NvtxRange(std::string_view label);
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange();
};

}  // namespace treadle::detail

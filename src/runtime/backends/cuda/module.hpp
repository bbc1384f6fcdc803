#pragma once

#include "runtime/backend.hpp"
#include "runtime/backends/cuda/driver.hpp"
#include "treadle/core/detail/small_vector.hpp"

namespace treadle::detail::cuda {

inline DevicePointer pointer_to(Address address) {
  return reinterpret_cast<DevicePointer>(address.memory) + address.offset;
}

struct CudaModule final : Module {
  explicit CudaModule(const PrimaryContext& context) : context(context) {}
  ~CudaModule() override;

  /// Throws ValueError if a group cannot have that much local memory.
  void require_room(int64_t local_bytes) const;

  const PrimaryContext& context;
  ModuleHandle handle = nullptr;
  FunctionHandle function = nullptr;
  std::string entry;
  int group_size = 1;
  int64_t max_dynamic_bytes = 0;
};

/// The list of addresses by which the driver takes a kernel's arguments.
class KernelArguments {
 public:
  explicit KernelArguments(std::span<const LaunchValue> values) {
    // The first vector is complete before the second points into it.
    for (const LaunchValue& value : values) pointers_.push_back(pointer_to(value.address));
    for (size_t k = 0; k < values.size(); ++k)
      addresses_.push_back(values[k].scalar != nullptr ? const_cast<void*>(values[k].scalar) : &pointers_[k]);
  }
  KernelArguments(const KernelArguments&) = delete;
  KernelArguments& operator=(const KernelArguments&) = delete;

  void** data() { return addresses_.data(); }

 private:
  SmallVector<DevicePointer, inline_launch_values> pointers_;
  SmallVector<void*, inline_launch_values> addresses_;
};

/// `local_memory_bytes` is all that a group may use, declared and dynamic together.
std::unique_ptr<Module> load_module(const PrimaryContext& context, const KernelText& kernel, std::string_view binary,
                                    int64_t local_memory_bytes);

}  // namespace treadle::detail::cuda

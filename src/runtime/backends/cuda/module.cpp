#include "runtime/backends/cuda/module.hpp"

#include "core/fail.hpp"

namespace treadle::detail::cuda {

// This ignores errors: at exit, the driver may have shut down already.
CudaModule::~CudaModule() {
  if (handle != nullptr) ContextScope(context)->unload_module(handle);
}

void CudaModule::require_room(int64_t local_bytes) const {
  if (local_bytes <= max_dynamic_bytes) return;
  fail<ValueError>("{}: a group needs {} bytes of local memory, but {} are left to this kernel; use smaller tiles",
                   entry, local_bytes, max_dynamic_bytes);
}

std::unique_ptr<Module> load_module(const PrimaryContext& context, const KernelText& kernel, std::string_view binary,
                                    int64_t local_memory_bytes) {
  const ContextScope cuda(context);
  auto module = std::make_unique<CudaModule>(context);
  module->entry = kernel.entry;
  module->group_size = kernel.group_size;
  // The copy is aligned, as a cubin must be, and terminated, as PTX must be.
  check(cuda->load_module(&module->handle, std::string(binary).c_str()), "load a kernel");
  check(cuda->find_function(&module->function, module->handle, kernel.entry.c_str()), "find a kernel's entry");

  const auto attribute = [&](FunctionAttribute which) {
    int value = 0;
    check(cuda->function_attribute(&value, which, module->function), "query a kernel");
    return value;
  };
  if (const int most = attribute(FunctionAttribute::max_threads_per_block); kernel.group_size > most) {
    fail<ValueError>("{}: the group size is {}, but the kernel's registers allow only {}; use smaller groups",
                     kernel.entry, kernel.group_size, most);
  }
  module->max_dynamic_bytes = local_memory_bytes - attribute(FunctionAttribute::shared_size_bytes);
  if (kernel.uses_local_memory) {
    // Without this, a launch may ask for 48 KiB at most.
    check(cuda->set_function_attribute(module->function, FunctionAttribute::max_dynamic_shared_size_bytes,
                                       module->max_dynamic_bytes),
          "raise a kernel's local memory");
  }
  return module;
}

}  // namespace treadle::detail::cuda

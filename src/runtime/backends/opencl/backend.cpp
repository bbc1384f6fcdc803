#include "runtime/backend.hpp"

#include "runtime/backends/opencl/devices.hpp"
#include "runtime/backends/opencl/stream.hpp"

namespace treadle::detail {
namespace opencl {
namespace {

bool means_exhausted(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
}

class OpenClBackend final : public Backend {
 public:
  explicit OpenClBackend(cl_device_id device)
      : device_(device),
        platform_(static_cast<cl_platform_id>(device_info<void*>(device, CL_DEVICE_PLATFORM))),
        rounds_division_((device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
                          CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    name = device_text(device, CL_DEVICE_NAME);
    dialect = dialect_of(device);
    capabilities = capabilities_of(device);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_),
                                                0};
    context_ = create("open the device", cl().CreateContext, properties, 1, &device_, nullptr, nullptr);
    allocation_queue_ = create("create a queue", cl().CreateCommandQueue, context_.get(), device_, 0);
  }

  void* allocate(int64_t bytes) override {
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> memory(cl().CreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, &status));
    // Drivers find the memory only at its first use. Using it now shows exhaustion while the pool can still react.
    if (const char byte = 0; status == CL_SUCCESS) {
      status =
          cl().EnqueueWriteBuffer(allocation_queue_.get(), memory.get(), CL_TRUE, 0, 1, &byte, 0, nullptr, nullptr);
    }
    if (means_exhausted(status)) return nullptr;
    check(status, "allocate memory");
    // A blocking write may return before the device has the byte, which must not land on top of real data.
    check(cl().Finish(allocation_queue_.get()), "allocate memory");
    return memory.release();
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): the loader is there, since it made the memory
  void free(void* memory, int64_t) noexcept override { Release()(static_cast<cl_mem>(memory)); }

  std::unique_ptr<Stream> make_stream() override {
    return opencl::make_stream(context_.get(), device_, dialect == Dialect::opencl_ptx);
  }

  std::string compiler_identity() override {
    return fmt::format("{}; {}; {}; {}; {}", query_text(cl().GetPlatformInfo, platform_, CL_PLATFORM_VERSION), name,
                       device_text(device_, CL_DEVICE_VERSION), device_text(device_, CL_DRIVER_VERSION), options({}));
  }

  std::string compile(const KernelText& kernel) override {
    const char* source = kernel.source.c_str();
    const auto program = create("create a program", cl().CreateProgramWithSource, context_.get(), 1, &source, nullptr);
    build(program.get(), kernel);
    std::string binary(query<size_t>(cl().GetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES), '\0');
    char* destination = binary.data();
    check(cl().GetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr),
          "fetch a compiled kernel");
    return binary;
  }

  std::unique_ptr<Module> load(const KernelText& kernel, std::string_view binary) override {
    const size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    auto module = std::make_unique<OpenClModule>();
    module->program =
        create("load a kernel", cl().CreateProgramWithBinary, context_.get(), 1, &device_, &size, &bytes, nullptr);
    build(module->program.get(), kernel);
    module->kernel = create("find a kernel's entry", cl().CreateKernel, module->program.get(), kernel.entry.c_str());
    module->parameters = kernel.parameters;
    module->group_size = kernel.group_size;
    module->uses_local_memory = kernel.uses_local_memory;
    return module;
  }

 private:
  std::string options(const KernelText& kernel) const {
    const std::string common = "-cl-std=CL1.2 -w";
    if (kernel.fast_math) return common + " -cl-fast-relaxed-math";
    return rounds_division_ ? common + " -cl-fp32-correctly-rounded-divide-sqrt" : common;
  }

  void build(cl_program program, const KernelText& kernel) const {
    const cl_int status = cl().BuildProgram(program, 1, &device_, options(kernel).c_str(), nullptr, nullptr);
    // NVIDIA's driver reports its assembler's errors as an invalid binary.
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
      throw CompilerLog{query_text(cl().GetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG)};
    }
    check(status, "build a kernel");
  }

  cl_device_id device_;
  cl_platform_id platform_;
  bool rounds_division_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> allocation_queue_;
};

}  // namespace
}  // namespace opencl

int count_opencl_devices() { return opencl::census().devices.size(); }
int count_opencl_gpus() { return opencl::census().gpus; }

std::unique_ptr<Backend> open_opencl(int ordinal) {
  const auto& [devices, gpus, problem] = opencl::census();
  if (devices.empty()) {
    fail<DeviceError>("opencl:{} is missing: {}; install an OpenCL driver, or choose another device, such as cpu",
                      ordinal, problem);
  }
  if (ordinal >= devices.size()) {
    fail<DeviceError>("opencl:{} is missing: the last OpenCL device here is opencl:{}; choose another device", ordinal,
                      devices.size() - 1);
  }
  return std::make_unique<opencl::OpenClBackend>(devices[ordinal]);
}

}  // namespace treadle::detail

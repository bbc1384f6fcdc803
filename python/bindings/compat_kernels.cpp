// For treadle.compat.pyopencl: kernels whose arguments have no types, as in OpenCL, and the effects of snippets.

#include "array.hpp"
#include "compat_memory.hpp"
#include "lang/c/code.hpp"
#include "lang/snippet.hpp"
#include "treadle/array/kernel.hpp"

namespace treadle::python {
namespace {

using detail::CKernel;
using detail::StoredPointer;

/// For a struct that only the program knows, this is any type of the right size.
Scalar scalar_of(const nb::bytes& bytes, const CKernel::Parameter& parameter) {
  const auto size = static_cast<int>(std::min<size_t>(bytes.size(), std::numeric_limits<int>::max()));
  const DType word = size % 4 == 0 ? uint32 : uint8;
  const DType dtype = parameter.dtype
                          ? parameter.dtype
                          : DType::record("", {{"words", DType::array(word, size / static_cast<int>(word.size()))}});
  if (dtype.size() != size) fail<TypeError>("'{}' takes {} bytes, not {}", parameter.name, dtype.size(), size);
  return {dtype, bytes.data()};
}

/// A kernel whose arguments take on the types that it declares.
class UntypedKernel {
 public:
  UntypedKernel(std::string program, const std::vector<std::string>& options, const CKernel& kernel)
      : parameters_(kernel.parameters), kernel_(std::move(program), kernel.name, options) {}

  /// Each value is an Array for a global pointer, a size in bytes for a local one, or else `bytes`.
  void run(Shape grid, Shape group, Shape offset, const nb::typed<nb::tuple, nb::object, nb::ellipsis>& values,
           bool only_compiles) const {
    if (values.size() != parameters_.size()) {
      fail<TypeError>("the kernel takes {} arguments, not {}", parameters_.size(), values.size());
    }
    std::vector<Argument> arguments;
    arguments.reserve(values.size());
    for (size_t k = 0; k < values.size(); ++k) arguments.push_back(argument_of(values[k], parameters_[k]));

    const Unlocked launching;
    for (size_t k = 0; k < arguments.size(); ++k) {
      const DType dtype = parameters_[k].dtype ? parameters_[k].dtype : uint8;
      if (!arguments[k].code) continue;
      const StoredPointer memory = detail::stored(arguments[k].code);
      // A program may cast `const` away, and knows nothing of lazy arrays.
      memory->storage->evaluate_readers();
      arguments[k] = retyped(*memory, 0, dtype, (memory->end - memory->offset) / dtype.size(), Strides{1});
    }
    const Kernel::Launch launch = kernel_.over(std::move(grid), std::move(group), std::move(offset));
    only_compiles ? launch.compile(arguments) : launch.call(arguments);
  }

 private:
  static Argument argument_of(nb::handle value, const CKernel::Parameter& parameter) {
    if (parameter.is_local) return Local{integer_from(value, "the size of local memory"), uint8};
    if (parameter.is_array) return Array(from_python<Output>(value));
    return scalar_of(from_python<nb::bytes>(value), parameter);
  }

  std::vector<CKernel::Parameter> parameters_;
  Kernel kernel_;
};

bool may_write(const Snippet& snippet) {
  return std::ranges::any_of(snippet.state()->parameters, [](const auto& one) { return one.use.is_written; });
}

}  // namespace

void bind_compat_kernels(nb::module_& module) {
  using Parameter = CKernel::Parameter;
  nb::class_<Parameter>(module, "KernelParameter")
      .def_prop_ro("name", [](const Parameter& parameter) { return parameter.name; })
      .def_prop_ro(
          "dtype",
          [](const Parameter& parameter) { return parameter.dtype ? std::optional(parameter.dtype) : std::nullopt; })
      .def_prop_ro("is_pointer", [](const Parameter& parameter) { return parameter.is_array; })
      .def_ro("is_local", &Parameter::is_local)
      .def_ro("is_constant", &Parameter::is_constant);
  nb::class_<CKernel>(module, "KernelSignature")
      .def_ro("name", &CKernel::name)
      .def_prop_ro("parameters", [](const CKernel& kernel) { return kernel.parameters; })
      .def_prop_ro("required_group", [](const CKernel& kernel) { return kernel.required_group; });
  module.def(
      "kernel_signatures",
      [](std::string program, const std::vector<std::string>& options) {
        return std::vector(detail::CUnit(std::move(program), options).kernels());
      },
      unlocked);
  nb::class_<UntypedKernel>(module, "UntypedKernel")
      .def(nb::init<std::string, const std::vector<std::string>&, const CKernel&>(), unlocked)
      .def("run", &UntypedKernel::run);
  module.def("may_write", &may_write, "Whether the code assigns to an array, or passes on one that is not const.");
}

}  // namespace treadle::python

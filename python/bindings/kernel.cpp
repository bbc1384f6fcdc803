// Kernels and ufuncs of C text.

#include "treadle/array/kernel.hpp"

#include "argument.hpp"
#include "module.hpp"

namespace treadle::python {

void bind_kernels(nb::module_& module) {
  nb::class_<Kernel>(module, "Kernel")
      .def(nb::init<std::string, std::string, const std::vector<std::string>&>(), unlocked)
      .def("launch", [](const Kernel& kernel, const Shape& grid, const std::optional<Shape>& group, nb::args objects) {
        Arguments arguments = from_python<Arguments>(objects);
        const Unlocked launching;
        kernel.over(grid, group.value_or(Shape())).call(arguments);
      });
}

}  // namespace treadle::python

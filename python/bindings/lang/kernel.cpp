// Kernels and ufuncs, of C text and of Python functions.

#include "treadle/array/kernel.hpp"

#include "argument.hpp"
#include "callable.hpp"
#include "lang/reads.hpp"
#include "scalars.hpp"
#include "treadle/array/ufunc.hpp"

namespace treadle::python {
namespace {

using Kernels = TraceCache<Kernel>;

/// One launch of a Python function.
///
/// The arguments of its Kernel are the arrays and numbers that the function reads, which only a trace can tell. So a
/// trace that reads more than its Kernel lists ends the attempt, and a new Kernel takes over.
class FunctionLaunch {
 public:
  FunctionLaunch(nb::handle function, std::string_view name, nb::handle arguments, nb::handle keywords)
      : name_(name),
        origin_(origin_of(function)),
        slots_{nb::borrow(function), nb::borrow(arguments), nb::borrow(keywords)},
        outer_(std::exchange(current_, this)) {}
  FunctionLaunch(const FunctionLaunch&) = delete;
  FunctionLaunch& operator=(const FunctionLaunch&) = delete;
  ~FunctionLaunch() { current_ = outer_; }

  void run(const Shape& grid, const Shape& group) {
    const detail::Key context = detail::Key().add(name_);
    entry_ = Kernels::instance().find(origin_, context, slots_);
    for (;;) {
      std::vector<Argument> arguments = entry_ ? entry_->reads.arguments(slots_) : first_array();
      const Kernel kernel = entry_ ? entry_->product : make_kernel(std::vector(arguments.size(), true));
      try {
        const Unlocked launching;
        return kernel.over(grid, group).call(arguments);
      } catch (const Revised&) {
        ReadList reads(tracing_);
        Kernel revised = make_kernel(reads.takes_view());
        slots_ = slots_of(tracing_);
        entry_ = Kernels::instance().insert(origin_, {context, std::move(reads), std::move(revised)}, entry_);
      }
    }
  }

 private:
  struct Revised {};

  /// It gives the first attempt its device.
  std::vector<Argument> first_array() const {
    for (const nb::handle object : slots_[1]) {
      if (const Array* array = unboxed<Array>(object)) return {*array};
    }
    return {};
  }

  Kernel make_kernel(std::vector<bool> takes_view) const {
    detail::Callable callable;
    callable.takes_view = std::move(takes_view);
    callable.body = [](std::span<const detail::Traced> leaves) {
      current_->trace(leaves);
      return Value();
    };
    return {std::move(callable), std::string(name_)};
  }

  void trace(std::span<const detail::Traced> leaves) {
    const nb::gil_scoped_acquire gil;
    if (!tracing_) tracing_ = entry_ ? entry_->reads.begin_tracing(slots_) : ReadList().begin_tracing(slots_);
    const bool has_grown = nb::cast<bool>(tracing_.attr("rehearse")(nb::list()));
    if (has_grown || !entry_) throw Revised();
    tracing_.attr("emit")(nb::list(), to_list(leaves));
  }

  static inline thread_local FunctionLaunch* current_ = nullptr;

  std::string_view name_;
  nb::object origin_;
  Slots slots_;
  FunctionLaunch* outer_;
  Kernels::EntryPointer entry_;
  nb::object tracing_;
};

Array call_ufunc(const Ufunc& ufunc, const std::vector<ArrayOperand>& operands) {
  const Unlocked fusing;
  return ufunc.call(operands);
}

}  // namespace

void bind_kernels(nb::module_& module) {
  using Group = const std::optional<Shape>&;
  nb::class_<Kernel>(module, "Kernel")
      .def(nb::init<std::string, std::string, const std::vector<std::string>&>(), unlocked)
      .def(
          "launch",
          [](const Kernel& kernel, const Shape& grid, Group group, Group offset, const nb::args& objects) {
            Arguments arguments = from_python<Arguments>(objects);
            const Unlocked launching;
            kernel.over(grid, group.value_or(Shape()), offset.value_or(Shape())).call(arguments);
          },
          nb::sig("def launch(self, grid: object, group: object, offset: object, /, *arguments: object) -> None"));
  module.def(
      "launch_function",
      [](nb::handle function, std::string_view name, const Shape& grid, Group group, const nb::args& arguments,
         const nb::kwargs& keywords) {
        FunctionLaunch(function, name, arguments, keywords).run(grid, group.value_or(Shape()));
      },
      nb::sig("def launch_function(*arguments: object, **keywords: object) -> None"));

  nb::class_<Ufunc>(module, "Ufunc").def(nb::init<const Snippet&>()).def("call", &call_ufunc, gives_scalars);
  module.def(
      "apply_function",
      [](nb::handle function, std::string name, nb::typed<nb::tuple, nb::object, nb::ellipsis> arguments,
         nb::typed<nb::dict, nb::str, nb::object> keywords, const std::vector<ArrayOperand>& operands) {
        const Ufunc ufunc(callable_with(function, std::move(arguments), std::move(keywords), operands.size()),
                          std::move(name));
        return call_ufunc(ufunc, operands);
      },
      gives_scalars);
}

}  // namespace treadle::python

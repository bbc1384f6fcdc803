#pragma once

#include "treadle/array/source.hpp"

namespace treadle {

namespace detail {
class KernelState;
}

/// A whole kernel, which runs once for each point of a grid.
class Kernel {
 public:
  /// A lambda of Views, Values and Vars. It is traced whenever a call needs a new variant, such as for other types,
  /// strides or groups, so what it captures must never change: capture by value, and pass what varies as an argument.
  template <detail::Traceable Lambda>
  Kernel(Lambda lambda, std::string name = "kernel", Location where = Location())
      : Kernel(detail::Callable(std::move(lambda), where), std::move(name)) {}
  Kernel(detail::Callable lambda, std::string name);
  /// The `__kernel` function `name` of an OpenCL C program. The options are those of SnippetOptions.
  Kernel(std::string program, std::string name, const std::vector<std::string>& options = {});

  /// A kernel with its grid, ready for its arguments: arrays, scalars and Local memory.
  class [[nodiscard]] Launch {
   public:
    /// Launches it, and does not wait.
    template <class... Arguments>
    void operator()(Arguments&&... arguments) const {
      detail::call_with(*this, std::forward<Arguments>(arguments)...);
    }
    /// The same for a list of arguments.
    void call(std::span<Argument> arguments) const { run(arguments, false); }
    /// Compiles what a call with such arguments would run, and raises its errors, but launches nothing.
    void compile(std::span<Argument> arguments) const { run(arguments, true); }

   private:
    friend class Kernel;
    Launch(std::shared_ptr<detail::KernelState> kernel, Shape grid, Shape group, Shape offset)
        : kernel_(std::move(kernel)), grid_(std::move(grid)), group_(std::move(group)), offset_(std::move(offset)) {}
    void run(std::span<Argument> arguments, bool only_compiles) const;

    std::shared_ptr<detail::KernelState> kernel_;
    Shape grid_, group_, offset_;
  };

  /// The grid has any rank and size. Neighbouring work-items differ in the last axis, or in the first for OpenCL C.
  /// Without a `group` shape, Treadle picks one. Work-items that fill up the last groups store nothing to arrays and
  /// read zeros past their ends, but reach every barrier. OpenCL C with barriers needs groups that divide the grid.
  /// Only OpenCL C takes an `offset`, at which its global ids start.
  Launch over(Shape grid, Shape group = {}, Shape offset = {}) const {
    return {state_, std::move(grid), std::move(group), std::move(offset)};
  }

 private:
  std::shared_ptr<detail::KernelState> state_;
};

}  // namespace treadle

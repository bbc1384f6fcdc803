#pragma once

#include "array.hpp"
#include "treadle/algorithms/operator.hpp"

// The conversions of what snippets, kernels and algorithms take besides arrays.
namespace treadle::python {

/// An Array, a scalar, a Source, a Sink, a `_core.Local`, or whatever `treadle.asarray` takes. A host array of no axes
/// is a scalar. Any other is copied to `device` and passed as a Source, which code that would write it refuses.
Argument argument_from(nb::handle object, std::optional<Device> device);

template <>
struct Convert<Argument> {
  static constexpr auto name = const_name("object");
  static Argument from(nb::handle object) { return argument_from(object, std::nullopt); }
};

/// The arguments of one call, with host arrays on the device of the first Array among them.
struct Arguments : std::vector<Argument> {};

template <>
struct Convert<Arguments> {
  static constexpr auto name = const_name("collections.abc.Sequence[object]");
  static Arguments from(nb::handle sequence);
};

/// An Array, a `treadle.Sink`, a function, or a tuple of those.
template <>
struct Convert<Sink> {
  static constexpr auto name = io_name("object", "Sink");
  static Sink from(nb::handle object);
  static nb::object to(const Sink& sink) { return nb::cast(Boxed<Sink>{sink}); }
};

/// A `treadle.Operator`, or a function that stands for a built-in one.
template <>
struct Convert<Operator> {
  static constexpr auto name = io_name("object", "Operator");
  static Operator from(nb::handle object);
  static nb::object to(const Operator& op) { return nb::cast(Boxed<Operator>{op}); }
};

}  // namespace treadle::python

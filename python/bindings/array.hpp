#pragma once

#include "core.hpp"
#include "runtime.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/array/source.hpp"

// The conversions of arrays, and of what stands for them.
namespace treadle::python {

/// Whatever `treadle.asarray` takes, on `device` if it is on none yet.
Array array_from(nb::handle object, std::optional<Device> device);

/// Takes whatever `treadle.asarray` does, so an output needs an `Output`.
template <>
struct Convert<Array> {
  static constexpr auto name = io_name("object", "treadle._array.Array");
  static Array from(nb::handle object) { return array_from(object, std::nullopt); }
  static nb::object to(const Array& array);
};

/// A parameter that takes only an Array, since writes to a converted copy would be lost.
struct Output : Array {};

template <>
struct Convert<Output> {
  static constexpr auto name = const_name("treadle._array.Array");
  static Output from(nb::handle object);
};

/// A scalar, or else an array.
ArrayOperand operand_from(nb::handle object, std::optional<Device> device);

template <>
struct Convert<ArrayOperand> {
  static constexpr auto name = const_name("object");
  static ArrayOperand from(nb::handle object) { return operand_from(object, std::nullopt); }
};

/// An Array, a scalar, a Boxed Source, or what `treadle._operands.to_source` turns into one of those.
Source source_from(nb::handle object, std::optional<Device> device);

template <>
struct Convert<Source> {
  static constexpr auto name = io_name("object", "Source");
  static Source from(nb::handle object) { return source_from(object, std::nullopt); }
  static nb::object to(const Source& source) { return nb::cast(Boxed<Source>{source}); }
};

/// The right side of `a[...] = b` or `a += b`. If it is a lazy array that Python is about to drop, this takes it over,
/// so that a write to what it reads need not compute it first.
std::optional<Array> take_temporary(nb::handle object);

using ArrayClass = nb::class_<Boxed<Array>>;
void bind_operators(ArrayClass& type);
void bind_subscripts(ArrayClass& type);

}  // namespace treadle::python

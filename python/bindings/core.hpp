#pragma once

#include "convert.hpp"
#include "treadle/core.hpp"

// The conversions of the core layer's types.
namespace treadle::python {

/// As in NumPy.
inline constexpr int most_axes = 64;

/// Python sees NumPy's dtypes. None is no type.
template <>
struct Convert<DType> {
  static constexpr auto name = io_name("numpy.typing.DTypeLike", "numpy.dtype[typing.Any]");
  static constexpr bool takes_none = true;
  static DType from(nb::handle object);
  static nb::object to(DType dtype);
};

/// Python's numbers are weak, and NumPy's scalars are not. Nothing for other objects.
std::optional<Scalar> as_scalar(nb::handle object);

/// Gives a NumPy scalar, or a `StandIn`.
template <>
struct Convert<Scalar> {
  static constexpr auto name = io_name("complex | numpy.generic", "typing.Any");
  static Scalar from(nb::handle object);
  static nb::object to(const Scalar& scalar);
};

template <>
struct Convert<Shape> {
  static constexpr auto name =
      io_name("typing.SupportsIndex | collections.abc.Sequence[typing.SupportsIndex]", "tuple[int, ...]");
  static Shape from(nb::handle object);
  static nb::object to(const Shape& shape);
};

/// None is all axes.
template <>
struct Convert<Axes> {
  static constexpr auto name = Convert<Shape>::name;
  static constexpr bool takes_none = true;
  static Axes from(nb::handle object);
};

/// A `range`, or its stop.
template <>
struct Convert<Range> {
  static constexpr auto name = const_name("range | typing.SupportsIndex");
  static Range from(nb::handle object);
};

template <>
struct Convert<Slice> {
  static constexpr auto name = const_name("slice");
  static Slice from(nb::handle object);
};

}  // namespace treadle::python

#pragma once

#include <optional>
#include <string>

#include "treadle/array/array.hpp"

namespace treadle::computations {

/// All that must be known of an array to compile for it.
struct ArrayType {
  /// Strides count elements; none mean a dense array whose last axis is fastest. With an `offset`, an array's first
  /// element must lie that many bytes into its memory; without one, it may lie anywhere.
  ArrayType(Shape shape, DType dtype, Strides strides = {}, std::optional<int64_t> offset = {});
  /// The shape, type and strides of an example.
  ArrayType(const Array& example);

  bool operator==(const ArrayType&) const = default;

  Shape shape;
  DType dtype;
  Strides strides;
  std::optional<int64_t> offset;
};

/// Whether a parameter is an array that is read, written or both, or else a scalar.
enum class Role : uint8_t { input, output, inout, scalar };

/// A named array or scalar of a computation or transformation. The functions below make them.
struct Parameter {
  /// Both hold for an in-out array.
  bool is_input() const { return role == Role::input || role == Role::inout; }
  bool is_output() const { return role == Role::output || role == Role::inout; }

  std::string name;
  Role role;
  /// A scalar has no axes.
  ArrayType type;
  /// What a scalar is in calls that leave it out.
  std::optional<Scalar> default_value;
};

/// An array that is only read, only written, or both.
inline Parameter input(std::string name, ArrayType type) { return {std::move(name), Role::input, std::move(type), {}}; }
inline Parameter output(std::string name, ArrayType type) {
  return {std::move(name), Role::output, std::move(type), {}};
}
inline Parameter inout(std::string name, ArrayType type) { return {std::move(name), Role::inout, std::move(type), {}}; }
/// A number, vector or struct, to which arguments are cast.
inline Parameter scalar(std::string name, DType dtype, std::optional<Scalar> default_value = {}) {
  return {std::move(name), Role::scalar, {{}, dtype}, std::move(default_value)};
}

/// The parameters in the order of a call. Names are identifiers, and differ.
using Signature = std::vector<Parameter>;

}  // namespace treadle::computations

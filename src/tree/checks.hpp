#pragma once

#include <functional>
#include <optional>

#include "treadle/array/array.hpp"

// What the functions of this layer ask of their arguments. `operation` and `name` go into the errors.
namespace treadle::tree {

/// Throws unless an array holds booleans, integers or reals, has this shape and is on this device.
void require_reals(std::string_view operation, std::string_view name, const Array& array, Device device,
                   const Shape& shape);
/// The same without reals.
void require_integers(std::string_view operation, std::string_view name, const Array& array, Device device,
                      const Shape& shape);
/// The same for the coordinates of as many points as int32 can number. Returns how many there are.
int64_t require_points(std::string_view operation, std::string_view name, const Array& points, Device device,
                       int dimensions);

/// The array itself if it is contiguous and of this type, else such a copy.
Array dense(const Array& array, DType dtype);

/// The first index below `count` that fails a traced test. It waits for the device.
std::optional<int64_t> first_failure(int64_t count, Device device, const std::function<Value(const Value&)>& passes);

}  // namespace treadle::tree

#pragma once

#include "array/call.hpp"
#include "treadle/algorithms/histogram.hpp"

namespace treadle::detail {

/// For each of a fixed array of values, how many of `length` ascending items go before it, as a fixed array of
/// `length`'s type. NaN is last. The searches run in step and without branches.
Var count_before(const std::function<Value(const Value& position)>& read, const Value& length, const Var& values,
                 Side side);

/// The type itself, or its single-precision form on a device without float64.
DType within_reach(DType dtype, Device device);

/// Throws TypeError unless these are numbers that have an order.
void require_ordered(std::string_view operation, DType dtype);

}  // namespace treadle::detail

#pragma once

#include "array/call.hpp"

// Whole arrays as the arguments of a call, for kernels that do their own indexing.
namespace treadle::detail {

/// An array that the kernel may read and write anywhere. The call keeps it alive.
inline Call::ArrayArgument pass_array(Call& call, const Array& array, std::string_view name,
                                      Pass pass = Pass::pointer) {
  return call.array(static_cast<const Stored&>(call.use_code(stored(array.code()))), pass, name);
}

/// An array that fills its memory, and that no other argument shares. It must outlive the call.
inline Call::ArrayArgument pass_private(Call& call, const Array& array, std::string_view name) {
  return call.scratch(stored(array.code())->storage->buffer, array.dtype(), array.size(), name);
}

}  // namespace treadle::detail

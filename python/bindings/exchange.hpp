#pragma once

#include "array.hpp"
#include "treadle/array/exchange.hpp"

namespace treadle::python {

/// A CUstream, as Python's libraries pass it.
using StreamNumber = std::optional<uintptr_t>;

/// Calls `release` with the GIL once the last copy is gone, on whichever thread that is, unless Python has ended.
std::shared_ptr<const void> make_owner(const void* object, void (*release)(const void*));
std::shared_ptr<const void> make_owner(nb::object object);

/// Shares another library's array, whose strides are in bytes. One that is misaligned is copied if `may_copy`, and is
/// otherwise a ValueError.
Array import_array(RawArray raw, std::shared_ptr<const void> owner, StreamNumber stream, bool may_copy);

}  // namespace treadle::python

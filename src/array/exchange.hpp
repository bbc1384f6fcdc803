#pragma once

#include "array/stored.hpp"

namespace treadle::detail {

/// Whether other libraries can address the device's memory.
bool has_addresses(Device device);

/// Counts one more sharer, once the lazy arrays that read the storage are computed.
void share(const std::shared_ptr<Storage>& storage);

/// Whether it stands for all the memory that other libraries have on its device.
bool is_foreign(const Storage& storage);

}  // namespace treadle::detail

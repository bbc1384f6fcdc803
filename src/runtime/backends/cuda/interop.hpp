#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "treadle/runtime/device.hpp"

// What other parts of Treadle need of the driver to work with MPI and with bundles. The functions of a Device take any.
namespace treadle::detail {

/// Host memory for transfers. For a CUDA device it is pinned.
std::shared_ptr<void> allocate_staging(Device device, int64_t bytes);

/// Runs a library that looks for a CUDA device's context on the calling thread.
void with_driver_context(Device device, const std::function<void()>& action);

/// Such as 90, for an id such as "cuda:0". It opens no context.
int cuda_architecture(std::string_view id);

}  // namespace treadle::detail

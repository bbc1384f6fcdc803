#pragma once

#include <string>
#include <vector>

#include "runtime/launch.hpp"
#include "treadle/runtime.hpp"

// Hand-written kernels, so that the runtime is tested without the layers above it.
namespace treadle::test {

/// A kernel that runs `body`, as the user's text "the body", for each `i`. It sees `int *out`, `const int *in`, `int k`
/// and, if it asks for local memory, `int *scratch`.
detail::KernelText kernel_text(const std::string& body, detail::Dialect dialect, int group_size = 1,
                               bool uses_local = false);

/// The same, built for the current device.
const detail::Program& build(const std::string& body, int group_size = 1, bool uses_local = false);

/// Launches such a kernel, with a group of one for each item of `out`.
void run(const detail::Program& program, Buffer& out, const Buffer& in, int k, std::string_view label = "test");

/// out[i] = in[i] + k
void add(Buffer& out, const Buffer& in, int k, std::string_view label = "add");

/// out[i] = in[i] + 1, but slowly enough for unordered work on another queue to overtake it.
void add_one_slowly(Buffer& out, const Buffer& in);

detail::LaunchArgument whole(const Buffer& buffer, bool is_written);

Buffer buffer_of(const std::vector<int>& values);
std::vector<int> values_of(const Buffer& buffer);

}  // namespace treadle::test

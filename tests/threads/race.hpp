#pragma once

#include <functional>

#include "support/data.hpp"

namespace treadle::test {

inline constexpr int thread_count = 8;

using Integers = std::vector<int32_t>;
using ThreadWork = std::function<void(int thread)>;

/// Runs `work` on eight threads that start together. Even ones share the default queue, and odd ones have their own.
void on_threads(const ThreadWork& work);

/// The same, for work whose kernels are new to this process. A test may call it once.
///
/// Threads that miss a kernel together all compile it. So unless TREADLE_TEST_ALL is set, the test is rehearsed on one
/// thread in another process, and the threads race to trace each kernel, load it from disk and remember it.
void race(const ThreadWork& work);

/// `value(i)` for each index below `count`.
Integers tabulated(int count, const std::function<int32_t(int)>& value);

}  // namespace treadle::test

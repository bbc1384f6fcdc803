#pragma once

#include <filesystem>
#include <functional>

#include "runtime/backend.hpp"
#include "treadle/core/detail/key.hpp"

// Kernels that were compiled ahead, for machines without a compiler. A bundle is a directory with a manifest and a
// folder of cache entries for each target. Their keys cover only the source, so nothing ties a bundle to a place or
// to a compiler.
//
// A process reads the bundle that TREADLE_BUNDLE names. `treadle cache bundle` makes one by running a program with the
// two variables below, which makes it compile each of its kernels for that target too.
namespace treadle::detail {

inline constexpr const char* draft_bundle_variable = "TREADLE_DRAFT_BUNDLE";
inline constexpr const char* draft_target_variable = "TREADLE_DRAFT_TARGET";

/// Makes a directory a bundle. Throws FileError.
void write_bundle_manifest(const std::filesystem::path& bundle);

/// Makes a backend that has just been opened trace the kernels that the bundle has, or is to get. Throws DeviceError if
/// TREADLE_BUNDLE names no bundle of this version.
void fit_to_bundle(std::string_view id, Backend& backend);

/// Nothing if there is no bundle, or its entry is missing or damaged.
std::optional<std::string> read_bundled_binary(Device device, const KernelText& kernel);
/// For the error that there is no compiler: why the bundle did not help. Empty if there is none.
std::string explain_bundle_miss(Device device, std::string_view label);

/// If a bundle is being made, adds a kernel that a device has traced. `print` gives its text.
void add_to_draft_bundle(Device device, const std::function<KernelText(Dialect)>& print, std::string_view label);

/// Covers all of a kernel that its binary can depend on.
Key code_key(const KernelText& kernel);

}  // namespace treadle::detail

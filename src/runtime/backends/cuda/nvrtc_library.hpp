#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runtime/shared_library.hpp"

namespace treadle::detail::cuda {

/// The part of NVRTC, from version 11.2, that Treadle uses.
struct Nvrtc {
  using Program = struct OpaqueProgram*;
  enum class Result { success = 0, compilation_failed = 6 };

  SharedLibrary library;

  Result (*get_version)(int* major, int* minor) = library["nvrtcVersion"];
  const char* (*error_text)(Result result) = library["nvrtcGetErrorString"];
  Result (*count_architectures)(int* count) = library["nvrtcGetNumSupportedArchs"];
  Result (*get_architectures)(int* architectures) = library["nvrtcGetSupportedArchs"];
  Result (*create)(Program* program, const char* source, const char* name, int header_count, const char* const* headers,
                   const char* const* header_names) = library["nvrtcCreateProgram"];
  Result (*destroy)(Program* program) = library["nvrtcDestroyProgram"];
  Result (*compile)(Program program, int option_count, const char* const* options) = library["nvrtcCompileProgram"];

  struct Output {
    Result (*size)(Program program, size_t* bytes);
    Result (*get)(Program program, char* bytes);
  };
  Output log = {library["nvrtcGetProgramLogSize"], library["nvrtcGetProgramLog"]};
  Output cubin = {library["nvrtcGetCUBINSize"], library["nvrtcGetCUBIN"]};
  Output ptx = {library["nvrtcGetPTXSize"], library["nvrtcGetPTX"]};

  /// Such as 1204 for 12.4.
  int version = 0;
  /// Tells patch releases apart, which the version does not.
  size_t file_bytes = 0;
};

/// Finds and loads NVRTC: the file or directory that TREADLE_NVRTC names; else from NVIDIA's wheels on the
/// interpreter's path, the loader's path, CUDA_HOME, CUDA_PATH, /usr/local/cuda or wheels nearby. Throws DeviceError if
/// there is none.
const Nvrtc& nvrtc();

/// Tells the search where an interpreter keeps its packages. It is asked when NVRTC is first needed.
void set_package_finder(std::vector<std::string> (*finder)());

}  // namespace treadle::detail::cuda

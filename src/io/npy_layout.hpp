#pragma once

#include "io/literal.hpp"
#include "treadle/core/dtype.hpp"

namespace treadle::detail {

/// How a .npy file stores one element. NumPy packs and pads structs as it likes, and has no vectors.
struct NpyLayout {
  /// Reads a header's 'descr'. Throws TypeError for what Treadle has no type for.
  static NpyLayout parse(const Literal& descr);
  /// Keeps the offsets of fields.
  static NpyLayout of(DType dtype);
  NpyLayout repeated(int64_t count) const;
  /// A header's 'descr', for a layout that is no fixed array.
  std::string descr() const;

  /// The nearest type of ours: a number, a fixed array, or a struct without a name.
  DType dtype;
  int64_t size = 0;
  /// Within the enclosing struct.
  int64_t offset = 0;
  bool is_big_endian = false;
  /// The element of a fixed array, or the fields of a struct.
  std::vector<NpyLayout> parts;
};

/// Moves elements between a file's layout and a dtype's. Padding comes out as zeros, so equal arrays give equal files.
class Repacker {
 public:
  /// Throws TypeError unless both hold the same numbers under the same names. Errors call the whole a `place`.
  Repacker(const NpyLayout& layout, DType dtype, const std::string& place = "element");

  std::string from_file(std::string bytes) const;
  std::string to_file(std::string bytes) const;

 private:
  /// Bytes that are neighbours on both sides.
  struct Run {
    int64_t in_file, in_memory, size;
    bool is_reversed;
  };

  void add(const Run& run);
  void match(const NpyLayout& layout, DType dtype, int64_t in_file, int64_t in_memory, const std::string& place);
  std::string repack(std::string bytes, bool is_loading) const;

  std::vector<Run> runs_;
  int64_t file_size_, memory_size_;
};

}  // namespace treadle::detail

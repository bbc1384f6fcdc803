#pragma once

#include <array>
#include <charconv>
#include <optional>

#include "io/file.hpp"

namespace treadle::cli {

/// Where rows go: a .npy file, a .csv file, or for "-" the standard output, as CSV.
class ResultFile {
 public:
  /// Fails at once if it cannot be written. An old file stays as it is until `commit` succeeds.
  explicit ResultFile(const std::filesystem::path& path);

  bool is_npy() const { return is_npy_; }
  void write(std::string_view bytes);
  void commit();

 private:
  bool is_npy_ = false;
  std::optional<detail::OutputFile> file_;
};

/// Rows of numbers, in binary or as CSV.
struct RowEncoder {
  template <class Number>
  void add(Number number) {
    if (is_binary) {
      using Wide = std::conditional_t<std::is_integral_v<Number>, int64_t, double>;
      const Wide wide = number;
      bytes.append(reinterpret_cast<const char*>(&wide), sizeof wide);
    } else {
      std::array<char, 32> digits{};
      bytes.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr) += ',';
    }
  }
  void end_row() {
    if (!is_binary) bytes.back() = '\n';
  }

  bool is_binary;
  std::string bytes;
};

/// Throws UsageError if writing `output` would replace `input`.
void protect_input(const std::filesystem::path& input, const std::filesystem::path& output);

}  // namespace treadle::cli

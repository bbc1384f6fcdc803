#include "treadle/io/npy.hpp"

#include <cmath>

#include "fuzz/targets.hpp"
#include "io/npy_host.hpp"
#include "treadle/io/points.hpp"

namespace treadle::test::fuzz {
namespace {

void check_saving(const Array& array) {
  const std::filesystem::path path = scratch_file("saved.npy", "");
  io::save(path, array);
  const Array again = io::load(path, array.dtype());
  require(again.shape() == array.shape(), "saving keeps the shape");
  std::string before(array.size() * array.dtype().size(), '\0'), after = before;
  array.read(before.data());
  again.read(after.data());
  require(before == after, "saving keeps the elements");
}

void check_loading(const std::filesystem::path& path, const Array& array) {
  detail::InputFile file("load", path);
  const detail::HostNpy host = detail::load_on_host(file);
  require(host.dtype == array.dtype() && host.shape == array.shape(), "both readers agree on the header");
  // Neither view needs a kernel to be read.
  const Array stored = host.is_fortran ? array.transpose() : array;
  std::string bytes(host.bytes.size(), '\0');
  stored.read(bytes.data());
  require(bytes == host.bytes, "both readers agree on the elements");
  check_saving(stored);
}

}  // namespace

bool npy(std::string_view input) {
  const std::filesystem::path path = scratch_file("input.npy", input);
  Array array;
  if (!accepts<FileError>([&] { array = io::load(path); })) return false;
  check_loading(path, array);

  static const DType others[] = {DType::vector(float32, 3),
                                 DType::record("Site", {{"r", DType::vector(float64, 3)}, {"id", int8}})};
  for (const DType dtype : others) {
    if (accepts<FileError>([&] { array = io::load(path, dtype); }) && array.is_contiguous()) check_saving(array);
  }
  accepts<FileError>([&] {
    const Array positions = io::read_points(path, {.dtype = float32}).positions;
    for (const float x : positions.to_vector<float>()) require(std::isfinite(x), "points are finite");
  });
  return true;
}

}  // namespace treadle::test::fuzz

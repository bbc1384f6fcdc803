// What `treadle.io` calls. Neither paths nor the text in files need be valid UTF-8.

#include <nanobind/stl/tuple.h>

#include "array.hpp"
#include "module.hpp"
#include "treadle/io/atoms.hpp"
#include "treadle/io/npy.hpp"

namespace treadle::python {

using Path = std::filesystem::path;

template <>
struct Convert<Path> {
  static constexpr auto name = const_name("object");
  static Path from(nb::handle object) {
    PyObject* encoded = nullptr;
    if (PyUnicode_FSConverter(object.ptr(), &encoded) == 0) throw nb::python_error();
    return nb::steal<nb::bytes>(encoded).c_str();
  }
};

namespace {

/// Text from a file.
struct Text : std::string {};

std::vector<Text> as_text(const std::vector<std::string>& lines) {
  std::vector<Text> text;
  text.reserve(lines.size());
  for (const std::string& line : lines) text.push_back({line});
  return text;
}

}  // namespace

template <>
struct Convert<Text> {
  static constexpr auto name = const_name("str");
  static nb::object to(const Text& text) {
    return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
  }
};

void bind_files(nb::module_& module) {
  module.def(
      "load",
      [](const Path& path, DType dtype, DeviceLike device) {
        return dtype ? io::load(path, dtype, device) : io::load(path, device);
      },
      unlocked);
  module.def("save", &io::save, unlocked);
  module.def(
      "read_xyz",
      [](const Path& path, DType dtype, std::optional<int64_t> frame, DeviceLike device) {
        const io::XyzFrame atoms = io::read_xyz(path, {dtype, frame, device});
        return std::tuple(atoms.positions, as_text(atoms.names), Text{atoms.comment});
      },
      unlocked);
  module.def(
      "read_pqr",
      [](const Path& path, DType dtype, std::optional<int64_t> frame, DeviceLike device) {
        const io::PqrFrame atoms = io::read_pqr(path, {dtype, frame, device});
        return std::tuple(atoms.positions, atoms.charges, atoms.radii, as_text(atoms.names));
      },
      unlocked);
}

}  // namespace treadle::python

// What `treadle.io` and the command call. Neither paths nor the text in files need be valid UTF-8.

#include <nanobind/typing.h>

#include "../../cli/run.hpp"
#include "array.hpp"
#include "treadle/io.hpp"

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

template <>
struct Convert<io::Column> {
  static constexpr auto name = const_name("int | str");
  static io::Column from(nb::handle object) {
    if (nb::isinstance<nb::str>(object)) return from_python<std::string>(object);
    return integer_from(object, "a column that is not a name");
  }
};

namespace {

nb::object file_text(const std::string& text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

nb::list file_texts(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(file_text(text));
  return list;
}

template <class Value, class Function>
nb::dict by_file_text(const std::map<std::string, Value>& entries, const Function& convert) {
  nb::dict dictionary;
  for (const auto& [key, value] : entries) dictionary[file_text(key)] = convert(value);
  return dictionary;
}

/// The results are converted once the GIL is back.
template <class Result, class Options>
Result read_unlocked(Result (*read)(const Path&, const Options&), const Path& path, const Options& options) {
  const Unlocked released;
  return read(path, options);
}

using Fields = nb::typed<nb::tuple, nb::any, nb::ellipsis>;

Fields xyz_fields(const Path& path, DType dtype, std::optional<int64_t> frame, DeviceLike device) {
  const io::XyzFrame atoms = read_unlocked(io::read_xyz, path, {dtype, frame, device});
  return nb::make_tuple(atoms.positions, file_texts(atoms.names), file_text(atoms.comment), atoms.cell, atoms.origin,
                        atoms.pbc, by_file_text(atoms.properties, to_python<Array>),
                        by_file_text(atoms.labels, file_texts), by_file_text(atoms.info, file_text));
}

Fields pqr_fields(const Path& path, DType dtype, std::optional<int64_t> frame, DeviceLike device) {
  const io::PqrFrame atoms = read_unlocked(io::read_pqr, path, {dtype, frame, device});
  return nb::make_tuple(atoms.positions, atoms.charges, atoms.radii, file_texts(atoms.names), atoms.cell);
}

Fields table_fields(const Path& path, const std::vector<io::Column>& columns, const io::Dialect& dialect, DType dtype,
                    DeviceLike device) {
  const io::Table table = read_unlocked(io::read_table, path, {columns, dialect, dtype, device});
  return nb::make_tuple(table.values, file_texts(table.names), file_texts(table.units));
}

Fields points_fields(const Path& path, std::optional<int> format, const std::vector<io::Column>& columns,
                     const std::optional<io::Column>& charges, const std::optional<io::Column>& radii,
                     std::optional<int64_t> frame, const io::Dialect& dialect, DType dtype, DeviceLike device) {
  const auto chosen = format ? std::optional(static_cast<io::Format>(*format)) : std::nullopt;
  const io::Points points =
      read_unlocked(io::read_points, path, {chosen, columns, charges, radii, frame, dialect, dtype, device});
  return nb::make_tuple(points.positions, points.charges, points.radii, file_texts(points.names), points.cell,
                        points.origin, points.pbc);
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def(
      "load",
      [](const Path& path, DType dtype, DeviceLike device) {
        return dtype ? io::load(path, dtype, device) : io::load(path, device);
      },
      unlocked);
  module.def("save", &io::save, unlocked);
  nb::class_<io::Dialect>(module, "Dialect")
      .def(nb::init<std::optional<char>, std::optional<char>, std::optional<bool>, int64_t, std::optional<int64_t>>());
  module.def("read_xyz", xyz_fields);
  module.def("read_pqr", pqr_fields);
  module.def("read_table", table_fields);
  module.def("read_points", points_fields);
  module.def(
      "run_command",
      [](const std::vector<Path>& arguments) {
        return cli::run({arguments.begin(), arguments.end()});
      },
      unlocked);
}

}  // namespace treadle::python

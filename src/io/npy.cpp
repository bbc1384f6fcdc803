#include "treadle/io/npy.hpp"

#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/file.hpp"
#include "io/npy_host.hpp"
#include "io/npy_layout.hpp"

namespace treadle::io {
namespace {

using detail::fail;
using detail::InputFile;
using detail::Literal;
using detail::NpyLayout;
using detail::Repacker;

constexpr std::string_view magic = "\x93NUMPY";
constexpr int64_t max_header_bytes = 1 << 20;

struct Header {
  NpyLayout layout;
  Shape shape;
  bool is_fortran = false;
};

/// Data moves in pieces, so that the host never holds a second copy of a large array.
int64_t elements_per_piece(const NpyLayout& layout, DType dtype) {
  return std::max<int64_t>(1, (4 << 20) / std::max(layout.size, dtype.size()));
}

std::string read_exactly(InputFile& file, int64_t count) {
  std::string bytes = file.read(count);
  if (std::ssize(bytes) < count) file.fail("it is truncated; write or copy it again");
  return bytes;
}

std::string read_header_text(InputFile& file) {
  const std::string start = file.read(magic.size());
  if (start.starts_with("PK")) file.fail("it is a zip archive, such as .npz; unzip it, and load one of its .npy files");
  if (start.empty()) file.fail("it is empty");
  if (!magic.starts_with(start)) file.fail("it is no .npy file: it starts with " + detail::excerpt(start));
  const std::string version = read_exactly(file, 2);
  const int major = uint8_t(version[0]), minor = uint8_t(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    file.fail(fmt::format("it has format version {}.{}; Treadle reads 1.0, 2.0 and 3.0", major, minor));
  }
  uint32_t length = 0;
  read_exactly(file, major == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof length);
  if (length > max_header_bytes) {
    file.fail(fmt::format("its header claims {} bytes; the limit is {}", length, max_header_bytes));
  }
  return read_exactly(file, length);
}

Header parse_header(std::string_view text) {
  const Literal dictionary = detail::parse_literal(text);
  const auto entry = [&](std::string_view key) -> const Literal& {
    for (size_t k = 0; dictionary.form == Literal::Form::dictionary && k < dictionary.items.size(); k += 2) {
      if (dictionary.items[k].text == key) return dictionary.items[k + 1];
    }
    fail<ValueError>("the header has no '{}'", key);
  };
  const Literal &order = entry("fortran_order"), &shape = entry("shape");
  if (order.form != Literal::Form::boolean) fail<ValueError>("the header's 'fortran_order' must be True or False");
  const auto is_integer = [](const Literal& item) { return item.form == Literal::Form::integer; };
  if (shape.form != Literal::Form::tuple || !std::ranges::all_of(shape.items, is_integer)) {
    fail<ValueError>("the header's 'shape' must be a tuple of integers");
  }
  Header header{NpyLayout::parse(entry("descr")), {}, order.number != 0 && shape.items.size() > 1};
  for (const Literal& extent : shape.items) header.shape.push_back(extent.number);
  return header;
}

std::string format_header(const NpyLayout& layout, const Shape& shape) {
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", layout.descr(), shape);
  const bool is_long = text.size() > UINT16_MAX - 64;
  const int64_t length_bytes = is_long ? 4 : 2, prefix = std::ssize(magic) + 2 + length_bytes;
  const auto length = static_cast<uint32_t>(detail::round_up(prefix + std::ssize(text) + 1, 64) - prefix);
  text.resize(length - 1, ' ');
  return std::string(magic) + (is_long ? '\2' : '\1') + '\0' +
         std::string(reinterpret_cast<const char*>(&length), length_bytes) + text + '\n';
}

void take_lanes_from_last_axis(Header& header, DType vector) {
  if (header.shape.empty() || header.shape.back() != vector.count() || header.is_fortran) {
    fail<TypeError>("its shape is {}{}; {} needs a last axis of {}, in C order", header.shape,
                    header.is_fortran ? " in Fortran order" : "", vector, vector.count());
  }
  header.layout = header.layout.repeated(vector.count());
  header.shape.pop_back();
}

Header read_header(InputFile& file) {
  Header header = parse_header(read_header_text(file));
  const NpyLayout& layout = header.layout;
  if (element_count(header.shape) > file.remaining() / layout.size) {
    file.fail(fmt::format("it is truncated: the header promises the shape {} of {}-byte elements, but {} bytes follow",
                          header.shape, layout.size, file.remaining()));
  }
  return header;
}

/// The types and shapes come from the file, so what is wrong with them is wrong with it.
template <class Read>
auto blaming_file(const InputFile& file, const Read& read) {
  try {
    return read();
  } catch (const TypeError& error) {
    file.fail(error.what());
  } catch (const ValueError& error) {
    file.fail(error.what());
  }
}

Array read_array(InputFile& file, DType dtype, Device device) {
  Header header = read_header(file);
  const NpyLayout& layout = header.layout;
  if (!dtype) dtype = layout.dtype;
  if (dtype.kind() == Kind::vector) take_lanes_from_last_axis(header, dtype);
  const Repacker repacker(layout, dtype);
  if (header.is_fortran) std::reverse(header.shape.begin(), header.shape.end());

  const Array array = empty(header.shape, dtype, device);
  // Array::buffer() would mark the memory as shared, which ends fusion for it.
  Buffer& buffer = detail::stored(array.code())->storage->buffer;
  const int64_t piece = elements_per_piece(layout, dtype);
  for (int64_t first = 0; first < array.size(); first += piece) {
    const int64_t count = std::min(piece, array.size() - first);
    const std::string bytes = repacker.from_file(read_exactly(file, count * layout.size));
    buffer.write(bytes.data(), std::ssize(bytes), first * dtype.size());
  }
  return header.is_fortran ? array.transpose() : array;
}

}  // namespace

Array load(const std::filesystem::path& path, Device device) { return load(path, DType(), device); }

Array load(const std::filesystem::path& path, DType dtype, Device device) {
  InputFile file("load", path);
  return blaming_file(file, [&] { return read_array(file, dtype, device); });
}

void save(const std::filesystem::path& path, const Array& array) {
  const DType dtype = array.dtype();
  const NpyLayout layout = NpyLayout::of(dtype);
  const Repacker repacker(layout, dtype);
  Shape shape = array.shape();
  if (dtype.kind() == Kind::vector) shape.push_back(dtype.count());

  detail::OutputFile file("save", path);
  file.write(format_header(dtype.kind() == Kind::vector ? layout.parts[0] : layout, shape));
  const Array flat = array.reshape(array.size());
  const int64_t piece = elements_per_piece(layout, dtype);
  for (int64_t first = 0; first < flat.size(); first += piece) {
    const Array part = flat.slice({first, first + piece});
    std::string bytes(part.size() * dtype.size(), '\0');
    part.read(bytes.data());
    file.write(repacker.to_file(std::move(bytes)));
  }
  file.commit();
}

}  // namespace treadle::io

namespace treadle::detail {

std::string npy_header(DType dtype, const Shape& shape) { return io::format_header(NpyLayout::of(dtype), shape); }

HostNpy load_on_host(InputFile& file) {
  return io::blaming_file(file, [&] {
    const io::Header header = io::read_header(file);
    const NpyLayout& layout = header.layout;
    std::string bytes = io::read_exactly(file, element_count(header.shape) * layout.size);
    return HostNpy{layout.dtype, header.shape, header.is_fortran,
                   Repacker(layout, layout.dtype).from_file(std::move(bytes))};
  });
}

}  // namespace treadle::detail

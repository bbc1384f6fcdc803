#include "io/npy_layout.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <climits>
#include <map>

#include "core/fail.hpp"
#include "io/file.hpp"

namespace treadle::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

using Form = Literal::Form;

/// NumPy's code without the byte order, such as "f4".
std::string type_code(DType number) { return fmt::format("{}{}", "buifc"[int(number.kind())], number.size()); }

std::string_view without_order(std::string_view code) { return code.substr(code.find_first_of("<>|=") == 0 ? 1 : 0); }

NpyLayout parse_number(std::string_view text) {
  const std::string_view code = without_order(text);
  for (const TypeInfo& info : number_types) {
    if (code == type_code(DType(&info))) return {DType(&info), info.size, 0, text[0] == '>'};
  }
  const auto refuse = [&](std::string_view what, std::string_view way_out) {
    fail<TypeError>("it holds {} ({}), which Treadle has no type for; in NumPy, {}", what, excerpt(text), way_out);
  };
  if (code.starts_with('O')) refuse("Python objects", "save an array of numbers instead");
  if (code.find_first_of("SUa") == 0) refuse("strings", "save only the numbers");
  if (code.find_first_of("Mm") == 0) refuse("dates or times", "convert them with astype('int64')");
  if (code == "f2") refuse("float16", "convert it with astype('float32')");
  if (code == "f16" || code == "c32") refuse("long doubles", "convert them with astype('float64') or 'complex128'");
  fail<TypeError>("the type {} is not a boolean, integer, real or complex number that Treadle knows", excerpt(text));
}

/// The size of an entry such as ('', '|V4'), or 0 for a real field.
int padding_size(const Literal& entry) {
  const std::string_view code = without_order(entry.items[1].text);
  const Literal& name = entry.items[0];
  int size = 0;
  if (entry.items.size() == 2 && name.form == Form::string && name.text.empty() && code.starts_with('V')) {
    std::from_chars(code.data() + 1, code.data() + code.size(), size);
  }
  return size;
}

/// The type of an entry (name, type) or (name, type, shape).
NpyLayout parse_field(const Literal& entry) {
  NpyLayout layout = NpyLayout::parse(entry.items[1]);
  if (entry.items.size() == 2) return layout;
  const Literal& shape = entry.items[2];
  const std::vector<Literal> extents = shape.form == Form::tuple ? shape.items : std::vector{shape};
  if (extents.size() > 32) fail<TypeError>("a field has {} axes; the limit is 32", extents.size());
  for (size_t k = extents.size(); k-- > 0;) {
    if (extents[k].form != Form::integer) fail<TypeError>("the shape of a field must be a tuple of integers");
    layout = layout.repeated(extents[k].number);
  }
  return layout;
}

}  // namespace

NpyLayout NpyLayout::parse(const Literal& descr) {
  if (descr.form == Form::string) return parse_number(descr.text);
  if (descr.form != Form::list) fail<TypeError>("the header's 'descr' must be a string or a list of fields");
  NpyLayout layout;
  std::vector<Field> fields;
  const auto grow = [&](int64_t bytes) {
    layout.size += bytes;
    if (layout.size > INT_MAX) fail<TypeError>("one struct takes {} bytes; the limit is {}", layout.size, INT_MAX);
  };
  for (const Literal& entry : descr.items) {
    if (entry.form != Form::tuple || entry.items.size() < 2 || entry.items.size() > 3) {
      fail<TypeError>("a field in the header's 'descr' must be (name, type) or (name, type, shape)");
    }
    if (const int padding = padding_size(entry); padding > 0) {
      grow(padding);
      continue;
    }
    NpyLayout& part = layout.parts.emplace_back(parse_field(entry));
    part.offset = layout.size;
    grow(part.size);
    const Literal& name = entry.items[0];  // With a title, it is (title, name).
    fields.push_back({name.items.empty() ? name.text : name.items.back().text, part.dtype});
  }
  layout.dtype = DType::record("", std::move(fields));
  return layout;
}

NpyLayout NpyLayout::of(DType dtype) {
  if (dtype.is_number()) return {dtype, dtype.size()};
  if (dtype.kind() != Kind::record) return of(dtype.element()).repeated(dtype.count());
  NpyLayout layout{dtype, dtype.size()};
  for (const Field& field : dtype.fields()) layout.parts.emplace_back(of(field.dtype)).offset = field.offset;
  return layout;
}

NpyLayout NpyLayout::repeated(int64_t count) const {
  if (count > INT_MAX) fail<TypeError>("a field has {} elements; a struct may take 1 MiB", count);
  const DType array = DType::array(dtype, static_cast<int>(count));
  return {.dtype = array, .size = size * count, .parts = {*this}};
}

std::string NpyLayout::descr() const {
  if (dtype.is_number()) return fmt::format("'{}{}'", size == 1 ? '|' : '<', type_code(dtype));
  std::string entries;
  int64_t end = 0;
  const auto add = [&](const std::string& entry) { entries += (entries.empty() ? "(" : ", (") + entry + ")"; };
  const auto pad_to = [&](int64_t position) {
    if (position > end) add(fmt::format("'', '|V{}'", position - end));
  };
  for (size_t k = 0; k < parts.size(); ++k) {
    pad_to(parts[k].offset);
    Shape shape;
    const NpyLayout* element = &parts[k];
    for (; element->dtype.kind() == Kind::array; element = &element->parts[0]) shape.push_back(element->dtype.count());
    add(fmt::format("'{}', {}{}", dtype.fields()[k].name, element->descr(),
                    shape.empty() ? "" : ", " + to_string(shape)));
    end = parts[k].offset + parts[k].size;
  }
  pad_to(size);
  return "[" + entries + "]";
}

Repacker::Repacker(const NpyLayout& layout, DType dtype, const std::string& place)
    : file_size_(layout.size), memory_size_(dtype.size()) {
  match(layout, dtype, 0, 0, place);
}

void Repacker::add(const Run& run) {
  Run* last = runs_.empty() || run.is_reversed || runs_.back().is_reversed ? nullptr : &runs_.back();
  if (last && last->in_file + last->size == run.in_file && last->in_memory + last->size == run.in_memory) {
    last->size += run.size;
  } else {
    runs_.push_back(run);
  }
}

void Repacker::match(const NpyLayout& layout, DType dtype, int64_t in_file, int64_t in_memory,
                     const std::string& place) {
  const DType found = layout.dtype;
  const bool is_sequence = dtype.kind() == Kind::array || dtype.kind() == Kind::vector;
  if (found.is_number() && found == dtype) {
    const int64_t width = dtype.kind() == Kind::complex ? dtype.size() / 2 : dtype.size();
    for (int64_t at = 0; at < dtype.size(); at += width)
      add({in_file + at, in_memory + at, width, layout.is_big_endian});
  } else if (found.kind() == Kind::array && is_sequence && found.count() == dtype.count()) {
    const Repacker element(layout.parts[0], dtype.element(), place);
    for (int64_t k = 0; k < dtype.count(); ++k) {
      for (const Run& run : element.runs_) {
        add({in_file + k * element.file_size_ + run.in_file, in_memory + k * element.memory_size_ + run.in_memory,
             run.size, run.is_reversed});
      }
    }
  } else if (found.kind() == Kind::record && dtype.kind() == Kind::record) {
    std::map<std::string_view, const NpyLayout*> parts;
    for (size_t k = 0; k < layout.parts.size(); ++k) parts[found.fields()[k].name] = &layout.parts[k];
    for (const Field& wanted : dtype.fields()) {
      if (!parts.contains(wanted.name))
        fail<TypeError>("each {} lacks the field '{}' of {}", place, wanted.name, dtype);
      const NpyLayout& part = *parts[wanted.name];
      match(part, wanted.dtype, in_file + part.offset, in_memory + wanted.offset, place + "." + wanted.name);
    }
  } else {
    fail<TypeError>("each {} is {}, not {}; load it without a dtype, and convert it", place,
                    found.kind() == Kind::record ? "a struct" : found.name(), dtype);
  }
}

std::string Repacker::from_file(std::string bytes) const { return repack(std::move(bytes), true); }

std::string Repacker::to_file(std::string bytes) const { return repack(std::move(bytes), false); }

std::string Repacker::repack(std::string bytes, bool is_loading) const {
  if (file_size_ == memory_size_ && runs_[0].size == file_size_ && !runs_[0].is_reversed) return bytes;
  const int64_t from_size = is_loading ? file_size_ : memory_size_, to_size = is_loading ? memory_size_ : file_size_;
  const int64_t count = std::ssize(bytes) / from_size;
  std::string result(count * to_size, '\0');
  for (int64_t k = 0; k < count; ++k) {
    for (const Run& run : runs_) {
      const char* from = &bytes[k * from_size + (is_loading ? run.in_file : run.in_memory)];
      char* to = &result[k * to_size + (is_loading ? run.in_memory : run.in_file)];
      run.is_reversed ? std::reverse_copy(from, from + run.size, to) : std::copy_n(from, run.size, to);
    }
  }
  return result;
}

}  // namespace treadle::detail

// A set's properties, and the ways to add particles.

#include "treadle/particles/set.hpp"

#include <fmt/format.h>

#include "array/call.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "particles/sets/rows.hpp"
#include "treadle/algorithms/sort.hpp"
#include "treadle/array/manipulation.hpp"

namespace treadle::particles {
namespace {

using detail::fail;

/// A row of fill values is made on the host.
constexpr int64_t longest_stride = 1 << 20;

template <class Map>
std::vector<std::string> names_in(const Map& map) {
  std::vector<std::string> names;
  names.reserve(map.size());
  for (const auto& entry : map) names.push_back(entry.first);
  return names;
}

Shape with_rows(Shape shape, int64_t rows) {
  shape[0] = rows;
  return shape;
}

int64_t row_length(const Array& values) { return element_count(with_rows(values.shape(), 1)); }

Shape shape_for(int64_t size, int64_t stride) { return stride == 1 ? Shape{size} : Shape{size, stride}; }

void require_size(std::string_view operation, int64_t size) {
  if (size < 0) fail<ValueError>("{}: the size is {}, but must not be negative", operation, size);
}

void require_axis(std::string_view operation, std::string_view name, const Array& values) {
  if (values.ndim() > 0) return;
  fail<ValueError>("{}: the values of \"{}\" have no axes, but need a row for each particle", operation, name);
}

void require_device(std::string_view operation, const Array& values, Device device) {
  if (values.device() != device) detail::refuse_mixed_devices(operation, device, values.device());
}

void require_rows(std::string_view operation, std::string_view name, const Array& values, int64_t count,
                  int64_t stride) {
  require_axis(operation, name, values);
  if (values.size() == element_count({count, stride}) && (values.ndim() == 1 || values.shape(0) == count)) return;
  fail<ValueError>(
      "{}: \"{}\" has values of shape {}, but {} particles with a stride of {} need {}", operation, name,
      values.shape(), count, stride,
      stride == 1 ? fmt::format("({},)", count) : fmt::format("({}, {}) or ({},)", count, stride, count * stride));
}

/// Contiguous values of a property's type.
Array converted(std::string_view operation, std::string_view name, const Array& values, DType dtype) {
  if (values.dtype() == dtype) return ascontiguousarray(values);
  if (!detail::keeps_kind(values.dtype(), dtype)) {
    fail<TypeError>("{}: \"{}\" is of {}, and cannot take values of {}; convert them with astype", operation, name,
                    dtype, values.dtype());
  }
  return values.astype(dtype).copy();
}

Array row_of(const Scalar& value, int64_t stride, Device device) {
  const int64_t size = value.dtype().size();
  std::vector<std::byte> bytes(element_count({stride, size}));
  for (int64_t k = 0; k < stride; ++k) std::memcpy(&bytes[k * size], value.data(), size);
  return asarray(bytes.data(), stride, value.dtype(), device);
}

}  // namespace

ParticleSet::ParticleSet(int64_t size, Device device) : size_(size), device_(device) {
  require_size("ParticleSet", size);
  add("tag", int32);
}

ParticleSet::ParticleSet(const Values& properties)
    : ParticleSet(
          properties.empty() || properties.begin()->second.ndim() == 0 ? 0 : properties.begin()->second.shape(0),
          properties.empty() ? Device::current() : properties.begin()->second.device()) {
  for (const auto& [name, values] : properties) {
    require_axis("ParticleSet", name, values);
    require_device("ParticleSet", values, device_);
    if (values.shape(0) != size_) {
      fail<ValueError>("ParticleSet: \"{}\" has {} rows and \"{}\" has {}, but each needs one for each particle",
                       properties.begin()->first, size_, name, values.shape(0));
    }
    if (name == "tag") {
      require_rows("ParticleSet", name, values, size_, 1);
      (*this)[name].assign(converted("ParticleSet", name, values, int32).reshape(size_));
    } else {
      add(name, values);
    }
  }
}

Array ParticleSet::operator[](std::string_view name) const {
  const auto constant = constants_.find(name);
  return constant != constants_.end() ? constant->second : property("ParticleSet", name).values;
}

std::vector<std::string> ParticleSet::properties() const { return names_in(properties_); }
std::vector<std::string> ParticleSet::constants() const { return names_in(constants_); }
int64_t ParticleSet::stride(std::string_view name) const { return property("stride", name).fill.size(); }
Scalar ParticleSet::fill_value(std::string_view name) const { return property("fill_value", name).fill_value; }

ParticleSet ParticleSet::copy() const {
  ParticleSet result = gathered("copy", positions(size_), size_);
  for (auto& [name, values] : result.constants_) values = values.copy();
  return result;
}

void ParticleSet::add(const std::string& name, DType dtype, const PropertyOptions& options) {
  if (!dtype) fail<TypeError>("add: \"{}\" needs a dtype or values", name);
  Property added = new_property(name, dtype, options.stride.value_or(1), options);
  const Shape shape = shape_for(size_, added.fill.size());
  added.values = options.fill_value ? full(shape, added.fill_value, dtype, device_) : zeros(shape, dtype, device_);
  properties_.emplace(name, std::move(added));
}

void ParticleSet::add(const std::string& name, const Array& values, const PropertyOptions& options) {
  require_axis("add", name, values);
  require_device("add", values, device_);
  const int64_t stride = options.stride.value_or(row_length(values));
  Property added = new_property(name, values.dtype(), stride, options);
  require_rows("add", name, values, size_, stride);
  added.values = values.copy().reshape(row_length(values) == stride ? values.shape() : shape_for(size_, stride));
  properties_.emplace(name, std::move(added));
}

void ParticleSet::add_constant(const std::string& name, const Array& values) {
  require_new("add_constant", name);
  require_device("add_constant", values, device_);
  constants_.emplace(name, values.copy());
}

void ParticleSet::drop(std::string_view name) {
  if (name == "tag") fail<ValueError>("drop: every set keeps its \"tag\"");
  const std::string key(name);
  if (constants_.erase(key) > 0) return;
  property("drop", name);
  properties_.erase(key);
}

void ParticleSet::resize(int64_t size) {
  require_size("resize", size);
  if (size < size_) *this = gathered("resize", positions(size), size);
  extend("resize", size - size_, {});
}

void ParticleSet::append(const Values& values) {
  // The property with the smallest stride counts the particles, since its length is the least likely to be a slip.
  int64_t count = 0, least_stride = std::numeric_limits<int64_t>::max();
  for (const auto& [name, given] : values) {
    const int64_t stride = property("append", name).fill.size();
    require_axis("append", name, given);
    require_device("append", given, device_);
    if (stride >= least_stride) continue;
    least_stride = stride;
    count = given.ndim() > 1 ? given.shape(0) : detail::divide_up(given.size(), stride);
  }
  Values ready;
  for (const auto& [name, given] : values) {
    const Array& fill = property("append", name).fill;
    require_rows("append", name, given, count, fill.size());
    if (count > 0) ready.emplace(name, converted("append", name, given, fill.dtype()));
  }
  extend("append", count, ready);
}

void ParticleSet::append(const ParticleSet& other) {
  Values values;
  for (const auto& [name, given] : other.properties_) values.emplace(name, given.values);
  append(values);
}

const ParticleSet::Property& ParticleSet::property(std::string_view operation, std::string_view name) const {
  const auto found = properties_.find(name);
  if (found != properties_.end()) return found->second;
  fail<ValueError>("{}: the set has no property \"{}\"; it has {}", operation, name,
                   fmt::to_string(fmt::join(properties(), ", ")));
}

void ParticleSet::require_new(std::string_view operation, const std::string& name) const {
  if (contains(name)) fail<ValueError>("{}: the set already has \"{}\"; assign to it, or drop it", operation, name);
}

ParticleSet::Property ParticleSet::new_property(const std::string& name, DType dtype, int64_t stride,
                                                const PropertyOptions& options) const {
  require_new("add", name);
  if (stride < 1 || stride > longest_stride) {
    fail<ValueError>("add: the stride of \"{}\" is {}, but must be from 1 to {}", name, stride, longest_stride);
  }
  const auto describe = [&] { return fmt::format("add: the fill_value of \"{}\"", name); };
  const Scalar value =
      options.fill_value ? detail::convert_argument(*options.fill_value, dtype, describe) : Scalar(dtype, nullptr);
  return {{}, value, row_of(value, stride, device_)};
}

ParticleSet ParticleSet::gathered(std::string_view operation, const Source& rows, int64_t size) const {
  ParticleSet result = *this;
  result.size_ = size;
  std::vector<detail::RowMove> moves;
  for (auto& [name, moved] : result.properties_) {
    const Array old = moved.values;
    moved.values = empty(with_rows(old.shape(), size), old.dtype(), device_);
    moves.push_back({moved.values.slice({0, rows.size()}), old});
  }
  detail::move_rows(operation, moves, rows);
  return result;
}

void ParticleSet::extend(std::string_view operation, int64_t count, const Values& values) {
  if (count == 0) return;
  ParticleSet result = gathered(operation, positions(size_), size_ + count);
  std::vector<detail::RowMove> moves;
  for (const auto& [name, extended] : result.properties_) {
    const auto given = values.find(name);
    const bool is_missing = given == values.end();
    moves.push_back({extended.values.slice({size_}), is_missing ? extended.fill : given->second, is_missing});
  }
  detail::move_rows(operation, moves, positions(count));
  *this = std::move(result);
}

}  // namespace treadle::particles

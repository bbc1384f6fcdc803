#pragma once

#include <map>

#include "treadle/array/source.hpp"

namespace treadle::particles {

/// The values of the int32 property "tag", which every set has.
struct Tag {
  static constexpr int32_t real = 0, remote = 1, ghost = 2;
};

/// The form of a new property.
struct PropertyOptions {
  /// The components of each particle. By default, as many as the values have after their first axis, or else 1.
  std::optional<int64_t> stride = {};
  /// What each component of a new particle gets. By default, zero.
  std::optional<Scalar> fill_value = {};
};

/// What follows a removal.
struct RemoveOptions {
  /// Whether the real particles then go to the front, as by `align`.
  bool align = true;
};

/// What `remove` and `align` did.
struct Rearrangement {
  /// The particles that were removed; or, from `align`, those that are real.
  int64_t count;
  /// The int64 index that each particle had before.
  Array map;
};

/// Particles with named properties. Each property is a contiguous array with a row for each particle, so with a stride
/// of s, component c of particle i is element i·s + c. Constants are named arrays that belong to no particle.
///
/// Changing the number or order of particles moves all properties together into new arrays, so take them from the set
/// again afterwards. A call that fails changes nothing. Like those of an Array, copies of a set share the elements.
///
/// Indices are integers of any type along one axis, and negative ones count from the end.
class ParticleSet {
 public:
  /// Arrays by the names of properties.
  using Values = std::map<std::string, Array>;

  /// Real particles with no property but the tag.
  explicit ParticleSet(int64_t size = 0, Device device = Device::current());
  /// Copies arrays whose first axis runs over the particles. The set is on their device.
  explicit ParticleSet(const Values& properties);

  /// The number of particles, and where their arrays are.
  int64_t size() const { return size_; }
  Device device() const { return device_; }
  /// The array of a property or constant. Writes to its elements change the set.
  Array operator[](std::string_view name) const;
  /// Whether there is a property or constant of that name.
  bool contains(std::string_view name) const { return properties_.contains(name) || constants_.contains(name); }
  /// Their names, in alphabetical order.
  std::vector<std::string> properties() const;
  std::vector<std::string> constants() const;
  /// The PropertyOptions that a property has.
  int64_t stride(std::string_view name) const;
  Scalar fill_value(std::string_view name) const;
  /// A set that shares nothing with this one.
  ParticleSet copy() const;

  /// A new property that holds its fill value. Its shape is (size), or (size, stride) for a stride above 1.
  void add(const std::string& name, DType dtype, const PropertyOptions& options = {});
  /// A new property that holds a copy of the values, which have a row for each particle or are flat.
  void add(const std::string& name, const Array& values, const PropertyOptions& options = {});
  /// A new constant that holds a copy of the values.
  void add_constant(const std::string& name, const Array& values);
  /// Takes a property or constant out of the set.
  void drop(std::string_view name);

  /// Cuts particles off the end, or adds some that hold the fill values.
  void resize(int64_t size);
  /// Adds particles at the end. The values have a row for each, or are flat. Other properties get their fill values.
  void append(const Values& values);
  /// The same with the properties of another set.
  void append(const ParticleSet& other);
  /// A new set of these particles, which may repeat, with copies of the constants.
  [[nodiscard]] ParticleSet extract(const Source& indices) const;
  /// Puts particle `order[j]` at j. Each particle must be named once.
  void permute(const Source& order);

  // The particles that stay keep their order, apart from the alignment.

  /// Removes those at the indices, which may repeat.
  Rearrangement remove(const Source& indices, const RemoveOptions& options = {});
  /// Removes those for which the mask is not zero.
  Rearrangement remove_if(const Source& mask, const RemoveOptions& options = {});
  /// Removes those with this Tag.
  Rearrangement remove_tagged(int32_t tag, const RemoveOptions& options = {});
  /// Moves the real particles in front of the others. Both groups keep their order.
  Rearrangement align();
  /// Aligns, and orders both groups along a Morton curve, so that particles which are close in space tend to be so in
  /// memory. `position` names a property of 2 or 3 reals. Returns the int64 index that each particle had before.
  Array sort_in_space(std::string_view position = "position");

 private:
  friend class Ghosts;

  struct Property {
    Array values;
    Scalar fill_value;
    /// One particle's worth of fill values.
    Array fill;
  };

  const Property& property(std::string_view operation, std::string_view name) const;
  void require_new(std::string_view operation, const std::string& name) const;
  Property new_property(const std::string& name, DType dtype, int64_t stride, const PropertyOptions& options) const;
  /// A set of `size` particles that starts with those at `rows`. The rest are uninitialised.
  ParticleSet gathered(std::string_view operation, const Source& rows, int64_t size) const;
  void extend(std::string_view operation, int64_t count, const Values& values);
  Rearrangement remove_where(std::string_view operation, const Source& mask, const RemoveOptions& options);
  /// Follows a map that rises up to `leading`, and again from there on. It moves nothing if nothing would change.
  void rearrange(std::string_view operation, const Array& map, int64_t leading);

  int64_t size_;
  Device device_;
  std::map<std::string, Property, std::less<>> properties_;
  std::map<std::string, Array, std::less<>> constants_;
};

}  // namespace treadle::particles

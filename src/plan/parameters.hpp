#pragma once

#include "array/recording.hpp"
#include "treadle/array/source.hpp"

namespace treadle::detail {

/// The parameters of a plan: what stands for them while it is recorded, and what a replay asks of its arguments.
class PlanParameters {
 public:
  /// Array parameters whose examples overlap, and which therefore share a region of the script.
  struct Group {
    int region;
    std::vector<int> members;
    bool is_written = false;
  };

  /// `arrays` has the stored form of each example that is an array.
  PlanParameters(std::span<const Argument> examples, std::span<const StoredPointer> arrays,
                 std::vector<std::string> names, Recording& recording);

  /// Learns what the finished recording does with them.
  void settle(const Script& script);

  struct Checked {
    /// For each parameter; null for scalars.
    SmallVector<StoredPointer, 8> arrays;
    SmallVector<Scalar, 4> scalars;
  };
  /// Throws unless a replay that also uses the captured arrays is right for these arguments.
  Checked check(std::span<const Argument> arguments, std::span<const ArrayRecording::Captured> captured) const;

  /// Where byte 0 of a group's region lies in the memory of these arguments.
  int64_t origin_of(const Group& group, const Checked& arguments) const;
  const Stored& array_at(int position) const { return static_cast<const Stored&>(*stand_ins[position].code); }

  std::vector<Argument> stand_ins;
  std::vector<Group> groups;

 private:
  std::string name_of(size_t position) const;
  StoredPointer checked_array(int position, const Argument& argument) const;
  Scalar checked_scalar(int position, const Argument& argument) const;
  void require_same_sharing(const Group& group, const Checked& arguments) const;
  void require_apart(const Group& first, const Group& second, const Checked& arguments) const;

  std::vector<std::string> names_;
};

/// Throws TypeError unless the argument is an array or a scalar; null for a scalar.
StoredPointer stored_example(const Argument& example);

}  // namespace treadle::detail

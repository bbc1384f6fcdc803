#pragma once

#include "treadle/array/source.hpp"

// Selections take their Source in row-major order, and keep that order. Counts are int64 arrays of no axes.
//
// A Sink gets each chosen value with its position among those chosen. The size of an array is its capacity: values that
// do not fit are dropped, though still counted, and elements past the count are left alone. The Source sees the
// elements as they were before the Sink ran.
namespace treadle {

/// A test of a value `a`; or, for unique_consecutive, of the earlier `a` and the later `b`. It must be pure.
class Predicate {
 public:
  /// Holds where the mask, which broadcasts to the values' shape, is not zero.
  Predicate(Source mask) : code_(mask.code()) {}
  Predicate(Array mask) : code_(std::move(mask).code()) {}
  /// `lambda(a)` or `lambda(a, b)`.
  template <detail::Traceable Lambda>
  requires(!std::is_base_of_v<Array, Lambda>) Predicate(Lambda lambda, Location where = Location())
      : Predicate(detail::Callable(std::move(lambda), where)) {}
  explicit Predicate(detail::Callable lambda);
  /// A snippet with a value, which sees `i`, `n`, `a` and `b`.
  Predicate(const Snippet& snippet, std::vector<Argument> arguments);

  /// `a == b`, in every part of a vector, tuple or struct.
  static Predicate equal();

  detail::CodePointer code() && { return std::move(code_); }

 private:
  detail::CodePointer code_;
};

/// The first `count` of `values` were chosen. The rest is unspecified.
struct Selection {
  /// Waits for the count, and gives a view of the chosen values.
  Array trimmed() const;

  /// Of one axis, and as long as the input.
  Array values;
  Array count;
};

/// The values for which a predicate holds, and the others.
struct Partition {
  Selection selected, rejected;
};

// The forms with Sinks return the count. None of these four waits for the device.

/// Chooses the values for which the predicate holds.
Selection copy_if(Source values, Predicate keep);
Array copy_if(Source values, Predicate keep, const Sink& output);

/// Chooses those for which it does not.
Selection remove_if(Source values, Predicate drop);
Array remove_if(Source values, Predicate drop, const Sink& output);

/// Does both in one pass. The count is that of the values for which the predicate holds.
Partition partition_if(Source values, Predicate select);
Array partition_if(Source values, Predicate select, const Sink& selected, const Sink& rejected);

/// Drops each value that equals the one before it in the input.
Selection unique_consecutive(Source values, Predicate equal = Predicate::equal());
Array unique_consecutive(Source values, Predicate equal, const Sink& output);

// These are NumPy's. Their arrays have the exact size, so they wait for the device.

/// `values[condition]`, for Sources of the same shape.
Array extract(Source condition, Source values);
/// The int64 flat indices of the values that are not zero.
Array flatnonzero(Source values);
/// Their indices along each axis.
std::vector<Array> nonzero(Source values);
/// The distinct values, which must be sortable, in ascending order. All NaNs count as one.
Array unique(Source values);

/// What to find besides the distinct values, and whether all NaNs count as one.
struct UniqueOptions {
  bool return_index = false, return_inverse = false, return_counts = false;
  bool equal_nan = true;
};

/// The distinct values, and those of the other arrays that were asked for.
struct Distinct {
  Array values;
  /// The flat index at which each of them first occurs.
  std::optional<Array> indices;
  /// Which of them each element of the input is, in the input's shape.
  std::optional<Array> inverse_indices;
  /// How often each occurs.
  std::optional<Array> counts;
};

/// The same, with the int64 arrays that the options ask for.
Distinct unique(Source values, const UniqueOptions& options);

/// Gives the flat indices to a Sink and returns their count, without waiting.
Array flatnonzero(Source values, const Sink& indices);

}  // namespace treadle

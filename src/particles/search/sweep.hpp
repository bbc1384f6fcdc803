#pragma once

#include "particles/search/state.hpp"

// A sweep finds the pairs of all queries. Counts, lists and visits differ only in what they do with them.
namespace treadle::detail::search {

/// A pair in traced code. The indices are the user's, as int64, and so is the shift.
struct Pair {
  Value i, j, distance2;
  Components separation, shift;
};

/// What is done with the pairs of one query, in their order.
struct Fold {
  /// The name of the kernel, which must tell this fold from all others.
  const char* name;
  DType state;
  std::function<Value(const Value& i)> start;
  /// If there is none, each pair adds 1 to the state.
  std::function<Value(const Value& state, const Pair& pair)> add;
  std::function<void(const Value& i, const Value& state)> finish;
  /// If given, whether a query should be finished without any pairs.
  std::function<Value()> is_given_up;
  /// If given, asks a CPU for the memory of one query's pairs, and for that of a later one's `start`.
  std::function<void(const Value& i, const Value& later)> prefetch;
  /// Whether the state is a position, at which `add` writes before it adds 1. Any work-item may then do that.
  bool writes_rows = false;
  /// Whether `add` looks at more than the indices.
  bool uses_geometry = true;
};

/// Which pairs a sweep finds.
struct Selection {
  bool include_self;
  particles::RadiusRule rule;
  bool half = false;
};

/// Decides which pairs are neighbours. All its choices are run-time arguments, so that they share their kernels.
class Judge {
 public:
  Judge(Call& call, const Lattice& lattice, const Points& sources, const Points& queries, bool are_own,
        const Selection& selection);

  /// The indices that a query may not pair with at some shift: `count` of them, from `first` on.
  struct Excluded {
    Value first, count;
  };
  Excluded excluded(const Point& query, const Components& shift) const;

  /// The source needs no more than its coordinates, index and radius, and the systems are not compared.
  Value accepts(const Point& query, const Point& source, const Components& translation, const Excluded& excluded) const;
  /// `shift` is that between the wrapped points.
  static Pair pair(const Point& query, const Point& source, const Components& shift, const Components& translation);
  RadiusWeights weights() const { return {query_weight_(), source_weight_()}; }

  const BoundPoints sources, queries;
  const BoundLattice cells;

 private:
  Call::ScalarArgument skips_self_, is_half_, query_weight_, source_weight_;
};

/// It is made first in a call whose index space is the queries, and then the call's other code is bound.
struct Sweep : Judge {
  /// A sweep that counts fills the `masks`, and a later one for the same pairs reads them. They must outlive the call.
  Sweep(Call& call, const SearchState& search, const SearchState::Arranged& queries, const Selection& selection,
        const Array* masks = nullptr);

  void run(const Fold& fold) const;

  Call& call;
  const Lattice& lattice;
  const std::unique_ptr<const Walker> walker;

  /// Word `k · queries + slot` has a bit for each hit among the k-th 32 candidates of a query.
  struct Masks {
    Call::ArrayArgument words;
    Call::ScalarArgument size, queries;
  };
  std::optional<Masks> masks;
};

/// Room for the masks that a device's sweeps keep. On a CPU that is none.
Array room_for_masks(Device device, int64_t queries);

void sweep_tiled(const Sweep& sweep, const Fold& fold);
void sweep_chunked(const Sweep& sweep, const Fold& fold);

/// Whether a point was placed without a fault.
inline Value is_sound(const Point& point) { return !isnan(point.x[0]); }

}  // namespace treadle::detail::search

// The ways to remove and reorder the particles of a set. Each makes a map from new to old indices, and follows it.

#include "particles/sets/choosing.hpp"

#include "algorithms/faults.hpp"
#include "algorithms/indexing/positions.hpp"
#include "array/each.hpp"
#include "array/passing.hpp"
#include "core/fail.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/algorithms/select.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/runtime/queue.hpp"

namespace treadle {
namespace detail {
namespace {

/// Indices as int64s that count from the front, and for each of `size` particles whether it is among them.
struct Chosen {
  Array rows, mask;
};

/// Waits, so that an index out of range is raised before anything moves.
Chosen choose(std::string_view operation, const Source& indices, int64_t size, Device device, bool wants_mask) {
  if (!indices.dtype().is_integer()) {
    fail<TypeError>("{}: the indices are of {}, but must be integers; {}", operation, indices.dtype(),
                    indices.dtype() == bool_ ? "flatnonzero gives those of a mask" : "convert them with astype");
  }
  if (indices.shape().size() != 1) {
    fail<ValueError>("{}: the indices have the shape {}, but must have one axis", operation, indices.shape());
  }
  Chosen chosen{empty(indices.size(), int64, device), zeros(wants_mask ? size : 0, bool_, device)};
  Call call(operation, indices.shape());
  const auto rows = pass_array(call, chosen.rows, "rows"), mask = pass_array(call, chosen.mask, "mask");
  const Port given = call.source(*indices.code());
  const Faults faults(call);
  const auto extent = call.integer(size);
  launch_each(call, "choose", [&](const Value& k) {
    const Faults::Position row = faults.locate(given.at(k), extent());
    rows()[k] = row.at;
    if_(row.is_valid & (row.at < mask().size()), [&] { mask()[row.at] = true; });
  });
  Queue::current(device).synchronize();
  return chosen;
}

}  // namespace

int64_t find_equal(const Array& values, int32_t value, bool is_equal, const Array& indices) {
  if (values.size() == 0 || indices.size() == 0) return 0;
  return flatnonzero((values == value) == is_equal, indices).item<int64_t>();
}

void require_points(std::string_view operation, std::string_view what, const Array& points, int ndim) {
  if (points.dtype().kind() != Kind::real) {
    fail<TypeError>("{}: {} must be of float32 or float64, not {}", operation, what, points.dtype());
  }
  const int64_t given = points.ndim() == 2 ? points.shape(1) : 0;
  if (ndim == 0 ? given == 2 || given == 3 : given == ndim) return;
  fail<ValueError>("{}: {} must have the shape {}, not {}", operation, what,
                   ndim == 0 ? "(n, 2) or (n, 3)" : fmt::format("(n, {0}) in a {0}-D cell", ndim), points.shape());
}

}  // namespace detail

namespace particles {

ParticleSet ParticleSet::extract(const Source& indices) const {
  const Array rows = detail::choose("extract", indices, size_, device_, false).rows;
  ParticleSet result = gathered("extract", rows, rows.size());
  for (auto& [name, values] : result.constants_) values = values.copy();
  return result;
}

void ParticleSet::permute(const Source& order) {
  if (order.size() != size_) {
    detail::fail<ValueError>("permute: the order has {} indices, but needs one for each of the {} particles",
                             order.size(), size_);
  }
  const detail::Chosen chosen = detail::choose("permute", order, size_, device_, true);
  if (!all(chosen.mask).item<bool>()) {
    detail::fail<ValueError>("permute: the order repeats an index and leaves out {}; extract allows that",
                             argmin(chosen.mask).item<int64_t>());
  }
  *this = gathered("permute", chosen.rows, size_);
}

Rearrangement ParticleSet::remove(const Source& indices, const RemoveOptions& options) {
  return remove_where("remove", detail::choose("remove", indices, size_, device_, true).mask, options);
}

Rearrangement ParticleSet::remove_if(const Source& mask, const RemoveOptions& options) {
  if (!mask.dtype().is_number()) {
    detail::fail<TypeError>("remove_if: the mask is of {}, but must be of booleans or numbers", mask.dtype());
  }
  if (mask.shape() != Shape{size_}) {
    detail::fail<ValueError>("remove_if: the mask has the shape {}, but needs one value for each of the {} particles",
                             mask.shape(), size_);
  }
  return remove_where("remove_if", mask, options);
}

Rearrangement ParticleSet::remove_tagged(int32_t tag, const RemoveOptions& options) {
  return remove_where("remove_tagged", (*this)["tag"] == tag, options);
}

Rearrangement ParticleSet::align() {
  const Array tags = (*this)["tag"], map = empty(size_, int64, device_);
  const int64_t real = detail::find_equal(tags, Tag::real, true, map);
  detail::find_equal(tags, Tag::real, false, map.slice({real}));
  rearrange("align", map, real);
  return {real, map};
}

Rearrangement ParticleSet::remove_where(std::string_view operation, const Source& mask, const RemoveOptions& options) {
  enum Fate : int32_t { leads, trails, leaves };
  const Array tags = (*this)["tag"], fates = empty(size_, int32, device_), room = empty(size_, int64, device_);
  detail::Call call(operation, size_);
  const detail::Port tag = call.source(*tags.code()), is_removed = call.source(*mask.code());
  const auto fate = detail::pass_array(call, fates, "fates");
  const auto fate_of_others = call.integer(options.align ? trails : leads, int32);
  detail::launch_each(call, "decide_fates", [&](const Value& i) {
    fate()[i] = where(is_removed.at(i) != 0, int{leaves}, where(tag.at(i) == Tag::real, int{leads}, fate_of_others()));
  });

  const int64_t leading = detail::find_equal(fates, leads, true, room);
  const int64_t trailing = options.align ? detail::find_equal(fates, trails, true, room.slice({leading})) : 0;
  Rearrangement result{size_ - leading - trailing, room.slice({0, leading + trailing})};
  rearrange(operation, result.map, leading);
  return result;
}

void ParticleSet::rearrange(std::string_view operation, const Array& map, int64_t leading) {
  if (map.size() == size_ && (leading == size_ || map.select(leading).item<int64_t>() == leading)) return;
  *this = gathered(operation, map, map.size());
}

}  // namespace particles
}  // namespace treadle

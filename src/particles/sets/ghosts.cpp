#include "treadle/particles/ghosts.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "particles/sets/choosing.hpp"
#include "particles/sets/images.hpp"
#include "particles/sets/rows.hpp"
#include "treadle/algorithms/lists.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/array/manipulation.hpp"
#include "treadle/lang.hpp"

namespace treadle::particles {
namespace {

using detail::fail;
using Names = std::vector<std::string>;
using Sets = std::vector<std::reference_wrapper<ParticleSet>>;

constexpr std::string_view update_label = "update_ghosts";

bool is_among(const std::string& name, const Names& names) { return std::ranges::find(names, name) != names.end(); }

bool has_mirror(const Cell& cell) {
  for (int axis = 0; axis < cell.ndim(); ++axis) {
    if (cell.boundary(axis) == Boundary::mirror) return true;
  }
  return false;
}

/// A name that no set has is a slip, unless it is the default.
void require_known(std::string_view option, const Names& names, const Sets& sets) {
  for (const std::string& name : names) {
    const auto has_it = [&](const ParticleSet& set) { return is_among(name, set.properties()); };
    if (std::ranges::any_of(sets, has_it)) continue;
    fail<ValueError>("{}: {} names \"{}\", which is no property of {}", update_label, option, name,
                     sets.size() == 1 ? "the set" : "any set");
  }
}

void require_vector(std::string_view operation, const std::string& name, const Array& values, int ndim) {
  // A flow in a plane may have a third component, which no mirror changes.
  const bool has_third = values.ndim() == 2 && values.shape(1) == 3;
  detail::require_points(operation, fmt::format("the vector \"{}\"", name), values, has_third ? 3 : ndim);
}

double smoothing_width(const Sets& sets, const GhostOptions& options) {
  const std::string& name = options.smoothing_length;
  if (std::ranges::none_of(sets, [&](const ParticleSet& set) { return set.contains(name); })) {
    fail<ValueError>("{}: there is no smoothing length \"{}\" to take the width from; give a width", update_label,
                     name);
  }
  if (!std::isfinite(options.radius_scale) || options.radius_scale <= 0) {
    fail<ValueError>("{}: radius_scale is {}, but must be positive and finite", update_label, options.radius_scale);
  }
  double largest = 0;
  for (const ParticleSet& set : sets) {
    if (!set.contains(name) || set.size() == 0) continue;
    const Array lengths = set[name];
    if (lengths.dtype().kind() != Kind::real || (lengths.size() != 1 && lengths.shape() != Shape{set.size()})) {
      fail<TypeError>("{}: the smoothing length \"{}\" is {} of shape {}, but must be one real for each particle",
                      update_label, name, lengths.dtype(), lengths.shape());
    }
    const double infinity = std::numeric_limits<double>::infinity();
    const auto length = max(where(set["tag"] == Tag::ghost, -infinity, lengths)).item<double>();
    if (length != -infinity && (!std::isfinite(length) || length < 0)) {
      fail<ValueError>("{}: the largest smoothing length \"{}\" is {}, but must be finite and not negative",
                       update_label, name, length);
    }
    largest = std::max(largest, length);
  }
  return 2 * options.radius_scale * largest;
}

void require_width(double width, const Cell& cell) {
  if (!std::isfinite(width) || width < 0) {
    fail<ValueError>("{}: the width is {}, but must be finite and not negative", update_label, width);
  }
  for (int axis = 0; axis < cell.ndim(); ++axis) {
    if (cell.boundary(axis) == Boundary::open || width <= cell.height(axis)) continue;
    fail<ValueError>("{}: the width {} exceeds the cell's height of {} on axis {}; a periodic search needs no ghosts",
                     update_label, width, cell.height(axis), axis);
  }
}

/// For the particles at `rows`, their positions among those and the masks of their images.
Lists list_images(const Array& images, const Array& rows) {
  return build_lists(rows.size(), {{"parents", int64}, {"masks", uint8, "parents"}},
                     [&](const Value& i, const Appender& append) {
                       Var rest = images[rows[i]];
                       while_([&] { return rest != 0; },
                              [&] {
                                const Value others = rest & (rest - 1);
                                append("parents", i);
                                append("masks", cast(31 - clz(rest ^ others), uint8));
                                rest = others;
                              });
                     });
}

Array read_only(const Array& array) { return broadcast_to(array, array.shape()); }

}  // namespace

Array wrap(const Array& points, const Cell& cell) {
  detail::require_points("wrap", "the points", points, cell.ndim());
  return detail::find_images("wrap", points, {}, cell, 0).points;
}

Ghosts update_ghosts(ParticleSet& set, const Cell& cell, const GhostOptions& options) {
  return std::move(update_ghosts(Sets{set}, cell, options)[0]);
}

std::vector<Ghosts> update_ghosts(const Sets& sets, const Cell& cell, const GhostOptions& options) {
  if (sets.empty()) return {};
  require_known("properties", options.properties, sets);
  if (options.vectors != GhostOptions().vectors) require_known("vectors", options.vectors, sets);
  const double width = options.width ? *options.width : smoothing_width(sets, options);
  require_width(width, cell);

  std::vector<ParticleSet> updated(sets.begin(), sets.end());
  std::vector<Ghosts> ghosts;
  ghosts.reserve(sets.size());
  for (ParticleSet& set : updated) ghosts.push_back(Ghosts(set, cell, width, options));
  for (size_t k = 0; k < sets.size(); ++k) sets[k].get() = std::move(updated[k]);
  return ghosts;
}

Ghosts::Ghosts(ParticleSet& set, const Cell& cell, double width, GhostOptions options)
    : cell_(cell), width_(width), options_(std::move(options)) {
  const std::string& position = options_.position;
  const Array points = set.property(update_label, position).values, tags = set["tag"];
  detail::require_points(update_label, fmt::format("\"{}\"", position), points, cell.ndim());
  const detail::Imaged found = detail::find_images(update_label, points, tags, cell, width);
  const Array room = empty(set.size(), int64, set.device());
  const Array kept = room.slice({0, detail::find_equal(tags, Tag::ghost, false, room)});
  if (const auto stray = found.stray.item<int64_t>(); stray >= 0) {
    fail<ValueError>("{}: the \"{}\" of particle {} is not finite; mend or remove it", update_label, position, stray);
  }
  const Lists lists = list_images(found.images, kept);
  parents_ = read_only(lists.at("parents").lists);
  masks_ = read_only(lists.at("masks").lists);

  if (!options_.properties.empty()) options_.properties.push_back(position);
  set.properties_.at(position).values = found.points;
  set = set.gathered(update_label, kept, kept.size() + size());
  tags_ = set["tag"];
  fill(update_label, set, options_.properties, true);
}

void Ghosts::refresh(const ParticleSet& set, const Names& properties) const {
  if (set["tag"].code() != tags_.code()) {
    fail<ValueError>("refresh: these ghosts are of another set, or its particles have moved; call update_ghosts");
  }
  for (const std::string& name : properties) set.property("refresh", name);
  fill("refresh", set, properties.empty() ? options_.properties : properties, false);
}

void Ghosts::fill(std::string_view operation, const ParticleSet& set, const Names& copied, bool are_new) const {
  std::vector<detail::RowMove> moves;
  std::vector<std::pair<Array, detail::Quantity>> transformed;
  for (const auto& [name, property] : set.properties_) {
    const Array ghosts = property.values.slice({start()});
    if (name == "tag" || (!copied.empty() && !is_among(name, copied))) {
      if (are_new) moves.push_back({ghosts, name == "tag" ? asarray({Tag::ghost}, set.device()) : property.fill, true});
      continue;
    }
    moves.push_back({ghosts, property.values.slice({0, start()})});
    if (name == options_.position) {
      detail::require_points(operation, fmt::format("\"{}\"", name), property.values, cell_.ndim());
      transformed.emplace_back(ghosts, detail::Quantity::point);
    } else if (has_mirror(cell_) && is_among(name, options_.vectors)) {
      require_vector(operation, name, property.values, cell_.ndim());
      transformed.emplace_back(ghosts, detail::Quantity::vector);
    }
  }
  detail::move_rows(operation, moves, parents_);
  for (const auto& [ghosts, quantity] : transformed) detail::take_images(operation, ghosts, quantity, masks_, cell_);
}

}  // namespace treadle::particles

#include <fmt/format.h>

#include <cmath>

#include "distributed/grouping.hpp"
#include "distributed/sorting.hpp"
#include "distributed/territories.hpp"
#include "particles/search/state.hpp"
#include "particles/sets/choosing.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/array/creation.hpp"
#include "treadle/distributed/particles.hpp"

namespace treadle {

using detail::Collective;
using particles::ParticleSet;

namespace detail {

struct HaloState {
  /// Fills the end of an array, which has a row for each particle of the set.
  void fill(Collective& call, const Array& values) const {
    route.deliver(call, rows_at(call.label, values, rows), values.slice({start}));
  }

  distributed::Communicator ranks;
  /// The own particles that other ranks have copies of, grouped by rank.
  Array rows;
  Routing route;
  int64_t start;
  /// Tells it from other halos, in the same way on all ranks.
  int64_t serial;
  Array global_indices;
  /// The set has another array as soon as its particles move.
  Array tags;
};

namespace {

/// The properties that travel. The tags are known.
std::vector<std::string> travelling(const ParticleSet& set) {
  std::vector<std::string> names = set.properties();
  std::erase(names, "tag");
  return names;
}

std::string describe_properties(std::string_view label, const ParticleSet& set, const std::vector<std::string>& names) {
  std::string text = "the properties";
  for (const std::string& name : names) {
    set.stride(name);  // This refuses a constant.
    text += fmt::format(" {}:{}", name, describe_rows(label, set[name]));
  }
  return text;
}

std::string describe_cell(const std::optional<particles::Cell>& cell) {
  if (!cell) return "no cell";
  std::string text = fmt::format("a cell at ({})", fmt::join(cell->origin(), ", "));
  for (int axis = 0; axis < cell->ndim(); ++axis) {
    const bool is_periodic = cell->boundary(axis) == particles::Boundary::periodic;
    text += fmt::format(" {}({})", is_periodic ? "periodic" : "open", fmt::join(cell->vector(axis), ", "));
  }
  return text;
}

/// A set like another, of so many real particles, whose values are yet to be written.
ParticleSet blank_like(ParticleSet set, int64_t size) {
  set.resize(0);
  set.resize(size);
  return set;
}

/// One call's work on a copy of a set, which the caller keeps only if all ranks succeed.
class Regrouping {
 public:
  Regrouping(Collective& call, const ParticleSet& given, const distributed::DecompositionOptions& options,
             std::shared_ptr<const Territories> territories)
      : set(real_part(call, given, options)),
        territories(std::move(territories)),
        call_(call),
        options_(options),
        bounds_(call, options.position, points(),
                fmt::format("{}, {} as the position, and {}", describe_properties(call.label, set, travelling(set)),
                            options.position, describe_cell(options.cell))) {}

  void balance() {
    const Curve curve(options_.cell, bounds_, static_cast<int>(points().shape(1)));
    const std::vector<std::string> names = travelling(set);
    std::vector<Source> columns = {curve.keys(call_.label, points())};
    for (const std::string& name : names) columns.emplace_back(set[name]);
    std::vector<Array> sorted = sort_blocks(call_, columns[0], columns, {});

    // Ranks without particles come last, and get no territory.
    const Array keys = sorted[0];
    std::vector<uint64_t> starts = call_.gather(keys.slice({0, 1}).to_vector<uint64_t>()).items;
    starts.resize(call_.size + 1, UINT64_MAX);
    starts[0] = 0;
    territories = std::make_shared<const Territories>(Territories{curve, std::move(starts)});
    set = blank_like(set, keys.size());
    for (size_t k = 0; k < names.size(); ++k) set[names[k]].assign(std::move(sorted[k + 1]));
  }

  void migrate() {
    if (territories->curve.axes.size() != points().shape(1)) {
      fail<ValueError>("{}: the points have the shape {}, but those that were balanced had {} coordinates", call_.label,
                       points().shape(), territories->curve.axes.size());
    }
    const Grouping grouping(call_.label, territories->owners(call_, points()), call_.size);
    const Routing route = Routing::of_counts(call_, grouping.counts());
    if (is_lopsided(call_.numbers(route.arrivals()))) return balance();
    if (std::ranges::max(call_.numbers(set.size() - grouping.counts()[call_.rank])) == 0) return;

    const Array order = grouping({arange(set.size(), int64, set.device())})[0];
    const ParticleSet moved = blank_like(set, route.arrivals());
    for (const std::string& name : travelling(set))
      route.deliver(call_, rows_at(call_.label, set[name], order), moved[name]);
    set = moved;
  }

  distributed::Halo add_halo(const distributed::Communicator& ranks, double width) {
    if (!(width >= 0) || std::isinf(width))
      fail<ValueError>("{}: the width is {}, but must be finite and not negative", call_.label, width);
    migrate();
    const Stretch own = end_to_end(call_.numbers(set.size(), fmt::format("a width of {}", width)))[call_.rank];
    const double reach = width * (1 + 1e-6) + territories->curve.slack(bounds_, points().dtype());
    const Territories::Borders borders = territories->borders(call_, points(), reach);
    HaloState halo{ranks, borders.rows, Routing::of_counts(call_, borders.counts), own.count, call_.link.meetings};

    set.resize(own.count + halo.route.arrivals());
    for (const std::string& name : travelling(set)) halo.fill(call_, set[name]);
    halo.tags = set["tag"];
    halo.tags.slice({own.count}).assign(particles::Tag::remote);
    halo.global_indices = dense(arange(Range(own.first, own.first + set.size()), int64, set.device()));
    halo.fill(call_, halo.global_indices);
    return distributed::Halo(std::make_shared<const HaloState>(std::move(halo)));
  }

  Array points() const { return set[options_.position]; }

  ParticleSet set;
  std::shared_ptr<const Territories> territories;

 private:
  static ParticleSet real_part(Collective& call, ParticleSet set, const distributed::DecompositionOptions& options) {
    call.works_on(set.device());
    set.stride(options.position);  // This refuses a constant.
    require_points(call.label, fmt::format("\"{}\"", options.position), set[options.position],
                   options.cell ? options.cell->ndim() : 0);
    set.remove_if(set["tag"] != particles::Tag::real, {.align = false});
    return set;
  }

  Collective& call_;
  const distributed::DecompositionOptions& options_;
  PointBounds bounds_;
};

/// Runs `work(regrouping)` on all ranks, and then lets its results replace the set and the territories.
void regroup(const distributed::Communicator& ranks, std::string_view label, ParticleSet& set,
             const distributed::DecompositionOptions& options, std::shared_ptr<const Territories>& territories,
             const std::function<void(Regrouping&)>& work) {
  std::tie(set, territories) = Collective::run(ranks, label, [&](Collective& call) {
    Regrouping regrouping(call, set, options, territories);
    work(regrouping);
    return std::pair(regrouping.set, regrouping.territories);
  });
}

}  // namespace
}  // namespace detail

namespace distributed {

using detail::Regrouping;

int64_t Halo::size() const { return state_->route.arrivals(); }
int64_t Halo::start() const { return state_->start; }
const Array& Halo::global_indices() const { return state_->global_indices; }

void Halo::refresh(const ParticleSet& set, const std::vector<std::string>& properties) const {
  Collective::perform(state_->ranks, "refresh", [&](Collective& call) {
    call.works_on(set.device());
    if (set["tag"].code() != state_->tags.code())
      detail::fail<ValueError>("refresh: the set's particles have changed since this halo was made; update it");
    std::vector<std::string> names = properties.empty() ? set.properties() : properties;
    std::erase(names, "tag");
    call.numbers(0, fmt::format("{} of halo {}", detail::describe_properties(call.label, set, names), state_->serial));
    for (const std::string& name : names) state_->fill(call, set[name]);
  });
}

Decomposition::Decomposition(ParticleSet& set, Communicator ranks, DecompositionOptions options)
    : ranks_(std::move(ranks)), options_(std::move(options)) {
  balance(set);
}

void Decomposition::balance(ParticleSet& set) {
  detail::regroup(ranks_, "balance", set, options_, territories_, [](Regrouping& work) { work.balance(); });
}

void Decomposition::migrate(ParticleSet& set) {
  detail::regroup(ranks_, "migrate", set, options_, territories_, [](Regrouping& work) { work.migrate(); });
}

Halo Decomposition::update_halo(ParticleSet& set, double width) {
  Halo halo(nullptr);
  detail::regroup(ranks_, "update_halo", set, options_, territories_,
                  [&](Regrouping& work) { halo = work.add_halo(ranks_, width); });
  return halo;
}

Neighborhood Decomposition::neighbors(ParticleSet& set, double radius, const particles::NeighborOptions& options) {
  Neighborhood near{Halo(nullptr)};
  detail::regroup(ranks_, "neighbors", set, options_, territories_, [&](Regrouping& work) {
    if (options.capacity) detail::fail<ValueError>("neighbors: a list across ranks takes no capacity; leave it out");
    near.halo = work.add_halo(ranks_, radius);
    const particles::NeighborSearch search(work.points(), radius, {.cell = options_.cell});
    near.list = detail::list_leading(*search.state(), near.halo.start(), options);
  });
  return near;
}

}  // namespace distributed
}  // namespace treadle

#include "algorithms/matrix/slabs.hpp"

#include <bit>

namespace treadle::detail::matrix {

SlabPlan::SlabPlan(Product& product, const Factor& factor, Direction side, const Tile& tile)
    : factor(factor),
      side(side),
      fastest(product.favours(factor, side, inner) ? side : inner),
      length(side == rows ? tile.rows : tile.columns),
      depth(tile.depth),
      // The padding puts the terms that a subgroup reaches at once in different banks, and keeps runs aligned.
      pitch(length + width_of(product) * (tile.uses_matrix_units ? 2 : 1)),
      items(length * depth / tile.threads()),
      run(product.addressing.find_runs(*factor.main, fastest, std::min(width_of(product) / factor.parts, items))) {
  product.call.mix(fastest);
}

Slabs::Slabs(const Product& product, const SlabPlan& plan, const Place& matrix, const Value& first)
    : product_(product),
      plan_(plan),
      plane_(plan.depth * plan.pitch),
      memory_(local_array(2 * plan.factor.parts * plane_, product.lane)),
      matrix_(matrix),
      first_(first) {
  for (int k = 0; k < plan.items * plan.factor.parts; ++k) held_.push_back(Var::uninitialized(product.lane));
}

/// Where in a slab this work-item's run starts: along the side, and along the inner direction.
std::pair<Value, Value> Slabs::position_of(int item) const {
  const int line = plan_.fastest == inner ? plan_.depth : plan_.length;
  const Value own = local_index() * plan_.run;
  const Value fast = (own & (line - 1)) + item * group_size() % line;
  const Value slow = (own >> std::countr_zero<unsigned>(line)) + item * group_size() / line;
  return plan_.fastest == inner ? std::pair(slow, fast) : std::pair(fast, slow);
}

void Slabs::fetch(const Value& begin, const Value& end, bool may_be_short) {
  const bool runs_inward = plan_.fastest == inner;
  auto held = held_.begin();
  for (int item = 0; item < plan_.items; item += plan_.run) {
    const auto [step, term] = position_of(item);
    const Value outer = minimum(first_ + step, product_.extent(plan_.side) - (runs_inward ? 1 : plan_.run));
    const Value k = minimum(begin + term, end - (runs_inward ? plan_.run : 1));
    const Place line = runs_inward ? matrix_.at(plan_.side, outer) : matrix_.at(inner, k);
    for (const Index& index : line.run(plan_.factor.port, plan_.fastest, runs_inward ? k : outer, plan_.run)) {
      for (const Value& part : product_.read(plan_.factor, index))
        *held++ = may_be_short ? where(begin + term < end, part, 0) : part;
    }
  }
}

void Slabs::stash(const Value& slab) const {
  auto held = held_.begin();
  for (int item = 0; item < plan_.items; item += plan_.run) {
    const auto [step, term] = position_of(item);
    const Value start = slab * (plan_.factor.parts * plane_) + term * plan_.pitch + step;
    for (int k = 0; k < plan_.run; ++k) {
      for (int part = 0; part < plan_.factor.parts; ++part)
        memory_[start + (part * plane_ + k * (plan_.fastest == inner ? plan_.pitch : 1))] = *held++;
    }
  }
}

std::vector<Parts> Slabs::load(const Value& slab, int term, const Value& own_term, const Value& worker,
                               int count) const {
  const int width = width_of(product_), parts = plan_.factor.parts;
  const View runs = memory_.reinterpret(DType::vector(product_.lane, width));
  const Value start = slab * (parts * plane_ / width) + (worker + own_term * (plan_.pitch / width));
  std::vector<Parts> elements(count);
  for (int k = 0; k < count; k += width) {
    for (int part = 0; part < parts; ++part) {
      const Value run = runs[start + (part * plane_ + term * plan_.pitch + k * plan_.length / count) / width];
      for (int lane = 0; lane < width; ++lane) elements[k + lane].push_back(run[lane]);
    }
  }
  return elements;
}

}  // namespace treadle::detail::matrix

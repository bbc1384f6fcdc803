#include "fmm/surface.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/layout.hpp"

namespace treadle::detail::multipole {
namespace {

using AxisOrder = std::array<int, 3>;

/// The identity comes first.
std::vector<AxisOrder> axis_orders(int dimensions) {
  std::vector<AxisOrder> orders = {{0, 1, 2}};
  for (AxisOrder order = orders[0]; std::next_permutation(order.begin(), order.begin() + dimensions);)
    orders.push_back(order);
  return orders;
}

int bit_of_axis(int axis, int dimensions) { return 1 << (dimensions - 1 - axis); }

Triple transformed(Triple point, int reflection, const AxisOrder& order, int dimensions) {
  for (int axis = 0; axis < dimensions; ++axis)
    point[axis] *= (reflection & bit_of_axis(axis, dimensions)) != 0 ? -1 : 1;
  return {point[order[0]], point[order[1]], point[order[2]]};
}

}  // namespace

int64_t Surface::node_count(int dimensions, int order) {
  return dimensions == 3 ? int64_t{6} * order * order : round_up(int64_t{2} * order + 1, 4);
}

/// Symmetries take nodes to nodes exactly.
Surface::Surface(int dimensions, int order, bool is_wide)
    : dimensions_(dimensions),
      outer_radius_(is_wide           ? 4
                    : dimensions == 3 ? 2.95
                                      : 2.9),
      nodes_(node_count(dimensions, order), dimensions) {
  for (int64_t k = 0; k < size(); ++k) {
    double* node = nodes_[k];
    if (dimensions == 3) {
      const int64_t face = k / order / order, normal = face / 2;
      const auto along = [&](int64_t cell) { return static_cast<double>(2 * cell + 1 - order) / order; };
      node[normal] = face % 2 == 0 ? -1 : 1;
      node[(normal + 1) % 3] = along(k / order % order);
      node[(normal + 2) % 3] = along(k % order);
    } else {
      const int64_t quarter = size() / 4, quadrant = k / quarter;
      const auto cosine = [&](int64_t step) { return std::cos(std::numbers::pi * (2 * step + 1) / size()); };
      node[0] = cosine(k % quarter) * (quadrant / 2 == 0 ? -1 : 1);
      node[1] = cosine(quarter - 1 - k % quarter) * (quadrant % 2 == 0 ? -1 : 1);
    }
  }
}

Dense Surface::placed(double radius, const Triple& centre) const {
  Dense points = nodes_;
  for (int64_t k = 0; k < size(); ++k) {
    for (int axis = 0; axis < dimensions_; ++axis) points[k][axis] = centre[axis] + radius * points[k][axis];
  }
  return points;
}

// The inner surface just encloses the box.
Dense Surface::inner(double half_width, const Triple& centre) const {
  return placed(half_width * (dimensions_ == 3 ? 1.05 : 1.45), centre);
}

Dense Surface::outer(double half_width) const { return placed(half_width * outer_radius_, {}); }

std::vector<std::vector<int32_t>> Surface::symmetries(int parts) const {
  std::vector<Triple> points(size());
  std::map<Triple, int32_t> numbers;
  for (int32_t k = 0; k < size(); ++k) {
    std::copy_n(nodes_[k], dimensions_, points[k].begin());
    numbers[points[k]] = k;
  }
  std::vector<std::vector<int32_t>> tables;
  for (const AxisOrder& order : axis_orders(dimensions_)) {
    for (int reflection = 0; reflection < 1 << dimensions_; ++reflection) {
      std::vector<int32_t>& table = tables.emplace_back();
      for (const Triple& point : points) {
        const int32_t image = numbers.at(transformed(point, reflection, order, dimensions_));
        for (int part = 0; part < parts; ++part) table.push_back(image * parts + part);
      }
    }
  }
  return tables;
}

Offsets::Offsets(int dimensions) : classes{{2, 0, 0}} {
  const std::vector<AxisOrder> orders = axis_orders(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) slot_count *= span;
  for (int slot = 0; slot < slot_count; ++slot) {
    Triple offset{};
    int negative = 0, odd = 0;
    for (int axis = dimensions - 1, digits = slot; axis >= 0; --axis, digits /= span) {
      const int step = digits % span + least;
      offset[axis] = step;
      if (step < 0) negative |= bit_of_axis(axis, dimensions);
      if (step % 2 != 0) odd |= bit_of_axis(axis, dimensions);
    }
    const auto image = [&](const AxisOrder& order) { return transformed(offset, negative, order, dimensions); };
    const auto order = std::ranges::max_element(orders, {}, image);
    if (image(*order)[0] < 2) continue;
    const int number = static_cast<int>(std::ranges::find(classes, image(*order)) - classes.begin());
    if (number == classes.size()) classes.push_back(image(*order));
    // A box at an odd offset is the upper child along that axis, so its frame is reflected there.
    const int first = static_cast<int>(order - orders.begin()) << dimensions;
    members.push_back({slot, number, first + negative, first + (negative ^ odd)});
  }
}

}  // namespace treadle::detail::multipole

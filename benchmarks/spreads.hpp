#pragma once

#include <numbers>

#include "work.hpp"

namespace bench {

enum class Spread { uniform, plummer, sphere };

/// Points in a cube, in a Plummer cluster of a hundred core radii, or on a sphere.
inline tr::Array spread_points(int64_t count, Spread spread, tr::DType dtype) {
  tr::Array uniform = random_array({count, 3}, dtype, 1);
  if (spread == Spread::uniform) return uniform;
  return tr::evaluate(tr::Source({count, 3}, [&](tr::Value i, tr::Value axis) {
    const tr::Value z = 2 * uniform(i, 0) - 1, angle = 2 * std::numbers::pi * uniform(i, 1);
    const tr::Value direction =
        tr::where(axis == 2, z, tr::sqrt(1 - z * z) * tr::cos(angle + tr::cast(axis, dtype) * (std::numbers::pi / 2)));
    if (spread == Spread::sphere) return direction;
    return direction * tr::rsqrt(tr::pow(0.99985 * uniform(i, 2), -2.0 / 3) - 1);
  }));
}

}  // namespace bench

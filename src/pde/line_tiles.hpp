#pragma once

#include "core/layout.hpp"
#include "fft/tiling.hpp"
#include "pde/terms.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail::waves {

using fourier::Comb;
using fourier::divide_by_constant;
using fourier::LinePlan;

/// How the lines along one axis fall into tiles. Strided lines share a tile only with their neighbours along the last
/// axis, so that a CPU's lanes differ in nothing else.
class LineTiles {
 public:
  LineTiles(Call& call, const Mesh& mesh, int axis, const LinePlan& plan, int64_t repeats)
      : mesh_(mesh), axis_(axis), last_(mesh.ndim() - 1), per_tile_(plan.lines) {
    const int64_t lines = mesh.trajectories * (mesh.cells / plan.length);
    const int64_t tiles = axis == last_ ? divide_up(lines, per_tile_) : lines / mesh.grid[last_] * tiles_in_row();
    lines_ = call.integer(lines);
    loop_ = {call, plan, tiles, repeats, 1};
  }

  const fourier::TileLoop& loop() const { return loop_; }

  // While tracing.
  Value present(const Value& tile) const {
    if (axis_ == last_) return cast(minimum(lines_() - tile * per_tile_, per_tile_), int32);
    if (mesh_.grid[last_] % per_tile_ == 0) return cast(per_tile_, int32);
    const Value first = divide_by_constant(tile, tiles_in_row()).second * per_tile_;
    return cast(minimum(mesh_.grid[last_] - first, per_tile_), int32);
  }

  /// The first point of a line.
  Site start(const Value& tile, const Value& line) const {
    Site site{{}, cast(0, int64), std::vector<Value>(mesh_.ndim(), 0)};
    const Strides strides = row_major_strides(mesh_.grid);
    Value rest = axis_ == last_ ? minimum(tile * per_tile_ + line, lines_() - 1) : tile;
    for (int axis = last_; axis >= 0; --axis) {
      if (axis == axis_) continue;
      const auto [quotient, digit] = divide_by_constant(rest, axis == last_ ? tiles_in_row() : mesh_.grid[axis]);
      site.indices[axis] = axis == last_ ? digit * per_tile_ + line : digit;
      site.cell = site.cell + site.indices[axis] * strides[axis], rest = quotient;
    }
    site.trajectory = rest;
    return site;
  }

  /// Point q of a comb on the line that starts here, at a constant distance from the comb's first.
  Site along(Site site, const Comb& comb, int q) const {
    const int64_t stride = row_major_strides(mesh_.grid)[axis_];
    site.cell = site.cell + cast(comb.first, int64) * stride + stride * q * comb.step;
    site.indices[axis_] = comb[q];
    return site;
  }

 private:
  int64_t tiles_in_row() const { return divide_up(mesh_.grid[last_], per_tile_); }

  const Mesh& mesh_;
  int axis_, last_, per_tile_;
  Call::ScalarArgument lines_{};
  fourier::TileLoop loop_;
};

}  // namespace treadle::detail::waves

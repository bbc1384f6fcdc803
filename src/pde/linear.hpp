#pragma once

#include "pde/model.hpp"

namespace treadle::detail::waves {

/// The operator L, and the projector.
class Linear {
 public:
  explicit Linear(const Model& model);

  /// Whether L is a sum of one term for each axis.
  bool is_separable() const { return !axis_rates_.empty(); }
  /// L for each component and mode, in the device's widest precision.
  Source rates() const;
  /// The largest |Im L| among the modes that are kept.
  double highest_frequency() const;
  /// Which modes the projector keeps, if there is one.
  const std::optional<Array>& mask() const { return mask_; }

  /// e^(L time), or e^(-i L time) in imaginary time. If L is separable, a row for each component holds the factors of
  /// one axis after another; else the shape is (components, grid). `normalises` divides each factor by its axis's
  /// extent.
  Array propagator(double time, bool normalises) const;
  /// Where the factors of an axis start in such a row; for `ndim`, the row's length.
  int64_t offset_of(int axis) const;
  /// A propagator as something that broadcasts to a state, with the projector applied.
  Array response(const Array& propagator) const;

 private:
  using Rates = std::vector<std::complex<double>>;

  int64_t row_length() const { return std::max<int64_t>(offset_of(mesh_.ndim()), 1); }
  /// A view of the part of such rows that belongs to one axis.
  Array along(int axis, const Array& rows) const;
  Source rates_at(const std::vector<Array>& k) const;
  Rates rates_along_axes() const;
  bool adds_up(const Rates& along_axes) const;

  const Model& model_;
  const Mesh& mesh_;
  /// In the layout of a propagator; empty unless L is separable.
  Rates axis_rates_;
  std::optional<Array> mask_;
};

}  // namespace treadle::detail::waves

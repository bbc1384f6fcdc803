#include "pde/linear.hpp"

#include <algorithm>
#include <span>

#include "core/promotion.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail::waves {
namespace {

/// -i k² / 2.
Value free_particle(const Value& k) {
  Value square = part_for(k, 0) * part_for(k, 0);
  for (int axis = 1; axis < part_count(k.dtype()); ++axis) square = square + part_for(k, axis) * part_for(k, axis);
  return complex(0, -0.5 * square);
}

std::vector<Array> modes_of(const Mesh& mesh) { return pde::wavenumbers(mesh.box, mesh.grid, mesh.wide, mesh.device); }

}  // namespace

Linear::Linear(const Model& model) : model_(model), mesh_(model.mesh), axis_rates_(rates_along_axes()) {
  if (model.linear.code && mesh_.ndim() > 1 && !adds_up(axis_rates_)) axis_rates_.clear();
  if (model.projector.code)
    mask_ = evaluate(map(model.equation.projector.callable({"k"}), {tuple_source(modes_of(mesh_), mesh_.wide)}));
}

int64_t Linear::offset_of(int axis) const { return axis == 0 ? 0 : offset_of(axis - 1) + mesh_.grid[axis - 1]; }

Array Linear::along(int axis, const Array& rows) const {
  Shape shape = along_axis(mesh_.grid[axis], 1 + axis, 1 + mesh_.ndim());
  shape[0] = mesh_.components;
  return rows.slice({offset_of(axis), offset_of(axis + 1)}, 1).reshape(shape);
}

Source Linear::rates_at(const std::vector<Array>& k) const {
  const Callable linear =
      model_.linear.code ? model_.equation.linear.callable({"k"}) : Callable(free_particle, Location());
  return spread_parts(map(linear, {tuple_source(k, mesh_.wide)}), mesh_.components, k.empty() ? 0 : k[0].ndim(),
                      complex_type(mesh_.wide), mesh_.device);
}

Source Linear::rates() const { return rates_at(modes_of(mesh_)); }

/// Only the first axis keeps the share of k = 0.
Linear::Rates Linear::rates_along_axes() const {
  const int64_t length = row_length();
  Rates rates(mesh_.components * length);
  std::vector<Array> lines;
  for (int axis = 0; axis < mesh_.ndim(); ++axis) {
    Rates line(length);
    for (int64_t bin = 0, at = offset_of(axis); bin < mesh_.grid[axis]; ++bin, ++at) {
      const double k = wavenumber(mesh_.box[axis], mesh_.grid[axis], bin);
      line[at] = k;
      for (int c = 0; c < mesh_.components; ++c) rates[c * length + at] = {0, -k * k / 2};
    }
    if (model_.linear.code) lines.push_back(upload(line, length, mesh_.wide, mesh_.device));
  }
  if (!model_.linear.code) return rates;

  rates = download(evaluate(rates_at(lines)));
  for (auto row = rates.begin(); row != rates.end() && mesh_.ndim() > 1; row += length)
    std::for_each(row + offset_of(1), row + length, [&](std::complex<double>& rate) { rate -= *row; });
  return rates;
}

bool Linear::adds_up(const Rates& along_axes) const {
  const Array rows = upload(along_axes, {mesh_.components, row_length()}, complex_type(mesh_.wide), mesh_.device);
  std::vector<Array> terms;
  terms.reserve(mesh_.ndim());
  for (int axis = 0; axis < mesh_.ndim(); ++axis) terms.push_back(along(axis, rows));
  const auto agrees = [](Value rate, Value parts) {
    const auto size_of = [](const Value& z) { return abs(real(z)) + abs(imag(z)); };
    Value rest = rate, size = size_of(rate);
    for (int axis = 0; axis < part_count(parts.dtype()); ++axis)
      rest = rest - part_for(parts, axis), size = size + size_of(part_for(parts, axis));
    return size_of(rest) <= size * (rate.dtype() == complex128 ? 0x1p-48 : 0x1p-20);
  };
  return all(treadle::map(agrees, {rates(), tuple_source(terms, mesh_.wide)})).item<bool>();
}

double Linear::highest_frequency() const {
  const auto frequency = [](Value rate, Value is_kept) { return where(is_kept, abs(imag(rate)), 0); };
  return max(treadle::map(frequency, {rates(), mask_ ? Source(*mask_) : Source(true)})).item<double>();
}

Array Linear::propagator(double time, bool normalises) const {
  using Complex = std::complex<double>;
  const Complex span = model_.chemical_potential ? Complex(0, -time) : Complex(time);
  if (!is_separable()) {
    const Scalar factor = Scalar(span).astype(complex_type(mesh_.wide));
    return evaluate(treadle::map([&](Value rate) { return cast(exp(rate * factor), mesh_.dtype); }, {rates()}));
  }
  Rates factors;
  for (const Complex& rate : axis_rates_) factors.push_back(rate * span);
  // The first axis takes all growth. Else the factor of one axis might overflow where that of another underflows.
  for (auto row = factors.begin(); mesh_.ndim() > 1 && row != factors.end(); row += row_length()) {
    for (int axis = 1; axis < mesh_.ndim(); ++axis) {
      const std::span line(row + offset_of(axis), mesh_.grid[axis]);
      const double growth = std::ranges::max(line, {}, [](Complex exponent) { return exponent.real(); }).real();
      for (Complex& exponent : line) exponent -= growth;
      for (Complex& exponent : std::span(row, mesh_.grid[0])) exponent += growth;
    }
  }
  for (Complex& factor : factors) factor = std::exp(factor);
  for (auto factor = factors.begin(); normalises && mesh_.ndim() > 0 && factor != factors.end();) {
    for (const int64_t extent : mesh_.grid)
      factor = std::for_each_n(factor, extent, [&](Complex& one) { one /= static_cast<double>(extent); });
  }
  return upload(factors, {mesh_.components, row_length()}, mesh_.dtype, mesh_.device);
}

Array Linear::response(const Array& propagator) const {
  Array product = is_separable() ? along(0, propagator) : propagator;
  for (int axis = 1; is_separable() && axis < mesh_.ndim(); ++axis) product = product * along(axis, propagator);
  return mask_ ? where(*mask_, product, 0) : product;
}

}  // namespace treadle::detail::waves

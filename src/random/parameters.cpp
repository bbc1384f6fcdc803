// Checks a distribution, and works out on the host all that its samples have in common.

#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "random/sampling.hpp"

namespace treadle::detail {
namespace {

__extension__ using WideInteger = __int128;

/// The reals of one type, as a distribution's checks see them.
struct Reals {
  Reals(const char* label, DType dtype) : label(label), dtype(dtype) {
    if (dtype.kind() != Kind::real) fail<TypeError>("{}: dtype must be float32 or float64, not {}", label, dtype);
  }

  double rounded(double value) const { return Scalar(value).astype(dtype).as<double>(); }
  /// The nearest real of this type that lies strictly beyond `value`, on the side of `target`.
  double beyond(double value, double target) const {
    const double near = rounded(value);
    if (target > value ? near > value : near < value) return near;
    return dtype == float32 ? std::nextafterf(static_cast<float>(near), target > value ? HUGE_VALF : -HUGE_VALF)
                            : std::nextafter(near, target);
  }
  void require_finite(const char* name, double value) const {
    if (!std::isfinite(rounded(value))) fail<ValueError>("{}: {} is {}, not a finite {}", label, name, value, dtype);
  }
  void require_size(const char* name, double value) const {
    require_finite(name, value);
    if (value < 0) fail<ValueError>("{}: {} is {}, but must not be negative", label, name, value);
  }
  std::vector<Scalar> list(std::initializer_list<double> values) const {
    std::vector<Scalar> scalars;
    for (const double value : values) scalars.push_back(Scalar(value).astype(dtype));
    return scalars;
  }

  const char* label;
  DType dtype;
};

std::vector<Scalar> parameters_for(const random::Uniform& uniform, DType dtype) {
  const auto [low, high] = uniform;
  const Reals reals("uniform", dtype);
  reals.require_finite("low", low);
  reals.require_finite("high", high);
  reals.require_finite("high - low", high - low);
  const double least = reals.beyond(low, high), greatest = reals.beyond(high, low);
  if (low >= high || least > greatest) {
    fail<ValueError>("uniform: the range from low = {} to high = {} has no {} inside it", low, high, dtype);
  }
  return reals.list({low, high - low, least, greatest});
}

WideInteger integer_bound(const char* name, const Scalar& bound) {
  if (!bound.dtype() || !bound.dtype().is_integer()) {
    fail<TypeError>("integers: {} must be an integer, not of {}", name, bound.dtype());
  }
  return bound.dtype() == uint64 ? WideInteger{bound.as<uint64_t>()} : WideInteger{bound.as<int64_t>()};
}

std::vector<Scalar> parameters_for(const random::Integers& integers, DType dtype) {
  if (!dtype.is_integer()) fail<TypeError>("integers: dtype must be a type of integer, not {}", dtype);
  const WideInteger first = integer_bound("low", integers.low);
  const WideInteger end = integer_bound("high", integers.high) + (integers.endpoint == Endpoint::included ? 1 : 0);
  const WideInteger all = WideInteger{1} << 8 * dtype.size();
  const WideInteger lowest = dtype.kind() == Kind::signed_integer ? -all / 2 : 0;
  if (first >= end || first < lowest || end > lowest + all) {
    fail<ValueError>("integers: the range from low = {} to high = {} must hold values, and only those of {}",
                     to_string(integers.low), to_string(integers.high), dtype);
  }
  const DType word = dtype.size() == 8 ? uint64 : uint32;
  const auto wrapped = [&](WideInteger value) { return Scalar(static_cast<uint64_t>(value)).astype(word); };
  return {wrapped(first), wrapped(end - first), wrapped((WideInteger{1} << 8 * word.size()) % (end - first))};
}

std::vector<Scalar> parameters_for(const random::Normal& normal, DType dtype) {
  const auto [loc, scale] = normal;
  if (!dtype.is_floating()) fail<TypeError>("normal: dtype must be real or complex, not {}", dtype);
  const Reals reals("normal", real_type(dtype));
  reals.require_finite("loc", loc.real());
  reals.require_finite("loc", loc.imag());
  reals.require_size("scale", scale);
  if (dtype.kind() == Kind::complex) return reals.list({loc.real(), loc.imag(), scale / std::numbers::sqrt2});
  if (loc.imag() != 0) fail<TypeError>("normal: loc is complex, so dtype must be too, not {}", dtype);
  return reals.list({loc.real(), loc.real(), scale});
}

std::vector<Scalar> parameters_for(const random::Gamma& gamma, DType dtype) {
  const auto [shape, scale] = gamma;
  const Reals reals("gamma", dtype);
  reals.require_size("shape", shape);
  reals.require_size("scale", scale);
  const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
  return reals.list({d, 1 / (3 * std::sqrt(d)), scale, shape < 1 ? 1 / std::abs(shape) : 0});
}

std::vector<Scalar> parameters_for(const random::VonMises& vonmises, DType dtype) {
  const auto [mu, kappa] = vonmises;
  const Reals reals("vonmises", dtype);
  reals.require_finite("mu", mu);
  reals.require_size("kappa", kappa);
  // This is kappa (r - 1) in the terms of Best and Fisher.
  const double least = 0.5 + 0.25 / (std::hypot(0.5, kappa) + kappa), sum = least / 2 + kappa;
  return reals.list(
      {std::remainder(mu, 2 * std::numbers::pi), std::sqrt(least / 2) / std::sqrt(sum), least, least * (kappa / sum)});
}

}  // namespace

std::vector<Scalar> sampling_parameters(const random::Distribution& distribution, DType dtype) {
  return std::visit([&](const auto& given) { return parameters_for(given, dtype); }, distribution);
}

}  // namespace treadle::detail

// Checks a distribution, and works out on the host all that its samples have in common.

#include "random/parameters.hpp"

#include <cmath>
#include <numbers>

#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "core/symbols.hpp"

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

std::vector<Scalar> uniform_parameters(double low, double high, DType dtype) {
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

WideInteger integer_bound(const Scalar& bound) {
  return bound.dtype() == uint64 ? WideInteger{bound.as<uint64_t>()} : WideInteger{bound.as<int64_t>()};
}

std::vector<Scalar> integer_parameters(const Scalar& low, const Scalar& high, Endpoint endpoint, DType dtype) {
  if (!dtype.is_integer() && dtype != bool_)
    fail<TypeError>("integers: dtype must be a type of integer, not {}", dtype);
  const WideInteger first = integer_bound(low), end = integer_bound(high) + (endpoint == Endpoint::included ? 1 : 0);
  const WideInteger all = dtype == bool_ ? 2 : WideInteger{1} << 8 * dtype.size();
  const WideInteger lowest = dtype.kind() == Kind::signed_integer ? -all / 2 : 0;
  if (first >= end) {
    fail<ValueError>("integers: the range from low = {} to high = {} is empty; raise high", to_string(low),
                     to_string(high));
  }
  if (first < lowest || end > lowest + all) {
    fail<ValueError>("integers: the range from low = {} to high = {} does not fit {}; narrow it, or take another dtype",
                     to_string(low), to_string(high), dtype);
  }
  const DType word = dtype.size() == 8 ? uint64 : uint32;
  const auto wrapped = [&](WideInteger value) { return Scalar(static_cast<uint64_t>(value)).astype(word); };
  return {wrapped(first), wrapped(end - first), wrapped((WideInteger{1} << 8 * word.size()) % (end - first))};
}

std::vector<Scalar> normal_parameters(std::complex<double> loc, double scale, DType dtype) {
  if (!dtype.is_floating()) fail<TypeError>("normal: dtype must be real or complex, not {}", dtype);
  const Reals reals("normal", real_type(dtype));
  reals.require_finite("loc", loc.real());
  reals.require_finite("loc", loc.imag());
  reals.require_size("scale", scale);
  if (dtype.kind() == Kind::complex) return reals.list({loc.real(), loc.imag(), scale / std::numbers::sqrt2});
  return reals.list({loc.real(), loc.real(), scale});
}

std::vector<Scalar> gamma_parameters(double shape, double scale, DType dtype) {
  const Reals reals("gamma", dtype);
  reals.require_size("shape", shape);
  reals.require_size("scale", scale);
  const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
  return reals.list({d, 1 / (3 * std::sqrt(d)), scale, shape < 1 ? 1 / std::abs(shape) : 0});
}

std::vector<Scalar> vonmises_parameters(double mu, double kappa, DType dtype) {
  const Reals reals("vonmises", dtype);
  reals.require_finite("mu", mu);
  reals.require_size("kappa", kappa);
  // This is kappa (r - 1) in the terms of Best and Fisher.
  const double least = 0.5 + 0.25 / (std::hypot(0.5, kappa) + kappa), sum = least / 2 + kappa;
  return reals.list(
      {std::remainder(mu, 2 * std::numbers::pi), std::sqrt(least / 2) / std::sqrt(sum), least, least * (kappa / sum)});
}

void require_parameter_type(const Law& law, int position, DType dtype) {
  const DType given = law.given[position]->dtype;
  const char* name = law.parameter_name(position);
  if (law.family == Family::integers) {
    if (!given.is_integer()) fail<TypeError>("integers: {} must be an integer, not of {}", name, given);
  } else if (given.kind() == Kind::complex && law.family == Family::normal && position == 0) {
    if (dtype.kind() != Kind::complex) fail<TypeError>("normal: loc is complex, so dtype must be too, not {}", dtype);
  } else if (given.kind() > Kind::real) {
    fail<TypeError>("{}: {} must be real, not of {}", law.label(), name, given);
  }
}

/// The names of each family and of its parameters.
constexpr const char* law_names[][3] = {{"uniform", "low", "high"},
                                        {"integers", "low", "high"},
                                        {"normal", "loc", "scale"},
                                        {"gamma", "shape", "scale"},
                                        {"vonmises", "mu", "kappa"}};

std::vector<Scalar> parameters_for(Family family, Endpoint endpoint, DType dtype, std::span<const Scalar> numbers) {
  const auto first = numbers[0].as<double>(), second = numbers[1].as<double>();
  switch (family) {
    case Family::uniform: return uniform_parameters(first, second, dtype);
    case Family::integers: return integer_parameters(numbers[0], numbers[1], endpoint, dtype);
    case Family::normal: return normal_parameters(numbers[0].as<std::complex<double>>(), second, dtype);
    case Family::gamma: return gamma_parameters(first, second, dtype);
    default: return vonmises_parameters(first, second, dtype);
  }
}

}  // namespace

Law::Law(const random::Distribution& distribution) : family(static_cast<Family>(distribution.index())) {
  const auto take = [&]<class Given>(const Given& parameters) {
    if constexpr (std::is_same_v<Given, random::Integers>) {
      given = {parameters.low.code(), parameters.high.code()};
      endpoint = parameters.endpoint;
    } else {
      const auto& [first, second] = parameters;
      given = {first.code(), second.code()};
    }
  };
  std::visit(take, distribution);
}

const char* Law::label() const { return law_names[static_cast<int>(family)][0]; }

const char* Law::parameter_name(int position) const { return law_names[static_cast<int>(family)][1 + position]; }

std::vector<Scalar> sampling_parameters(const Law& law, DType dtype) {
  // 0 and 1 suit every family, so they stand in for what only the device knows. Bounds are judged together.
  Scalar numbers[] = {0, 1};
  const bool lacks_bound = law.varies() && (law.family == Family::uniform || law.family == Family::integers);
  for (int k = 0; k < 2; ++k) {
    require_parameter_type(law, k, dtype);
    if (Law::is_number(*law.given[k]) && !lacks_bound) numbers[k] = static_cast<const Constant&>(*law.given[k]).value;
  }
  if (std::ranges::none_of(numbers, &Scalar::is_stand_in))
    return parameters_for(law.family, law.endpoint, dtype, numbers);
  const auto at_replay = [family = law.family, endpoint = law.endpoint, dtype](std::span<const Scalar> values) {
    return tuple_scalar(parameters_for(family, endpoint, dtype, values));
  };
  return parts_of(derive(at_replay, numbers));
}

}  // namespace treadle::detail

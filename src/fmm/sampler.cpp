#include "fmm/sampler.hpp"

#include <cmath>

#include "array/passing.hpp"
#include "core/fail.hpp"
#include "fmm/radial.hpp"

namespace treadle::detail::multipole {

Dense Sampler::operator()(const Dense& targets, const Dense& sources) const {
  const Device used = device.capabilities().has_float64 ? device : Device("cpu");
  const int parts = kernel.parts();
  Dense matrix(targets.rows * parts, sources.rows * parts);
  const Array result = empty({matrix.rows, matrix.columns}, float64, used);

  Call call(label, {});
  const auto pass_points = [&](const Dense& points, const char* name) {
    return pass_array(call, asarray(points.elements.data(), {points.rows, points.columns}, float64, used), name,
                      Pass::view);
  };
  const auto to = pass_points(targets, "targets"), from = pass_points(transposed(sources), "sources");
  const auto out = pass_array(call, result, "matrix", Pass::view);
  const Radial radial(call, kernel, dimensions, float64, 0);
  call.mix(parts);
  call.launch({"sample", targets.rows, used.capabilities().prefers_tiles ? 64 : 1}, [&] {
    const Value i = group_index();
    for_(local_index(), from().shape(1), group_size(), [&](Value j) {
      Value square = 0;
      for (int axis = 0; axis < dimensions; ++axis) square = square + abs2(to()(i, axis) - from()(axis, j));
      const Parts value = radial(square, true).of_order[0] * radial.constant();
      out()(i * parts, j * parts) = value.re;
      if (parts == 1) return;
      out()(2 * i, 2 * j + 1) = -value.im;
      out()(2 * i + 1, 2 * j) = -value.im;
      out()(2 * i + 1, 2 * j + 1) = -value.re;
    });
  });
  result.read(matrix.elements.data());

  for (int64_t k = 0; kernel.family == Family::formula && k < result.size(); ++k) {
    if (std::isfinite(matrix.elements[k])) continue;
    const double *x = targets[k / matrix.columns / parts], *y = sources[k % matrix.columns / parts];
    fail<ValueError>("{}: the kernel is {} at the distance {}; it must be finite away from 0", label,
                     matrix.elements[k], std::hypot(x[0] - y[0], x[1] - y[1], dimensions == 3 ? x[2] - y[2] : 0));
  }
  return matrix;
}

Dense Sampler::for_fit(Dense targets, Dense sources, double half_width) const {
  if (!kernel.is_logarithm(dimensions)) return (*this)(targets, sources);
  for (Dense* points : {&targets, &sources}) {
    for (double& coordinate : points->elements) coordinate /= logarithm_unit * half_width;
  }
  return (*this)(targets, sources);
}

}  // namespace treadle::detail::multipole

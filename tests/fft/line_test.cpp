#include "fft/checks.hpp"
#include "fft/tiling.hpp"

namespace treadle::test {
namespace {

using namespace detail::fourier;

/// Three transforms of two fields, in place. After the first, the second field is added to the first; after the
/// second, the first is added to the second, weighted by its position.
void transform_coupled(const Array& first, const Array& second, int axis) {
  const Shape& shape = first.shape();
  const Digits digits = {{shape[0], shape[1], shape[1]}, {shape[1], 1, 1}};
  const int64_t stride = digits[axis].stride;
  detail::Call call("coupled", shape);
  const detail::Port in[] = {call.source(*first.code()), call.source(*second.code())};
  const detail::Port out[] = {call.sink(*first.code(), {complex64}), call.sink(*second.code(), {complex64})};
  const LineTask task{shape[axis], complex64, axis == 0, axis == 0, 3, 2};
  const LinePlan plan = LinePlan::make(task, device()).value();
  const LineTransform transform(call, plan);
  const Tiling tiling(call, plan, digits, axis);

  const auto hooks_from = [&](const Value& start) {
    Hooks hooks;
    hooks.load = [&, start](const Comb& comb) {
      Points points;
      for (const detail::Port& field : in) {
        for (const Value& flat : flat_indices(start, stride, comb)) points.push_back(Point::of(field.at(flat)));
      }
      return points;
    };
    hooks.middle = [](int done, const Comb& comb, Points& points) {
      for (int q = 0; q < comb.count; ++q) {
        Point &a = points[q], &b = points[comb.count + q];
        done == 1 ? a = a + b : b = b + a.scaled(cast(comb[q], float32));
      }
    };
    hooks.store = [&, start](const Comb& comb, Points& points) {
      const std::vector<Value> flats = flat_indices(start, stride, comb);
      for (int k = 0; k < points.size(); ++k)
        out[k / comb.count].at(flats[k % comb.count], {complex(points[k].re, points[k].im)});
    };
    return hooks;
  };
  call.launch(transform.grid("coupled", tiling.loop().groups()), [&] {
    tiling.loop().for_each([&](const Value& tile, const Value&) {
      transform(tiling.present(tile), [&](const Value& line) { return hooks_from(tiling.start(tile, line)); });
    });
  });
}

void check_coupled(const Shape& shape, int axis) {
  const Array first = noise(shape), second = noise(shape, complex64, 2);
  Exact a = dft(exact(first), shape, {axis}), b = dft(exact(second), shape, {axis});
  for (size_t k = 0; k < a.size(); ++k) a[k] += b[k];
  a = dft(a, shape, {axis}), b = dft(b, shape, {axis});
  for (size_t k = 0; k < a.size(); ++k)
    b[k] += a[k] * static_cast<long double>(axis == 0 ? k / shape[1] : k % shape[1]);
  transform_coupled(first, second, axis);
  EXPECT_TRUE(is_accurate(first, dft(a, shape, {axis}), shape[axis]));
  EXPECT_TRUE(is_accurate(second, dft(b, shape, {axis}), shape[axis]));
}

TEST(FftLine, CarriesSeveralFieldsThroughSeveralTransforms) { check_coupled({3, 12}, 1); }

TEST(FftLine, DoesSoOnLongAndStridedLines) {
  REQUIRE_THOROUGH();
  check_coupled({3, 360}, 1);
  check_coupled({72, 41}, 0);
}

}  // namespace
}  // namespace treadle::test

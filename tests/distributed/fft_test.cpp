#include "distributed/settings.hpp"
#include "world.hpp"

namespace treadle::test {
namespace {

Array noise(const Shape& shape, DType dtype) {
  return asarray(random_numbers<float>(2 * element_count(shape), -1, 1).data(), shape, dtype);
}

/// Within a few roundings of values that are about `scale` in size.
void expect_close(const Array& actual, const Array& expected, double scale) {
  EXPECT_EQ(actual.shape(), expected.shape());
  EXPECT_EQ(actual.dtype(), expected.dtype());
  EXPECT_THAT(actual.view(float32).to_vector<float>(),
              testing::Pointwise(testing::FloatNear(2e-6 * scale), expected.view(float32).to_vector<float>()));
}

void check_complex(const Shape& shape, fft::Norm norm, Cut cut) {
  const Array whole = noise(shape, complex64), expected = fft::fftn(whole, {.norm = norm});
  const double root = std::sqrt(whole.size()), scale = norm == fft::Norm::backward ? root
                                                       : norm == fft::Norm::ortho  ? 1
                                                                                   : 1 / root;
  const Array slab = own_block(whole, cut), spectrum = across::fftn(slab, world(), {.norm = norm});
  expect_close(spectrum, own_block(expected, cut), scale);
  expect_close(across::ifftn(spectrum, world(), {.norm = norm}), slab, 1);

  const across::FftOptions transposed = {.norm = norm, .transposed = true};
  const int64_t before = world().bytes_sent();
  const Array columns = across::fftn(slab, world(), transposed);
  EXPECT_EQ(world().bytes_sent() - before, 8 * slab.size() / shape[1] * (shape[1] - columns.shape(1)));
  expect_close(columns, expected.slice(own_rows(shape[1]), 1).copy(), scale);
  expect_close(across::ifftn(columns, world(), transposed), own_block(whole), 1);
}

TEST(Slabs, TransformSizesThatTheRanksDoNotDivide) {
  for (const Cut cut : cuts) check_complex({5, 3}, fft::Norm::backward, cut);
  if (!is_thorough()) return;
  check_complex({7, 10, 6}, fft::Norm::ortho, Cut::ragged);
  check_complex({1, 2, 3, 4}, fft::Norm::forward, Cut::even);
}

TEST(Slabs, MoveInBatches) {
  if (device().prefers_tiles || (!is_thorough() && compiles_slowly())) GTEST_SKIP();
  detail::DistributedSettings& tuning = detail::distributed_settings();
  const Override batches(tuning.least_batches, 1), message(tuning.least_message_bytes, 1);
  for (const int64_t planes : {1, 2}) {
    const Override bytes(tuning.batch_bytes, planes * 3 * 8 / device().compute_units);
    for (const Cut cut : cuts) check_complex({5, 3}, fft::Norm::backward, cut);
  }
}

TEST(Slabs, TransformRealValues) {
  if (!is_thorough() && (is_sim() || compiles_slowly())) GTEST_SKIP();
  for (const Shape& shape : {Shape{5, 5}, Shape{3, 5, 8}}) {
    const Array whole = noise(shape, float32), slab = own_block(whole, Cut::ragged);
    const Array spectrum = across::rfftn(slab, world());
    expect_close(spectrum, own_block(fft::rfftn(whole), Cut::ragged), std::sqrt(whole.size()));
    expect_close(across::irfftn(spectrum, world(), {.n = shape.back()}), slab, 1);
    if (!is_thorough()) break;
  }
}

TEST(Slabs, TakeTwiceTheirShareOfMemory) {
  if (!is_thorough() || is_sim()) GTEST_SKIP();
  const Array slab = own_block(noise({48, 48, 64}, complex64));
  across::fftn(slab, world());
  EXPECT_LE(peak_bytes_of([&] { across::fftn(slab, world()); }), 2 * 8 * slab.size() + (16 << 10));
}

TEST(Slabs, RefuseBadInputOnOneRank) {
  const Array slab = noise({2, 3}, complex64);
  EXPECT_ERROR(ValueError, across::fftn(is_last_rank() ? slab.select(0) : slab, world()), "fftn", "(3,)",
               "two or more");
  EXPECT_ERROR(ValueError, across::fftn(slab.slice({0, 0}), world()), "(0, 3)");
  EXPECT_ERROR(ValueError, across::rfftn(slab, world(), {.n = 4}), "only irfftn");
  if (world().size() == 1) return;
  EXPECT_ERROR(ValueError, across::fftn(is_last_rank() ? slab.reshape({3, 2}) : slab, world()), "(-1, 3)", "(-1, 2)");
}

}  // namespace
}  // namespace treadle::test

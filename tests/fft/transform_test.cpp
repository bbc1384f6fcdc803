#include "fft/checks.hpp"

namespace treadle::test {
namespace {

void check_filter(const Shape& shape, const std::vector<int>& axes, const Shape& response_shape) {
  SCOPED_TRACE(to_string(shape));
  const Array x = noise(shape), response = noise(response_shape, complex64, 2);
  const Exact factors = exact(response);
  Exact spectrum = dft(exact(x), shape, axes);
  for (size_t k = 0; k < spectrum.size(); ++k) spectrum[k] *= factors[k % factors.size()];
  EXPECT_TRUE(is_accurate(fft::filter(x, response, axes), dft(spectrum, shape, axes, 1), points_of(shape, axes)));
}

TEST(Fft, TransformsSeveralAxes) { check_both_ways({3, 6, 42}, {2, 1}); }

TEST(Fft, TransformsAPrimeLengthInDoublePrecision) {
  REQUIRE_FLOAT64();
  check_both_ways({3, 37}, {1}, complex128);
}

TEST(Fft, TransformsRealsInPairs) { check_reals({3, 400}, 1); }

TEST(Fft, ScalesByEachNormAndSharesKernels) {
  const Array x = noise({3, 42});
  fft::fft(x);
  for (const auto& [norm, forward, backward] : {std::tuple(fft::Norm::ortho, 1 / std::sqrt(42.0L), std::sqrt(42.0L)),
                                                std::tuple(fft::Norm::forward, 1 / 42.0L, 42.0L)}) {
    Exact there = dft(exact(x), x.shape(), {1}), back = dft(exact(x), x.shape(), {1}, 1);
    for (size_t k = 0; k < there.size(); ++k) there[k] *= forward, back[k] *= backward;
    EXPECT_TRUE(is_accurate(fft::fft(x, {.norm = norm}), there, 42));
    EXPECT_TRUE(is_accurate(fft::ifft(x, {.norm = norm}), back, 42));
  }
  EXPECT_EQ(new_kernels_of([] { fft::ifft(noise({77, 42})); }), 0);
}

TEST(Fft, SplitsALongLineWithOneCopyAsScratch) {
  const TinyChip chip;
  check_both_ways({2, 80}, {1});
  const Array x = noise({64, 80}), result = empty_like(x);
  EXPECT_EQ(launches_of([&] { fft::fft(x, result); }), 2);
  const int64_t one_copy = peak_bytes_of([&] { empty_like(x); });
  EXPECT_LE(peak_bytes_of([&] { fft::fft(x, result); }), one_copy);
  EXPECT_LE(peak_bytes_of([&] { fft::ifft(result, result); }), one_copy);
  EXPECT_TRUE(is_accurate(result, exact(x), 80));
}

TEST(Fft, WorksInPlaceWithoutScratch) {
  const Array x = noise({3, 6, 42});
  const Exact expected = dft(exact(x), x.shape(), {1, 2});
  fft::fftn(x, {.axes = {1, 2}});
  EXPECT_EQ(peak_bytes_of([&] { fft::fftn(x, x, {.axes = {1, 2}}); }), 0);
  EXPECT_TRUE(is_accurate(x, expected, 252));
}

TEST(Fft, FusesASourceAndASink) {
  const Array x = noise({5, 4}), power = zeros({4, 5}, float32);
  const Source doubled({4, 5}, [&](Value i, Value j) { return 2 * x(j, i); });
  const auto run = [&] { fft::fft(doubled, [&](Value i, Value bin) { power[i] = abs2(bin); }); };
  run();
  EXPECT_EQ(launches_of(run), 1);
  Exact expected = dft(exact(x.transpose()), {4, 5}, {1});
  for (auto& bin : expected) bin = 4 * std::norm(bin);
  EXPECT_TRUE(is_accurate(power, expected, 5));
}

TEST(Fft, FiltersInThreePassesOverTwoAxes) {
  check_filter({3, 6, 42}, {1, 2}, {6, 42});
  const Array x = noise({3, 6, 42}), response = noise({6, 42});
  EXPECT_EQ(launches_of([&] { fft::filter(x, response, {1, 2}); }), 3);
}

TEST(Fft, InvertsARealSpectrumAndLeavesIt) {
  const std::vector<std::complex<float>> bins = {6, -2, -4, 0};
  const Array spectrum = asarray(bins).reshape({2, 2});
  EXPECT_TRUE(holds<float>(fft::irfftn(spectrum), {0, 1, 2, 3}));
  EXPECT_TRUE(holds(spectrum, bins));
}

TEST(Fft, PadsRealValuesAndKeepsHalfTheBins) {
  const Array bins = fft::rfft(asarray({1.0F, 2.0F, 3.0F}), {.n = 5});
  Exact expected = dft({1, 2, 3, 0, 0}, 5, {0});
  expected.resize(3);
  EXPECT_TRUE(is_accurate(bins, expected, 5));
}

TEST(Fft, RefusesBadArgumentsBeforeWriting) {
  const Array x = noise({4, 6});
  const Exact before = exact(x);
  EXPECT_ERROR(IndexError, fft::fft(x, {.axis = 2}), "fft", "axis");
  EXPECT_ERROR(ValueError, fft::fftn(x, {.axes = {1, -1}}), "fftn");
  EXPECT_ERROR(ValueError, fft::ifft(x, {.n = 0}), "ifft", "n is 0");
  EXPECT_ERROR(ValueError, fft::fft(empty({3, 0}, complex64)), "n is 0");
  EXPECT_ERROR(ValueError, fft::fftn(x, {.s = {4, 4, 4}}), "s has 3 lengths");
  EXPECT_ERROR(TypeError, fft::rfft(x), "rfft", "must be real");
  EXPECT_ERROR(ValueError, fft::irfftn(x, {.axes = std::vector<int>()}), "axes is empty");
  EXPECT_ERROR(TypeError, fft::fftn(x, empty({4, 6}, float32)), "float32");
  EXPECT_ERROR(ValueError, fft::fftn(x, x.transpose()), "output", "(6, 4)");
  EXPECT_ERROR(ValueError, fft::filter(x, noise(4), x), "response", "(4,)");
  EXPECT_ERROR(ValueError, fft::fftfreq(0), "n is 0");
  EXPECT_ERROR(ValueError, fft::rfftfreq(4, 0), "spacing d");
  EXPECT_EQ(exact(x), before);
  EXPECT_EQ(fft::rfft(empty({0, 6}, float32)).shape(), Shape({0, 4}));
}

TEST(Fft, ListsAndShiftsFrequencies) {
  const Array frequencies = fft::fftfreq(5, 0.2, float32), shifted = fft::fftshift(frequencies);
  EXPECT_TRUE(holds<float>(frequencies, {0, 1, 2, -2, -1}));
  EXPECT_TRUE(holds<float>(shifted, {-2, -1, 0, 1, 2}));
  EXPECT_TRUE(holds<float>(fft::ifftshift(shifted), {0, 1, 2, -2, -1}));
  EXPECT_TRUE(holds<float>(fft::rfftfreq(4, 0.25, float32), {0, 1, 2}));
}

// The chirps of 37 points have a period of 80, and so have pairs of 160 reals. These tests share their kernels.
TEST(FftSweep, SplitAxes) {
  REQUIRE_QUICK_COMPILER();
  const TinyChip chip;
  check_both_ways({37}, {0});
  check_filter({80}, {0}, {80});
  check_reals({2, 160}, 1);
}

TEST(FftSweep, LongOddRealsKeepHalfOfTheirSlowestDigit) {
  if (!is_thorough()) {
    REQUIRE_QUICK_COMPILER();
  }
  const TinyChip chip;
  check_reals({2, 81}, 1);
  const Array x = noise({50, 81}, float32), bins = fft::rfft(x);
  // Five of the nine values of a digit.
  const int64_t scratch = peak_bytes_of([] { empty({50, 45}, complex64); });
  EXPECT_LE(peak_bytes_of([&] { fft::rfft(x, bins); }), scratch);
  EXPECT_LE(peak_bytes_of([&] { fft::irfft(bins, x, {.n = 81}); }), scratch);
  if (!is_thorough()) return;
  check_reals({2, 3, 105, 3}, 2);
  check_reals({1155}, 0, precisions().back());
  const Array calls = zeros(bins.size(), int32);
  fft::rfft(x, [&](Value k, Value) { atomic_add(calls[k], 1); });
  EXPECT_TRUE(holds(calls, std::vector(bins.size(), 1)));
}

TEST(FftSweep, ChirpsThatWouldFitADenseLineNeedNoKernels) {
  REQUIRE_THOROUGH();
  const Override<int64_t> tile{fourier_settings().largest_tile_bytes, 1024};
  const Override<int64_t> chunk{fourier_settings().largest_chunk_bytes, 1024};
  const Array x = noise({29, 3});
  const auto run = [&] { fft::fft(x, {.axis = 0}); };
  const int64_t at_first = launches_of(run);
  EXPECT_GT(at_first, 1);
  EXPECT_EQ(launches_of(run), at_first);
  check_both_ways(x.shape(), {0});
}

TEST(FftSweep, FiltersAPrimeLengthWithoutScratch) {
  REQUIRE_THOROUGH();
  const Array x = noise({50, 37}), response = noise(37, complex64, 2);
  const Exact expected = exact(fft::ifft(fft::fft(x) * response));
  EXPECT_EQ(peak_bytes_of([&] { fft::filter(x, response, x, 1); }), 0);
  EXPECT_TRUE(is_accurate(x, expected, 37));
}

TEST(FftSweep, MoreSplitAxes) {
  REQUIRE_THOROUGH();
  const TinyChip chip;
  check_both_ways({1000}, {0});
  check_both_ways({80, 3, 72}, {0, 2});
  check_both_ways({2, 80, 3}, {1});
  check_both_ways({37, 4}, {0, 1});
  check_reals({2000}, 0);
  check_reals({160, 3}, 0);
  check_reals({2, 74}, 1);
  check_filter({1000}, {0}, {1000});
  check_filter({80, 72}, {0, 1}, {72});
  check_filter({4, 37}, {0, 1}, {4, 37});
}

/// There and back, into arrays that exist. A copy is of the spectrum, which has a few more bins than half the reals.
void check_scratch(const Shape& shape, const std::vector<int>& axes, DType dtype) {
  SCOPED_TRACE(to_string(shape));
  const bool is_real = dtype == float32;
  const fft::OptionsN options{.axes = axes};
  const Array x = noise(shape, dtype), again = empty_like(x);
  const Array bins = is_real ? fft::rfftn(x, options) : fft::fftn(x, options);
  const int64_t one_copy = peak_bytes_of([&] { empty_like(bins); });
  const auto there = [&] { is_real ? fft::rfftn(x, bins, options) : fft::fftn(x, bins, options); };
  const auto back = [&] { is_real ? fft::irfftn(bins, again, options) : fft::ifftn(bins, again, options); };
  back();  // The tables stay.
  EXPECT_LE(peak_bytes_of(there), one_copy);
  EXPECT_LE(peak_bytes_of(back), one_copy);
  EXPECT_TRUE(is_accurate(again, exact(x), points_of(shape, axes)));
}

TEST(FftSweep, SmoothLengthsNeedOneCopyAsScratch) {
  REQUIRE_QUICK_COMPILER();
  const TinyChip chip;
  check_scratch({63, 160}, {1}, float32);
  check_scratch({8, 80, 160}, {1, 2}, float32);
  if (!is_thorough()) return;
  check_scratch({80, 3, 72}, {0, 1, 2}, complex64);
  check_scratch({80, 6, 72}, {0, 2, 1}, float32);
}

TEST(FftSweep, LargeSmoothShapesNeedOneCopyAsScratch) {
  REQUIRE_THOROUGH();
  if (emulates_gpu()) GTEST_SKIP() << "the arrays are large";
  for (const DType dtype : {complex64, float32}) {
    check_scratch({2, 600000}, {1}, dtype);
    check_scratch({60, 70, 90}, {0, 1, 2}, dtype);
    check_scratch({50000, 24}, {0, 1}, dtype);
  }
}

TEST(FftSweep, OverlapsActAsCopies) {
  REQUIRE_QUICK_COMPILER();
  const Array x = noise({3, 6, 42}), y = noise({3, 6, 42});
  const Array earlier = x.slice({0, 2}), later = x.slice({1, 3});
  const Exact transformed = dft(exact(earlier), earlier.shape(), {1, 2});
  fft::fftn(earlier, later, {.axes = {1, 2}});
  EXPECT_TRUE(is_accurate(later, transformed, 252));
  const Exact filtered = exact(fft::filter(y, y.select(1).copy(), {1, 2}));
  fft::filter(y, y.select(1), y, {1, 2});
  EXPECT_TRUE(is_accurate(y, filtered, 252));
}

// A CPU takes short rows in tiles of up to eight, and a row's bits must not depend on its place in one.
TEST(Fft, KeepsRowsApart) {
  const Array x = noise({19, 42}), all = fft::fft(x);
  for (const int64_t count : {1, 7, 8, 9, 17}) {
    const Array rows = x.copy();
    Exact expected = exact(rows);
    std::copy_n(exact(all).begin() + 42, 42 * count, expected.begin() + 42);
    fft::fft(rows.slice({1, 1 + count}), rows.slice({1, 1 + count}));
    EXPECT_EQ(exact(rows), expected) << count << " rows";
  }
}

TEST(FftSweep, TakesAndGivesViews) {
  REQUIRE_THOROUGH();
  const Array x = noise({12, 12}), backward = flip(x);
  EXPECT_TRUE(is_accurate(fft::fftn(backward), dft(exact(backward), x.shape(), {0, 1}), 144));
  const Exact transformed = dft(exact(x), x.shape(), {0, 1});
  fft::fftn(x, x.transpose());
  EXPECT_TRUE(is_accurate(x.transpose(), transformed, 144));
}

TEST(FftSweep, RealsReachASinkThroughOneCopy) {
  REQUIRE_THOROUGH();
  const Array x = noise({8, 6, 10}, float32), bins = fft::rfftn(x), taken = zeros(bins.size(), complex64);
  const auto run = [&] { fft::rfftn(x, [&](Value k, Value bin) { taken[k] = bin; }); };
  run();
  EXPECT_LE(peak_bytes_of(run), peak_bytes_of([&] { empty_like(bins); }));
  EXPECT_TRUE(is_accurate(taken, exact(bins), x.size()));
}

TEST(FftSweep, AnImpulseResponseRolls) {
  REQUIRE_THOROUGH();
  for (const Shape& shape : {Shape{39, 17}, Shape{42, 19}, Shape{65, 31}}) {
    const Array x = noise(shape), impulse = zeros(shape, complex64);
    impulse.at({1, 2}).assign(1);
    EXPECT_TRUE(is_accurate(fft::filter(x, fft::fftn(impulse)), exact(roll(x, {1, 2}, {0, 1})), x.size()));
  }
}

TEST(FftTables, GoWhenMemoryIsReleased) {
  const Device current = Device::current();
  const Array x = noise({3, 256}, complex64);
  current.release_memory();
  const int64_t before = current.memory_usage().in_use;
  const auto spectrum = fft::fft(x).to_vector<std::complex<float>>();
  EXPECT_GT(current.memory_usage().in_use, before);
  current.release_memory();
  EXPECT_EQ(current.memory_usage().in_use, before);
  EXPECT_EQ(fft::fft(x).to_vector<std::complex<float>>(), spectrum);
}

TEST(FftSweep, RealValuesComeBack) {
  REQUIRE_THOROUGH();
  for (const Shape& shape : {Shape{512, 510}, Shape{6, 35}}) {
    const Array x = noise(shape, float32);
    EXPECT_TRUE(is_accurate(fft::irfftn(fft::rfftn(x), {.s = shape}), exact(x), x.size()));
  }
}

TEST(FftSweep, AnImpulseIsFlatAndAToneIsOneBin) {
  REQUIRE_THOROUGH();
  if (emulates_gpu()) GTEST_SKIP() << "the arrays are large";
  const Array impulse = zeros({168, 134, 40}, complex64);
  impulse.at({0, 0, 0}).assign(1);
  EXPECT_TRUE(is_accurate(fft::fftn(impulse), Exact(impulse.size(), 1), impulse.size()));

  REQUIRE_FLOAT64();
  constexpr int64_t n = 1 << 25, bin = 1234567;
  const Source tone(n, [&](Value j) { return polar(1, cast(j * bin % n, float64) * (2 * std::numbers::pi / n)); });
  const Array spectrum = fft::fft(tone.astype(complex64), {.norm = fft::Norm::forward});
  spectrum.at({bin}).assign(spectrum.at({bin}) - 1);
  EXPECT_LE(linalg::vector_norm(spectrum).item<double>(), 26 * 0x1p-23);
}

}  // namespace
}  // namespace treadle::test

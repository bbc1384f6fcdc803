// Signatures, calls, nesting and overlap.

#include "computations/support.hpp"

namespace treadle::test {
namespace {

using tc::Named;

TEST(Calls, TakeArgumentsByPositionAndNameAndCastScalars) {
  const tc::Compiled run = axpy().compile();
  const Array a = counting(row), b = counting(row, 10), out = empty(6, float32);
  EXPECT_EQ(outline(run.signature()), "out:o a:i b:i factor:s");
  EXPECT_EQ(run.device(), Device::current());
  EXPECT_EQ(new_kernels_of([&] { EXPECT_EQ(peak_bytes_of([&] { run(out, a, b); }), 0); }), 0);
  EXPECT_TRUE(holds<float>(out, {10, 12, 14, 16, 18, 20}));
  run(out, Named("factor", -1), Named("b", a), Named("a", b));
  EXPECT_TRUE(holds(out, Floats(6, 10)));
}

TEST(Calls, RefuseMismatchesByName) {
  const tc::Compiled run = axpy().compile();
  const Array x = counting(row), out = counting(row), wide = empty(12, float32);
  EXPECT_ERROR(TypeError, run(out, x), "'b' got no argument");
  EXPECT_ERROR(TypeError, run(out, x, x, 1, 2), "argument 5");
  EXPECT_ERROR(TypeError, run(out, x, x, Named("c", x)), "'c'", "out, a, b, factor");
  EXPECT_ERROR(TypeError, run(out, x, x, Named("a", x)), "'a' got two");
  EXPECT_ERROR(TypeError, run(Named("out", out), x, x), "needs a name");
  EXPECT_ERROR(TypeError, run(out, x, empty(6, int32)), "'b'", "float32", "int32");
  EXPECT_ERROR(ValueError, run(out, wide, x), "'a'", "(6,)", "(12,)");
  EXPECT_ERROR(ValueError, run(out, x, wide.slice({.step = 2})), "'b'", "strides");
  EXPECT_ERROR(TypeError, run(out, 1, x), "'a' is an array");
  EXPECT_ERROR(TypeError, run(out, x, x, x), "'factor' is a scalar");
  EXPECT_ERROR(TypeError, run(out, x, x, std::complex<float>(0, 1)), "'factor'");
  EXPECT_ERROR(TypeError, run(Source(out), x, x), "'out' needs an Array");
  EXPECT_ERROR(ValueError, run(broadcast_to(out, 6), x, x), "'out'", "read-only");
  EXPECT_ERROR(ValueError, run(out, x.to_device(Device(is_sim() ? "cpu" : "sim")), x), "'a' must be on");
  EXPECT_TRUE(holds<float>(out, {0, 1, 2, 3, 4, 5}));
}

TEST(Calls, RefuseBadSignatures) {
  const auto make = [](const tc::Signature& signature) { tc::Computation(signature, [](const tc::Arguments&) {}); };
  EXPECT_ERROR(ValueError, make({tc::input("x", row), tc::output("x", row)}), "two parameters", "'x'");
  EXPECT_ERROR(ValueError, make({tc::input("2x", row)}), "'2x'");
  EXPECT_ERROR(TypeError, make({tc::scalar("n", int32, 0.5)}), "'n'");
  EXPECT_ERROR(ValueError, tc::ArrayType(6, float32, {1, 1}), "strides");
  EXPECT_ERROR(ValueError, tc::ArrayType(6, float32, {-1}, 8), "offset");
  EXPECT_ERROR(ValueError, tc::ArrayType(6, float32, {INT64_MAX}), "too many bytes");
  EXPECT_ERROR(TypeError, tc::pure_parallel({tc::input("x", row)}, [](Value i, View x) { x[i] = 1; }), "writes 'x'");
  EXPECT_ERROR(TypeError, tc::pure_parallel({tc::output("x", row)}, [](Value i, View x) { x[i] += 1; }), "reads 'x'");
}

TEST(Calls, DeriveScalarsAtEachCall) {
  const auto body = [](const tc::Arguments& p) {
    axpy()(p["z"], p["z"], p["z"], derive([](int parts) { return 12 / parts; }, p.scalar("parts")));
  };
  const tc::Compiled run = tc::Computation({tc::inout("z", row), tc::scalar("parts", int32)}, body).compile();
  const Array z = counting(row);
  run(z, 12), run(z, 3);
  EXPECT_TRUE(holds<float>(z, {0, 10, 20, 30, 40, 50}));
}

TEST(Calls, FollowStridesAndOffsets) {
  const tc::Compiled run = axpy().with_layout("out", {2}, 4).with_layout("a", {-1}).compile();
  const Array wide = counting({12, float32}), x = counting(row), shifted = counting({7, float32}).slice({1});
  run(wide.slice({1, {}, 2}), flip(x), shifted, 0);
  EXPECT_TRUE(holds<float>(wide, {0, 5, 2, 4, 4, 3, 6, 2, 8, 1, 10, 0}));
  EXPECT_ERROR(ValueError, run(wide.slice({.step = 2}), flip(x), x), "'out' has the offset 4, but got 0");
}

struct Body {
  float mass;
  int32_t tag;
};

TEST(Calls, TakeStructs) {
  const DType body = register_struct<Body>("Body", {field("mass", &Body::mass), field("tag", &Body::tag)});
  const auto grow = [](Value i, View bodies, Value by) { bodies[i].field("mass") += by.field("mass"); };
  const tc::Computation plain = tc::pure_parallel({tc::inout("bodies", {2, body}), tc::scalar("by", body)}, grow);
  const Array bodies = asarray({Body{1, 7}, Body{2, 8}}), grown = empty(2, body);
  plain.compile()(bodies, Body{0.5, 0});
  plain.connect("bodies", standard::copy(bodies), "input", {{"output", "grown"}}).compile()(bodies, grown, Body{1, 0});
  EXPECT_TRUE(begins<Body>(bodies, {{1.5, 7}, {2.5, 8}}));
  EXPECT_TRUE(begins<Body>(grown, {{2.5, 7}, {3.5, 8}}));
}

/// out = 2 x + weights, by way of temporaries whose lives do not all meet.
tc::Computation chain() {
  const auto body = [inner = axpy()](const tc::Arguments& given) {
    const Array weights = asarray<float>({0, 0, 0, 0, 0, 100});
    Array last = empty(6, float32);
    inner(last, given["x"], given["x"]);
    for (int step = 0; step < 4; ++step) {
      const Array next = empty(6, float32);
      inner(next, last, weights, 0.25);
      last = next;
    }
    inner(given["out"], last, given["x"], given["factor"]);
  };
  return {{tc::output("out", row), tc::input("x", row), tc::scalar("factor", int32, 0)}, body, {"chain"}};
}

TEST(Nesting, PacksTemporariesAndKeepsPersistentArrays) {
  const tc::Compiled run = chain().compile();
  const Array x = counting(row), out = empty(6, float32);
  for (const int factor : {0, 1}) {
    EXPECT_EQ(launches_of([&] { run(out, x, factor); }), 6);
    const auto n = static_cast<float>(2 + factor);
    EXPECT_TRUE(holds<float>(out, {0, n, 2 * n, 3 * n, 4 * n, 5 * n + 100}));
  }
  EXPECT_EQ(run.launches(), 6);
  const auto held = Device::current().memory_usage().in_use;
  Device::current().reset_peak_memory();
  run(out, x);
  EXPECT_EQ(Device::current().memory_usage().peak, held);
  const auto two_temporaries = [](const Array& y) {
    const Array first = empty(6, float32), second = empty(6, float32);
    axpy()(first, y, y), axpy()(second, first, y), axpy()(y, second, first);
  };
  EXPECT_EQ(run.temporary_bytes(), Plan(two_temporaries, x).temporary_bytes());
}

TEST(Nesting, InheritsTransformationsAndKeepsNamesPrivate) {
  const tc::Compiled run = chain()
                               .connect("x", standard::add(row, 1), "output", {{"input", "a"}})
                               .connect("out", standard::multiply(row, -1), "input", {{"output", "b"}})
                               .compile();
  const Array out = empty(6, float32);
  run(out, counting(row), 1);
  EXPECT_TRUE(holds<float>(out, {-3, -6, -9, -12, -15, -118}));
  EXPECT_EQ(run.launches(), 6);
  EXPECT_EQ(run.temporary_bytes(), chain().compile().temporary_bytes());
}

TEST(Nesting, ChecksTypesAndRoles) {
  const auto compile = [](const tc::Computation::Body& body) {
    return tc::Computation({tc::output("y", row), tc::input("x", row), tc::input("t", table)}, body).compile();
  };
  using Given = const tc::Arguments&;
  EXPECT_ERROR(TypeError, compile([](Given p) { axpy()(p["x"], p["x"], p["x"]); }), "'out' is an output", "be read");
  EXPECT_ERROR(TypeError, compile([](Given p) { axpy()(p["y"], p["y"], p["x"]); }), "'a' is an input", "be written");
  EXPECT_ERROR(ValueError, compile([](Given p) { axpy()(p["y"], p["x"], p["t"]); }), "'b'", "(2, 3)");
  EXPECT_ERROR(TypeError, compile([](Given p) { p.source("y"); }), "'y' is an output");
  EXPECT_ERROR(ValueError, compile([](Given p) { p.sink("z"); }), "'z'");
}

TEST(Nesting, LetsAnInOutArgumentFillAnInputAndAnOutput) {
  const tc::Computation twice({tc::inout("z", row)}, [](const tc::Arguments& p) { axpy()(p["z"], p["z"], p["z"]); });
  const tc::Compiled run = twice.compile();
  const Array z = counting(row);
  run(z);
  EXPECT_TRUE(holds<float>(z, {0, 2, 4, 6, 8, 10}));
  EXPECT_EQ(run.launches(), 1);
}

TEST(Overlap, GivesTheResultOfSeparateArrays) {
  const tc::Compiled one_kernel = axpy().compile();
  const Array x = counting(row);
  EXPECT_EQ(launches_of([&] { one_kernel(x, x, x, 2); }), 1);
  EXPECT_TRUE(holds<float>(x, {0, 3, 6, 9, 12, 15}));

  // The first launch overwrites what the second reads.
  const auto body = [](const tc::Arguments& p) { axpy()(p["y"], p["x"], p["x"]), axpy()(p["z"], p["x"], p["x"], 2); };
  const tc::Compiled two_kernels =
      tc::Computation({tc::output("y", row), tc::output("z", row), tc::input("x", row)}, body).compile();
  for (const tc::Compiled* run : {&one_kernel, &two_kernels}) {
    for (const int shift : {0, 4, 1, 0}) {
      const Array memory = counting({10, float32}), in = memory.slice({0, 6}), out = memory.slice({shift, shift + 6});
      run == &one_kernel ? (*run)(out, in, in) : (*run)(out, x, in);
      EXPECT_TRUE(holds<float>(out, {0, 2, 4, 6, 8, 10})) << shift;
      EXPECT_TRUE(holds<float>(x, {0, 3, 6, 9, 12, 15})) << shift;
    }
  }
  EXPECT_ERROR(ValueError, two_kernels(x, x, counting(row)), "'y' and 'z' overlap");
}

TEST(Overlap, ReadsBeforeAnyOutputIsStored) {
  const auto code = [](Value i, View y, View z, View x) { y[i] = -1, z[i] = x[i]; };
  const tc::Computation both =
      tc::pure_parallel({tc::output("y", row), tc::output("z", row), tc::input("x", row)}, code);
  const Array x = counting(row), z = empty(6, float32);
  both.compile()(x, z, x);
  EXPECT_TRUE(holds<float>(z, {0, 1, 2, 3, 4, 5}));

  // The second output's transformation reads what the first output overwrites.
  const tc::Transformation plus({tc::output("sum", row), tc::input("a", row), tc::input("b", row)},
                                [](Value i, View sum, View a, View b) { sum[i] = a[i] + b[i]; });
  const Array y = counting(row, 10);
  both.connect("z", plus, "a", {{"sum", "sum"}, {"b", "y"}}).compile()(y, z, counting(row));
  EXPECT_TRUE(holds<float>(z, {10, 12, 14, 16, 18, 20}));
  EXPECT_TRUE(holds(y, Floats(6, -1)));
}

TEST(PureParallel, RunsOverAGuideAndReachesAnywhere) {
  const auto code = [](const tc::Position& i, View sums, View mirrored, View x) {
    if_(i[0] == 1, [] { return_(); });
    const Function at = [&](Value row) { return Value(x(row, i[-1])); };
    atomic_add(sums[0], at(0) + at(1));
    mirrored(1, 2 - i[0]) = x(0, i[0]);
  };
  const tc::Signature signature = {tc::inout("sums", {1, float32}), tc::output("mirrored", table),
                                   tc::input("x", table)};
  const Array sums = asarray<float>({100}), mirrored = counting(table, 10);
  const tc::Computation plain = tc::pure_parallel(signature, code, 3);
  plain.compile()(sums, mirrored, counting(table));
  EXPECT_TRUE(holds<float>(sums, {110}));
  EXPECT_TRUE(holds<float>(mirrored, {10, 11, 12, 2, 14, 0}));
  plain.connect("x", standard::add(table, 1), "output", {{"input", "y"}})
      .connect("mirrored", standard::multiply(table, -1), "input", {{"output", "negated"}})
      .compile()(sums, mirrored, counting(table));
  EXPECT_TRUE(holds<float>(sums, {124}));
  EXPECT_TRUE(holds<float>(mirrored, {10, 11, 12, -3, 14, -1}));
}

TEST(PureParallel, TakesNoElementsAndNoAxes) {
  for (const Shape& shape : {Shape{0, 3}, Shape{}}) {
    const Array out = empty(shape, float32);
    tc::pure_parallel(standard::fill({shape, float32}, 7)).compile()(out);
    EXPECT_TRUE(holds(out, Floats(out.size(), 7)));
  }
}

TEST(Kernels, ReachParametersThroughTheirTransformations) {
  // Groups of 4 do not divide the 6 columns, and all their work-items load and reach the barrier.
  const Kernel neighbours = [](View out, View x, Value factor) {
    const View tile = local_array(4, float32);
    tile[local_index(1)] = x[tc::flat_index(x, {1, 2}, {index(0), index(1)})];
    barrier();
    out(index(0), index(1)) = factor * tile[(local_index(1) + 1) % 4];
  };
  const tc::ArrayType cube({2, 2, 3}, float32), wide({2, 6}, float32);
  const tc::Computation plain({tc::output("out", wide), tc::input("x", cube)}, [&](const tc::Arguments& given) {
    neighbours.over({2, 6}, {1, 4})(given["out"], given["x"], 2.0F);
  });
  const Array out = empty(wide.shape, float32);
  plain.compile()(out, counting(cube));
  EXPECT_TRUE(holds<float>(out, {2, 4, 6, 0, 10, 12, 14, 16, 18, 12, 22, 0}));

  const tc::Compiled fused = plain.connect("x", standard::add(cube, 1), "output", {{"input", "y"}})
                                 .connect("out", standard::multiply(wide, -1), "input", {{"output", "negated"}})
                                 .compile();
  fused(out, counting(cube));
  EXPECT_TRUE(holds<float>(out, {-4, -6, -8, -2, -12, -14, -16, -18, -20, -14, -24, 0}));
  EXPECT_EQ(fused.launches(), 1);
  EXPECT_EQ(fused.temporary_bytes(), 0);
}

TEST(Kernels, RefuseWhatATransformationCannotDo) {
  const auto compile = [](const Kernel& kernel) {
    return tc::Computation({tc::output("y", row)}, [&](const tc::Arguments& p) { kernel.over(6)(p["y"]); })
        .connect("y", standard::copy(row), "input", {{"output", "z"}})
        .compile();
  };
  EXPECT_ERROR(TypeError, compile([](View y) { y[index()] += 1; }), "reads 'y'", "in-out");
  EXPECT_ERROR(TypeError, compile([](View y) { atomic_add(y[0], 1); }), "'y'", "stored as a whole");
  EXPECT_ERROR(TypeError, compile({"__kernel void k(__global float *p) { *p = 0; }", "k"}), "'y'", "traced Kernel");
}

}  // namespace
}  // namespace treadle::test

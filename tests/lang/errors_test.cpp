#include "lang/probe.hpp"

namespace treadle::test {
namespace {

template <class T>
constexpr bool is_condition = std::is_constructible_v<bool, T>;
template <class T>
constexpr bool short_circuits = requires(T a) {
  a&& a;
}
|| requires(T a) { a || true; };
template <class T>
constexpr bool takes_values = requires(Value x) {
  std::declval<T>() = x;
};
template <class T>
constexpr bool accumulates = requires {
  std::declval<T>() += 1;
};

static_assert(!is_condition<Value> && !is_condition<Var&> && !is_condition<Ref>);
static_assert(!short_circuits<Value> && !short_circuits<Var> && !short_circuits<Ref> && short_circuits<bool>);
static_assert(takes_values<Ref> && takes_values<Value&> && takes_values<Var&>);
static_assert(!takes_values<Ref&> && !takes_values<Value> && !takes_values<const Var&>);
static_assert(accumulates<Ref> && accumulates<Var&> && !accumulates<Ref&> && !accumulates<Value&>);

using Body = std::function<void(const View& x, const Value& i)>;

void trace(const Body& body) {
  Kernel([&](View x) { body(x, index()); }).over(4)(empty(4, float32));
}

std::string at(int line) { return "errors_test.cpp:" + std::to_string(line) + ":"; }

/// The statement sees a float32 View `x` and an index `i`.
#define EXPECT_MISUSE(statement, ...)                                                                                 \
  EXPECT_ERROR(TypeError, trace([&]([[maybe_unused]] const View& x, [[maybe_unused]] const Value& i) { statement; }), \
               at(__LINE__), __VA_ARGS__)

TEST(Misuse, OfTypesNamesTheLine) {
  const std::complex<float> z(0, 1);
  EXPECT_MISUSE(x[i] & 1, "bitwise_and", "float32");
  EXPECT_MISUSE(1 < x[i] * z, "less", "complex64");
  EXPECT_MISUSE(cast(i, uint8) + 256, "uint8", "256");
  EXPECT_MISUSE(x[i] = z, "float32", "complex64", "cast()");
  EXPECT_MISUSE(x[i] *= z, "complex64");
  EXPECT_MISUSE(Var n = 0; n = i, "int32", "int64", "cast()");
  EXPECT_MISUSE(Var n = 0; n += 0.5F, "int32", "float32");
  EXPECT_MISUSE(Var n = 0U; n = -1, "uint32", "-1");
  EXPECT_MISUSE(x[x[i]], "integer", "float32");
  EXPECT_MISUSE(x(i, i), "2 indices", "1 axes");
  EXPECT_MISUSE(x.shape(1), "no axis 1");
  EXPECT_MISUSE(index(1), "no axis 1");
  EXPECT_MISUSE(index(-2), "no axis -2");
  EXPECT_MISUSE(x[i].field("mass"), "not a struct");
  EXPECT_MISUSE(tuple({i, i}).field("mass"), "no field 'mass'");
  EXPECT_MISUSE(tuple({i, i})[2], "2 parts");
  EXPECT_MISUSE(tuple({i, i})[i], "known while tracing");
  EXPECT_MISUSE(make(complex64, {i}), "2 parts");
  EXPECT_MISUSE(cast(i, DType::vector(int32, 2)) + cast(i, DType::vector(int32, 4)), "int2", "int4");
  EXPECT_MISUSE(bit_cast(i, float32), "one size");
  EXPECT_MISUSE(polar(z, i), "complex64");
  EXPECT_MISUSE(subgroup_all(tuple({i})), "condition");
  EXPECT_MISUSE(if_(x[i] * z, [] {}), "condition", "complex64");
  EXPECT_MISUSE(for_(x[i], [](Value) {}), "integer", "float32");
  EXPECT_MISUSE(for_(0, 9, 0, [](Value) {}), "step is 0");
  EXPECT_MISUSE(atomic_or(x[i], 1), "atomic_or", "float32");
  EXPECT_MISUSE(atomic_add(Var(DType::array(int32, 2))[0], 1), "Var");
  EXPECT_MISUSE(tr::printf("%d", x[i]), "%d", "float32");
  EXPECT_MISUSE(tr::printf("%d %d", i), "2 conversions and 1 values");
  EXPECT_MISUSE(local_array(0, int32), "local_array");
  EXPECT_MISUSE(Snippet("int* a", "a[0] = 1")(x), "'a'", "float32");
  EXPECT_MISUSE(Snippet("int a", "")(x[i]), "'a'", "cast()");
}

TEST(Misuse, OfScopesNamesTheLine) {
  EXPECT_MISUSE(Value y = i; if_(i > 0, [&] { y = i + 1; }); x[i] = y, "has ended", "Var");
  EXPECT_MISUSE(Value y = 0; if_(i > 0, [&] { y = 1; }); x[i] = y, "has ended");
  EXPECT_MISUSE(std::vector<Value> k; for_(3, [&](Value j) { k.push_back(j); }); x[k[0]], "has ended");
  EXPECT_MISUSE(std::optional<Var> y; if_(i > 0, [&] { y.emplace(1); }); *y = 2, "has ended");
  EXPECT_MISUSE(x[i] = Value(), "empty");
  EXPECT_MISUSE(break_(), "break_", "for_");
  EXPECT_MISUSE(for_(3, [](Value) { Function([] { continue_(); })(); }), "continue_");
  EXPECT_MISUSE(return_(1), "no value");
  EXPECT_MISUSE(Branch b = if_(i > 0, [] {}); x[i] = 1; std::move(b).else_([] {}), "directly");
  EXPECT_MISUSE(Function([&] { return if_(i > 0, [] { return_(); }), i; })(), "every return");
  EXPECT_MISUSE(Function([](Value) {})(x), "declare it as a View");
  EXPECT_MISUSE(Function([](Value) {})(), "takes 1 arguments");
  EXPECT_MISUSE(
      const Function f = [&f](Value k) { f(k); }; f(i), "cannot call itself");
  EXPECT_ERROR(TypeError, Value(1) + 2, at(__LINE__), "needs traced code");

  std::vector<Value> leaked;
  EXPECT_MISUSE(leaked.push_back(i); break_(), "break_");
  EXPECT_MISUSE(x[leaked[0]], "kernel that has ended");
}

TEST(Launches, RefuseWhatCannotRunAndLeaveTheKernelUsable) {
  const Kernel kernel([](View x, Value by) { x[index()] += by; }, "shift");
  const Array x = counting<int>(3);
  const int64_t limit = device().max_group_size;
  EXPECT_ERROR(ValueError, kernel.over(3, limit + 1)(x, 1), "shift", std::to_string(limit));
  EXPECT_ERROR(ValueError, kernel.over(3, 0)(x, 1), "0 work-items");
  EXPECT_ERROR(ValueError, kernel.over(3, {1, 1})(x, 1), "2 axes");
  EXPECT_ERROR(ValueError, kernel.over(-3)(x, 1), "negative");
  EXPECT_ERROR(TypeError, kernel.over(3)(x), "shift", "2");
  EXPECT_ERROR(TypeError, kernel.over(3)(x, x), "argument 2", "View");
  EXPECT_ERROR(TypeError, kernel.over(3)(x, 0.5F), "int32", "float32");
  kernel.over(3, limit)(x, 1);
  EXPECT_TRUE(holds<int>(x, {1, 2, 3}));

  if (device().subgroup_size == 1) return;
  EXPECT_ERROR(ValueError, Kernel([] { ballot(true); }).over(3, 3)(), "multiple of");
}

TEST(Launches, NameAMissingFeature) {
  const Device minimal("sim:minimal");
  const Array x = empty(1, float32, minimal), n = empty(1, int64, minimal);
  const Kernel scale([](View x, Value by) { x[0] *= by; }, "scale");
  EXPECT_ERROR(DeviceError, scale.over(1)(x, 0.5), "scale", "no float64", "use float32");
  EXPECT_ERROR(DeviceError, Kernel("kernel void f(global float* x) { double y = x[0]; x[0] = y * y; }", "f").over(1)(x),
               "no float64");
  EXPECT_ERROR(DeviceError, Kernel([](View n) { atomic_add(n[0], 1); }).over(1)(n), "64-bit atomics");
}

class Sim : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_sim()) GTEST_SKIP() << "only sim checks kernels";
  }

  template <class... Arguments>
  static void run(const Kernel& kernel, const Arguments&... arguments) {
    kernel.over(64, 64)(arguments...);
    synchronize();
  }
};

TEST_F(Sim, CatchesAMissingOrDivergentBarrier) {
  const Kernel reverse = [](View x, Value waiting) {
    const View tile = local_array(64, int32);
    tile[local_index()] = local_index();
    if_(local_index() < waiting, [] { barrier(); });
    x[index()] = tile[63 - local_index()];
  };
  const Array x = filled(64, 0);
  EXPECT_ERROR(DeviceError, run(reverse, x, 0), "race", "errors_test.cpp:", "put a barrier");
  const Kernel diverge = [] { if_(local_index() != 5, [] { barrier(); }); };
  EXPECT_ERROR(DeviceError, run(diverge), "divergent barrier", "errors_test.cpp:" + std::to_string(__LINE__ - 1));
  run(reverse, x, 64);
  EXPECT_EQ(x.to_vector<int>()[3], 60);
}

TEST_F(Sim, NamesEachKernelThoughTheirCodeIsTheSame) {
  const Array x = filled(64, 0);
  for (const std::string name : {"shift", "move on"}) {
    EXPECT_ERROR(DeviceError, run(Kernel([](View y) { y[index() + 1] = 7; }, name), x), "in kernel " + name + ",");
    const Elementwise statements("int* y", "y[i + 1] = 7", {.name = name});
    EXPECT_ERROR(DeviceError, (statements(x), synchronize()), "in kernel " + name + ",");
  }
}

TEST_F(Sim, CatchesAStoreOutOfBounds) {
  const Kernel traced = [](View x, Value by) { x(0, index() + by) = 7; };
  const int line = __LINE__ - 1;
  const Kernel in_c("kernel void f(global int* x, int by) { x[get_global_id(0) + by] = 8; }", "f");
  const Array x = filled({2, 64}, 0);
  EXPECT_ERROR(DeviceError, run(traced, x, 1), "index 64", "errors_test.cpp:" + std::to_string(line));
  EXPECT_ERROR(DeviceError, run(traced, x, -1), "index -1");
  EXPECT_ERROR(DeviceError, run(in_c, x.select(0), 1), "out-of-bounds write", "element 64", "`x`");
  EXPECT_TRUE(holds(x.select(1), std::vector<int>(64, 0)));
  run(traced, x, 0);
  run(in_c, x.select(1), 0);
  EXPECT_TRUE(holds(x.select(0), std::vector<int>(64, 7)));
  EXPECT_TRUE(holds(x.select(1), std::vector<int>(64, 8)));
}

}  // namespace
}  // namespace treadle::test

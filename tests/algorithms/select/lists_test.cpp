#include <numeric>

#include "support/inputs.hpp"

namespace treadle::test {
namespace {

using Ints = std::vector<int>;
using Longs = std::vector<int64_t>;

/// The reference: one list, built on the host.
struct HostList {
  HostList(int64_t objects, const std::function<void(int, Ints&)>& generate) {
    for (int i = 0; i < objects; ++i) {
      generate(i, items);
      const bool has_items = std::ssize(items) > starts.back();
      if (has_items) nonempty.push_back(i), nonempty_starts.push_back(std::ssize(items));
      starts.push_back(std::ssize(items));
      compressed.push_back(std::ssize(nonempty));
    }
  }

  Ints items;
  Longs starts = {0}, nonempty, nonempty_starts = {0}, compressed = {0};
};

Longs longs(const Array& indices) {
  if (indices.dtype() == int64) return indices.to_vector<int64_t>();
  const Ints narrow = indices.to_vector<int>();
  return {narrow.begin(), narrow.end()};
}

void expect_equal(const List& list, const HostList& expected, bool is_eliminated = false) {
  EXPECT_EQ(list.count.item<int64_t>(), expected.items.size());
  EXPECT_TRUE(holds(list.lists, expected.items));
  EXPECT_TRUE(longs(list.starts) == (is_eliminated ? expected.nonempty_starts : expected.starts));
  if (!is_eliminated) return;
  EXPECT_EQ(list.num_nonempty_lists.value().item<int64_t>(), expected.nonempty.size());
  EXPECT_TRUE(longs(list.nonempty_indices.value()) == expected.nonempty);
  EXPECT_TRUE(longs(list.compressed_indices.value()) == expected.compressed);
}

std::string generator(const std::string& body) {
  return "void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {" + body + "}";
}

const ListBuilder& remainders() {
  static const ListBuilder builder(
      {.lists = {{"items", int32}}, .source = generator("for (int j = 0; j < i % 4; ++j) APPEND_items(i % 4);")});
  return builder;
}

HostList host_remainders(int64_t objects) {
  return {objects, [](int i, Ints& items) { items.insert(items.end(), i % 4, i % 4); }};
}

TEST(Lists, SnippetAtEverySize) {
  for_each_size(usual_limit(),
                [](int64_t size) { expect_equal(remainders().over(size)().at("items"), host_remainders(size)); });
  const List list = remainders().over(2000)().at("items");
  EXPECT_EQ(list.starts.dtype(), int64);
  EXPECT_TRUE(holds(list.lists.slice({2994, {}}), Ints{1, 2, 2, 3, 3, 3}));
}

TEST(Lists, SnippetReadsArraysAndViews) {
  REQUIRE_QUICK_TILES();
  const ListBuilder builder(
      {.lists = {{"items", int32}}, .parameters = "int *x", .source = generator("APPEND_items(x[i])")});
  Ints ones(10010, 1);
  std::fill_n(ones.begin(), 10, 7);
  EXPECT_TRUE(holds(builder(zeros(10000, int32)).at("items").lists, Ints(10000, 0)));
  EXPECT_TRUE(holds(builder.over(10000)(asarray(ones).slice({10, {}})).at("items").lists, Ints(10000, 1)));
  EXPECT_ERROR(TypeError, builder(Source(asarray(ones))), "'x' is not const");
  if (compiles_slowly()) return;
  const Array x = asarray({1, 2, 3, 4});
  EXPECT_TRUE(holds(builder(x.slice({{}, {}, -2})).at("items").lists, Ints{4, 2}));
  EXPECT_TRUE(holds(builder(x * 2).at("items").lists, Ints{2, 4, 6, 8}));
}

TEST(Lists, EliminatesEmptyLists) {
  REQUIRE_QUICK_TILES();
  const ListBuilder builder(
      {.lists = {{.name = "A", .dtype = int32, .eliminate_empty = true},
                 {.name = "B", .dtype = int32, .eliminate_empty = true},
                 {"C", int32}},
       .source = generator(
           "if (i % 5 == 0) for (int j = 0; j < i / 5; ++j) { APPEND_A(j); APPEND_B(j + 1); APPEND_C(j); }")});
  for (const int objects : {0, 5, 1000, 1001}) {
    const auto host = [&](int offset) {
      return HostList(objects, [&](int i, Ints& items) {
        for (int j = 0; i % 5 == 0 && j < i / 5; ++j) items.push_back(j + offset);
      });
    };
    const Lists lists = builder.over(objects, {.index_type = int32})();
    expect_equal(lists.at("A"), host(0), true);
    expect_equal(lists.at("B"), host(1), true);
    expect_equal(lists.at("C"), host(0));
    if (objects != 1000) continue;
    EXPECT_EQ(lists.at("A").count.item<int>(), 19900);
    EXPECT_TRUE(holds(first(lists.at("A").starts, 5), Ints{0, 1, 3, 6, 10}));
    EXPECT_TRUE(holds(first(lists.at("A").nonempty_indices.value(), 3), Ints{5, 10, 15}));
    EXPECT_TRUE(holds(first(lists.at("C").starts, 10), Ints{0, 0, 0, 0, 0, 0, 1, 1, 1, 1}));
  }
}

TEST(Lists, LambdaMayReturnEarly) {
  REQUIRE_QUICK_TILES();
  const auto generate = [](Value i, Appender append) {
    if_(i % 2 == 0, [] { return_(); });
    if_(i == 3, [&] { append("items", 9), return_(); });
    append("items", 7), append("items", 8);
  };
  const List list = build_lists(5, {{.name = "items", .dtype = int32, .eliminate_empty = true}}, generate).at("items");
  EXPECT_TRUE(holds(list.lists, Ints{7, 8, 9}));
  EXPECT_TRUE(holds(list.starts, Longs{0, 2, 3}));
  EXPECT_TRUE(holds(list.nonempty_indices.value(), Longs{1, 3}));
  EXPECT_TRUE(holds(list.compressed_indices.value(), Longs{0, 0, 1, 1, 2, 2}));
}

TEST(Lists, LambdaIsTracedOnceAndMayAppendInFunctions) {
  REQUIRE_QUICK_TILES();
  int traces = 0;
  const auto generate = [&](Value i, Appender append) {
    ++traces;
    const Function append_if_odd = [&](Value number) {
      if_(number % 2 == 0, [] { return_(); });
      append("items", number);
    };
    for_(i, [&](Value k) { append_if_odd(k); });
    append_if_odd(11 * i);
  };
  const List list = build_lists(5, {{"items", int64}}, generate).at("items");
  EXPECT_EQ(traces, 1);
  EXPECT_TRUE(holds(list.lists, Longs{11, 1, 1, 33, 1, 3}));
  EXPECT_TRUE(holds(list.starts, Longs{0, 0, 1, 2, 4, 6}));
}

/// Runs a test on both forms of one generator: object `i` appends each of `sizes[i]` numbers to `near`, its double to
/// `twice`, which shares its counts, and the odd ones to `odd`.
class ListForms : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override { REQUIRE_QUICK_TILES(); }

  Lists build(const ListOptions& options) const {
    const std::vector<ListDefinition> lists = {{.name = "twice", .dtype = int32, .shares_counts_with = "near"},
                                               {"near", int32},
                                               {.name = "odd", .dtype = int32, .eliminate_empty = true}};
    const auto generate = [&](Value i, Appender append) {
      // Before the first append to `near` there is no slot to fill.
      append("twice", -1);
      for_(i + offset, i + offset + sizes[i], [&](Value j) {
        append("near", j), append("twice", 2 * j);
        if_(j % 2 == 1, [&] { append("odd", j); });
      });
    };
    if (GetParam()) return build_lists(sizes.size(), lists, generate, options);
    const char* source = R"(
        void visit(LIST_ARG_DECL USER_ARG_DECL int j) {
          APPEND_near(j);
          APPEND_twice(doubled(j));
          if (j % 2 == ODD) APPEND_odd(j);
        }
        void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {
          APPEND_twice(-1);
          for (int j = 0; j < sizes[i]; ++j) visit(LIST_ARGS USER_ARGS i + n + j);
        })";
    const SnippetOptions extras{.preamble = "int doubled(int j) { return 2 * j; }", .options = {"-DODD=1"}};
    return ListBuilder({lists, "int n, const int *sizes", source, extras}).over(sizes.size(), options)(offset, sizes);
  }

  HostList host(int factor, bool only_odd = false) const {
    return {std::ssize(host_sizes), [&](int i, Ints& items) {
              for (int j = i + offset; j < i + offset + host_sizes[i]; ++j) {
                if (!only_odd || j % 2 == 1) items.push_back(factor * j);
              }
            }};
  }

  int offset = 3;
  Ints host_sizes = random_numbers<int>(1531, -20, 40);
  Array sizes = asarray(host_sizes);
};

INSTANTIATE_TEST_SUITE_P(, ListForms, testing::Bool(),
                         [](const auto& form) { return form.param ? "Lambda" : "Snippet"; });

TEST_P(ListForms, ShareCounts) {
  const auto check = [&] {
    const Lists lists = build({.index_type = int32});
    expect_equal(lists.at("near"), host(1));
    expect_equal(lists.at("twice"), host(2));
    expect_equal(lists.at("odd"), host(1, true), true);
    EXPECT_EQ(lists.at("odd").compressed_indices.value().dtype(), int32);
  };
  check();
  offset = 10;
  sizes = asarray(host_sizes = random_numbers<int>(777, -2, 5, 2));
  EXPECT_EQ(new_kernels_of(check), 0);
}

TEST_P(ListForms, OmitLists) {
  REQUIRE_QUICK_COMPILER();
  const Lists follower = build({.index_type = int32, .omit = {"near", "odd"}});
  ASSERT_EQ(follower.size(), 1);
  expect_equal(follower.at("twice"), host(2));
  const Lists leader = build({.index_type = int32, .omit = {"twice", "odd"}});
  ASSERT_EQ(leader.size(), 1);
  expect_equal(leader.at("near"), host(1));
  EXPECT_TRUE(build({.omit = {"near", "twice", "odd"}}).empty());
}

TEST_P(ListForms, StopAtACapacity) {
  const HostList twice = host(2), odd = host(1, true);
  const int64_t total = std::ssize(twice.items);
  for (const int64_t capacity : {int64_t{0}, int64_t{1}, total / 3, total - 1, total, total + 50}) {
    SCOPED_TRACE(capacity);
    const Lists lists = build({.index_type = int32, .capacities = {{"near", capacity}, {"odd", total}}});
    const List &cut = lists.at("twice"), &whole = lists.at("odd");
    Longs starts = twice.starts;
    for (int64_t& start : starts) start = std::min(start, capacity);
    EXPECT_EQ(cut.count.item<int64_t>(), total);
    EXPECT_EQ(cut.lists.size(), capacity);
    EXPECT_TRUE(longs(cut.starts) == starts);
    EXPECT_TRUE(begins(first(cut.lists, starts.back()), twice.items));

    const auto nonempty = whole.num_nonempty_lists.value().item<int64_t>();
    EXPECT_TRUE(holds(first(whole.lists, whole.count.item<int64_t>()), odd.items));
    EXPECT_TRUE(longs(first(whole.starts, nonempty + 1)) == odd.nonempty_starts);
    EXPECT_TRUE(longs(first(whole.nonempty_indices.value(), nonempty)) == odd.nonempty);
  }
}

TEST(Lists, CountPassDoesNotEvaluateTheValue) {
  REQUIRE_QUICK_COMPILER();
  const Array runs = zeros(300, int32);
  const ListBuilder builder(
      {.lists = {{"items", int32}}, .parameters = "int *runs", .source = generator("APPEND_items(++runs[i]);")});
  EXPECT_TRUE(holds(builder(runs).at("items").lists, Ints(300, 1)));
  const auto generate = [&](Value i, Appender append) { append("items", [&] { return atomic_add(runs[i], 1); }); };
  EXPECT_TRUE(holds(build_lists(300, {{"items", int32}}, generate).at("items").lists, Ints(300, 1)));
  EXPECT_TRUE(holds(runs, Ints(300, 2)));
}

TEST(Lists, HoldStructsVectorsAndBooleans) {
  REQUIRE_QUICK_COMPILER();
  const ListBuilder builder(
      {.lists = {{"matrices", matrix_type()}, {"pairs", DType::vector(float32, 2)}, {"flags", bool_}},
       .parameters = "const bool *mask",
       .source = generator(R"(
                                 const uint k = i;
                                 if (mask[i]) APPEND_matrices((Matrix){k, 1, 2, 3});
                                 APPEND_pairs((float2)(k, 0.5f));
                                 APPEND_flags(256 * k);)")});
  const Lists lists = builder(asarray({false, true}));
  EXPECT_TRUE(holds(lists.at("matrices").lists, std::vector<Matrix>{{1, 1, 2, 3}}));
  EXPECT_TRUE(holds(lists.at("flags").lists, std::vector{false, true}));
  std::array<float, 4> pairs{};
  lists.at("pairs").lists.read(pairs.data());
  EXPECT_EQ(pairs, (std::array{0.0F, 0.5F, 1.0F, 0.5F}));
}

TEST(Lists, GeneratorThatIsNotRepeatableIsAnError) {
  REQUIRE_QUICK_COMPILER();
  const Array runs = zeros(500, int32);
  const ListBuilder builder({.lists = {{"items", int32}, {"more", int32, "items"}},
                             .parameters = "int change, int *runs",
                             .source = generator(R"(
                                 const int count = 2 + runs[i]++ % 2 * (i == 499) * change;
                                 for (int j = 0; j < count; ++j) { APPEND_items(j); APPEND_more(j); })")});
  for (const int change : {-1, 1, 3000}) {
    EXPECT_ERROR(IndexError, (builder(change, runs), synchronize()), "object 499", "2 items", "repeatable");
    const auto generate = [&](Value i, Appender append) {
      for_(2 + atomic_add(runs[i], 1) % 2 * (i == 499) * change, [&](Value j) { append("items", j); });
    };
    EXPECT_ERROR(IndexError, (build_lists(500, {{"items", int32}}, generate), synchronize()), "object 499");
  }
  EXPECT_EQ(builder(0, runs).at("more").count.item<int>(), 1000);
}

TEST(Lists, RefusesTotalsThatDoNotFit) {
  REQUIRE_QUICK_COMPILER();
  // Adding to the counter stands for a loop that would take hours.
  const ListBuilder builder(
      {.lists = {{"items", int32}}, .parameters = "long each", .source = generator("*tr_next_0 += each;")});
  EXPECT_ERROR(ValueError, builder.over(3, {.index_type = int32})(1 << 30), "'items'", "3221225472", "int64");
  EXPECT_ERROR(ValueError, builder.over(1, {.index_type = int32})(int64_t{1} << 32), "'items'", "int64");
  EXPECT_ERROR(MemoryError, builder.over(1000)(int64_t{1} << 40), "ListBuilder", "'items'", "1099511627776000");
  EXPECT_ERROR(MemoryError, builder.over(4)(int64_t{1} << 62), "ListBuilder", "4611686018427387904 or more");
}

TEST(Lists, RefusesBadDefinitionsAndOptions) {
  const auto build = [](const std::vector<ListDefinition>& lists, const ListOptions& options = {},
                        int64_t objects = 1) {
    build_lists(
        objects, lists, [](Value, Appender append) { append("a", 0.5F); }, options);
  };
  const std::vector<ListDefinition> two = {{"a", float32}, {"b", int32, "a"}};
  EXPECT_ERROR(ValueError, build({}), "build_lists", "no lists");
  EXPECT_ERROR(ValueError, build({{"a", int32}, {"a", int32}}), "'a'", "twice");
  EXPECT_ERROR(ValueError, build({{"a b", int32}}), "'a b'", "identifier");
  EXPECT_ERROR(TypeError, build({{"a", DType()}}), "'a'");
  EXPECT_ERROR(ValueError, build({{"b", int32}, {"c", int32}}), "no list 'a'", "'b', 'c'");
  EXPECT_ERROR(ValueError, build({{"a", int32, "z"}}), "no list 'z'");
  EXPECT_ERROR(ValueError, build({{"a", int32, "a"}}), "none of its own");
  EXPECT_ERROR(ValueError, build({{"a", int32}, {"b", int32, "a", true}}), "'b'", "eliminate_empty");
  EXPECT_ERROR(ValueError, build(two, {.omit = {"z"}}), "no list 'z'");
  EXPECT_ERROR(ValueError, build(two, {.capacities = {{"b", 5}}}), "'b'", "capacity");
  EXPECT_ERROR(ValueError, build(two, {.capacities = {{"a", -5}}}), "-5");
  EXPECT_ERROR(ValueError, build(two, {.index_type = int32, .capacities = {{"a", int64_t{1} << 31}}}), "int64");
  EXPECT_ERROR(TypeError, build(two, {.index_type = uint32}), "uint32", "int32 or int64");
  EXPECT_ERROR(ValueError, build(two, {}, -1), "-1 objects");
  EXPECT_ERROR(ValueError, build(two, {.index_type = int32}, int64_t{1} << 31), "2147483648 objects", "int64");
  EXPECT_ERROR(MemoryError, build(two, {}, int64_t{1} << 50), "limit");
}

TEST(Lists, RefusesBadArgumentsAndQuotesBadCode) {
  const ListBuilder builder(
      {.lists = {{"items", int32}}, .parameters = "const int *x", .source = generator("APPEND_items(y[i]);")});
  EXPECT_ERROR(TypeError, builder(), "ListBuilder", "1 arguments");
  EXPECT_ERROR(TypeError, builder(zeros(3, float32)), "'x'", "float32");
  EXPECT_ERROR(ValueError, remainders()(), "over()");
  REQUIRE_QUICK_COMPILER();
  EXPECT_ERROR(CompileError, builder(zeros(3, int32)), "APPEND_items(y[i])");
}

TEST(Lists, MoreThan32BitsOfItems) {
  if (emulates_gpu() || !device().prefers_tiles || device().max_buffer_bytes < int64_t{8} << 30) {
    GTEST_SKIP() << "it needs a large GPU";
  }
  constexpr int64_t objects = (int64_t{1} << 27) + 5;
  const auto generate = [](Value i, Appender append) {
    for_(33, [&](Value j) { append("bytes", (33 * i + j) % 251); });
  };
  const List list = build_lists(objects, {{"bytes", uint8}}, generate).at("bytes");
  ASSERT_EQ(list.lists.size(), 33 * objects);
  EXPECT_EQ(sum(Source(objects + 1, [&](Value i) { return list.starts[i] != 33 * i; })).item<int>(), 0);
  EXPECT_EQ(sum(Source(33 * objects, [&](Value k) { return list.lists[k] != k % 251; })).item<int>(), 0);
  EXPECT_ERROR(ValueError, build_lists(objects, {{"bytes", uint8}}, generate, {.index_type = int32}), "int64");
}

}  // namespace
}  // namespace treadle::test

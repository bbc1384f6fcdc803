#include "treadle/array/exchange.hpp"

#include <numeric>

#include "array/exchange.hpp"
#include "fixtures.hpp"

namespace treadle::test {
namespace {

/// Several tiles and chunks, so that a missed overlap shows in any order of execution.
constexpr int many = 40000;

Ints counted(int count) {
  Ints elements(count);
  std::iota(elements.begin(), elements.end(), 0);
  return elements;
}

/// A plain Buffer stands in for another library's memory.
class Exchange : public testing::Test {
 protected:
  void SetUp() override {
    if (!detail::has_addresses(Device::current())) GTEST_SKIP();
    memory->write(counted(many).data(), memory->size());
    synchronize();
  }

  RawArray raw(int64_t first, Shape shape, Strides strides = {}) const {
    return {static_cast<int32_t*>(memory->native_handle()) + first, int32, std::move(shape), std::move(strides)};
  }

  std::shared_ptr<Buffer> memory = std::make_shared<Buffer>(4 * many);
};

TEST_F(Exchange, BorrowsAnyStrides) {
  EXPECT_TRUE(is(borrow_memory(raw(1, {2, 2})), {2, 2}, {1, 2, 3, 4}));
  EXPECT_TRUE(is(borrow_memory(raw(9, {2, 2}, {-1, -4})), {2, 2}, {9, 5, 8, 4}));
  EXPECT_TRUE(is(borrow_memory(raw(7, {})), {}, {7}));
  EXPECT_TRUE(is(borrow_memory({.dtype = int32, .shape = {0, 3}}), {0, 3}, {}));
}

TEST_F(Exchange, SeesOverlapsBetweenBorrowings) {
  borrow_memory(raw(0, many)).assign(borrow_memory(raw(many - 1, many, -1)));
  borrow_memory(raw(1, many - 1)).assign(borrow_memory(raw(0, many - 1)));
  Ints expected = counted(many);
  for (int32_t& element : expected) element = std::min(many - element, many - 1);
  EXPECT_TRUE(holds(borrow_memory(raw(0, many)), expected));
}

TEST_F(Exchange, SeesOverlapsWithMemoryThatWasLent) {
  const Array own = asarray(counted(many));
  const Loan loan(own.slice({.step = -1}));
  own.assign(borrow_memory(loan.raw()));
  Ints expected = counted(many);
  std::ranges::reverse(expected);
  EXPECT_TRUE(holds(own, expected));
}

TEST_F(Exchange, KeepsTheOwnerForViewsAndQueuedWork) {
  const std::weak_ptr<Buffer> owner = memory;
  Array view = borrow_memory(raw(0, many), memory).slice({1, 3});
  memory.reset();
  const Array doubled = view + view;
  EXPECT_FALSE(owner.expired());
  view = {};
  EXPECT_TRUE(is(doubled, 2, {2, 4}));
  synchronize();
  EXPECT_TRUE(owner.expired());
}

TEST_F(Exchange, ArithmeticIsEagerOnlyDuringALoan) {
  const Array own = asarray(counted(3)), earlier = own + own;
  std::optional<Loan> loan;
  EXPECT_EQ(launches_of([&] { loan.emplace(own); }), 1);
  EXPECT_EQ(launches_of([&] { (void)(own + own); }), 1);
  loan.reset();
  EXPECT_EQ(launches_of([&] { (void)(own + own); }), 0);
  EXPECT_TRUE(is(earlier, 3, {0, 2, 4}));
}

TEST_F(Exchange, RefusesWritesToReadOnlyMemory) {
  RawArray fixed = raw(0, 3);
  fixed.is_writeable = false;
  EXPECT_ERROR(ValueError, borrow_memory(fixed).assign(asarray({5, 5, 5})), "read-only");
  EXPECT_FALSE(Loan(borrow_memory(fixed)).raw().is_writeable);
  EXPECT_FALSE(borrow_memory(raw(0, 3, 0)).is_writeable());
}

TEST_F(Exchange, RefusesWhatCannotBeAnArray) {
  RawArray odd = raw(1, 2);
  odd.dtype = int64;
  EXPECT_ERROR(ValueError, borrow_memory(odd), "not a multiple of 8");
  EXPECT_ERROR(ValueError, borrow_memory({.dtype = int32, .shape = 2}), "no array at");
  EXPECT_ERROR(ValueError, borrow_memory(raw(0, 3, int64_t{1} << 62)), "no array at");
  EXPECT_ERROR(ValueError, borrow_memory(raw(0, {2, 2}, 1)), "differ in length");
  EXPECT_ERROR(TypeError, borrow_memory({.shape = 2}), "cannot be of");
  EXPECT_ERROR(ValueError, borrow_memory(raw(0, 2)).buffer(), "Loan");
}

TEST(ExchangeOfStreams, WorksOnlyWhereThereAreAny) {
  const Queue theirs(Device::current());
  if (!Device::current().id().starts_with("cuda")) {
    EXPECT_ERROR(ValueError, borrow_stream(theirs.native_handle()), "only CUDA");
    return;
  }
  const Use use(borrow_stream(theirs.native_handle()));
  EXPECT_EQ(Queue::current().native_handle(), theirs.native_handle());
  EXPECT_TRUE(is(counting(3), 3, {0, 1, 2}));
}

}  // namespace
}  // namespace treadle::test

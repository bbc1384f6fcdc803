// The faults that sim reports, and the correct kernels near them that it must not.
#include "host/rig.hpp"

namespace treadle::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class SimChecks : public testing::Test {
 protected:
  /// Runs three groups of 64 items, with an int of `x` and of local memory for each item.
  std::vector<int> run(const std::string& body) { return rig.run({body, 64, true}, {3, 256}, 192); }

  /// Whatever a test did, the device still works.
  void TearDown() override {
    EXPECT_NO_THROW(rig.stream->synchronize());
    const auto x = rig.zeros(192);
    static const auto healthy = rig.build({"local[item] = 1; tr_barrier(); x[i] = tr_shuffle(local[0], 3);", 64, true});
    rig.launch(*healthy, {3, 256}, x);
    EXPECT_THAT(rig.read(x), Each(1));
  }

  Rig rig{"sim"};
};

TEST_F(SimChecks, NamesAnOutOfBoundsStore) {
  EXPECT_ERROR(DeviceError, run("tr_site = 2; x[i + 1] = 1;"),
               "sim: out-of-bounds write in kernel probe, group 2, item 63 at second.cpp:2: 4 bytes at byte 768 "
               "(element 192) of `x`, which has bytes 0 to 767");
}

TEST_F(SimChecks, TheBadAccessDoesNotHappenAndIsReportedOnce) {
  const auto whole = rig.array({1, 2, 3, 4});
  auto middle = whole;
  middle.address.offset = middle.begin = 4;
  middle.end = 12;
  const auto kernel = rig.build({.body = "y[n] = 9;"});
  rig.launch(*kernel, {.n = -1}, rig.zeros(4), middle);
  rig.launch(*kernel, {.n = 2}, rig.zeros(4), middle);
  EXPECT_ERROR(DeviceError, rig.stream->synchronize(), "(element -1) of `y`", "bytes 0 to 7");
  EXPECT_THAT(rig.read(whole), ElementsAre(1, 2, 3, 4));
}

TEST_F(SimChecks, NamesOtherBadAddresses) {
  EXPECT_ERROR(DeviceError, run("x[i] = y[0];"), "out-of-bounds read", "`y`, which is empty");
  EXPECT_ERROR(DeviceError, run("local[item + 1] = 1;"), "item 63", "(element 64) of local memory");
  EXPECT_ERROR(DeviceError, run("TR_LOCAL_VARIABLE(int, a, [63], 0); a[item] = 1;"), "(element 63) of a __local");
  EXPECT_ERROR(DeviceError, run("TR_LOCAL_VARIABLE(int, a, [99999], 0);"), "too much local memory", "399996");
}

TEST_F(SimChecks, NamesABadIndex) {
  EXPECT_ERROR(DeviceError, run("x[tr_checked(i, 191, 1)] = 1;"), "group 2, item 63 at first.cpp:1", "index 191",
               "extent 191");
}

TEST_F(SimChecks, KeepsEachItemsSiteWhileOthersRun) {
  EXPECT_ERROR(DeviceError, run("tr_site = item == 9 ? 1 : 2; tr_barrier(); if (item == 9) x[-1] = 0;"), "first.cpp:1");
}

TEST_F(SimChecks, FindsDivergentBarriers) {
  EXPECT_ERROR(DeviceError, run("if (item == 5) return; tr_site = 1; tr_barrier();"), "divergent barrier",
               "item 0 at first.cpp:1", "item 5 has returned");
  EXPECT_ERROR(DeviceError, run("if (item < 9) { tr_site = 1; tr_barrier(); } else { tr_site = 2; tr_barrier(); }"),
               "item 0 at first.cpp:1", "item 9 waits at another barrier at second.cpp:2");
}

TEST_F(SimChecks, FindsDivergentSubgroupOperations) {
  EXPECT_ERROR(DeviceError, run("if (item != 40) tr_shuffle(1, 0); tr_barrier();"), "divergent subgroup operation",
               "item 32", "at a shuffle", "item 40 waits at a barrier");
  EXPECT_ERROR(DeviceError, run("if (item % 2) tr_ballot(1); else tr_ballot(0);"), "another ballot");
  EXPECT_ERROR(DeviceError, rig.run({"tr_ballot(1);", 40, true}, {}, 1), "only 8 items");
  EXPECT_EQ(run("if (item < 32) x[i] = tr_shuffle(7, 0);"), tabulate(192, [](int i) { return i % 64 < 32 ? 7 : 0; }));
}

TEST_F(SimChecks, FindsAMissingBarrier) {
  EXPECT_ERROR(DeviceError, run("tr_site = 1; local[item] = 1; x[i] = local[63 - item];"), "local-memory race",
               "first.cpp:1", "put a barrier");
  EXPECT_ERROR(DeviceError, run("local[item] = 1; tr_barrier(); x[i] = local[0]; if (!item) local[0] = 2;"), "race");
  EXPECT_ERROR(DeviceError, run("local[0] = item;"), "its write of 4 bytes at byte 0", "the write by item");
}

TEST_F(SimChecks, OnlyASubgroupBarrierOrdersLanesAndOnlyItsOwn) {
  EXPECT_THAT(run("local[item] = 1; tr_subgroup_barrier(); x[i] = local[item ^ 31];"), Each(1));
  EXPECT_ERROR(DeviceError, run("local[item] = 1; tr_subgroup_barrier(); x[i] = local[item ^ 32];"), "race");
  EXPECT_ERROR(DeviceError, run("local[item] = 1; tr_shuffle(0, 0); x[i] = local[item ^ 1];"), "race");
  EXPECT_ERROR(DeviceError, run("x[i] = local[0]; tr_subgroup_barrier(); if (!item) local[0] = 1;"), "race");
}

TEST_F(SimChecks, RacesAreBetweenBytes) {
  EXPECT_THAT(run("((char*)local)[item] = 1; tr_barrier(); x[i] = local[item / 4];"), Each(0x01010101));
  EXPECT_ERROR(DeviceError, run("local[item] = 1; if (!item) ((char*)local)[7] = 1;"), "race");
}

TEST_F(SimChecks, AtomicsRaceOnlyWithPlainAccesses) {
  EXPECT_THAT(run("if (!item) *local = 0; tr_barrier(); tr_atomic_add(local, 1); tr_barrier();"
                  "x[i] = item % 2 ? *local : tr_atomic_load(local);"),
              Each(64));
  EXPECT_ERROR(DeviceError, run("if (!item) *local = 0; tr_atomic_add(local, 1);"), "race", "atomic write");
  EXPECT_ERROR(DeviceError, run("tr_atomic_add(local, 1); if (!item) x[i] = *local;"), "race", "atomic write");
}

TEST_F(SimChecks, FindsADeadlock) {
  const TestKernel wait_for_all = {.body = "tr_atomic_add(x, 1); while (tr_atomic_load(x) < n) tr_pause();"};
  EXPECT_THAT(rig.run(wait_for_all, {.groups = 40, .n = 40}, 1), ElementsAre(40));
  EXPECT_ERROR(DeviceError, rig.run(wait_for_all, {.groups = 41, .n = 41}, 1), "deadlock", "groups that have started");
  EXPECT_ERROR(DeviceError, Rig("sim:minimal").run(wait_for_all, {.groups = 2, .n = 2}, 1), "deadlock", "cannot wait");
}

TEST_F(SimChecks, PoisonsFreshMemory) {
  EXPECT_THAT(rig.run({.body = "x[i] = *local; *local = 0;"}, {100, 4}, 100), Each(static_cast<int>(0xf5f5f5f5)));
  auto* fresh = static_cast<unsigned char*>(rig.backend->allocate(10));
  EXPECT_THAT(std::vector(fresh, fresh + 10), Each(0xf5));
  rig.backend->free(fresh, 10);
}

TEST_F(SimChecks, RefusesWhatTheDeviceLacks) {
  EXPECT_ERROR(DeviceError, detail::open_sim("huge"), "huge", "sim:wide");
  EXPECT_ERROR(DeviceError, Rig("sim:minimal").run({"", 512}, {}, 1), "512 items", "256");
}

}  // namespace
}  // namespace treadle::test

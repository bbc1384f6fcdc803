#include <fstream>

#include "reference.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

namespace fs = std::filesystem;

/// The problem of the stored checkpoint, which was stopped after two of its four samples.
pde::Options saved_to(const fs::path& path) {
  pde::Options options{1, 16, 0, {.seed = 7, .sources = 1}, {{"z", first_component()}}, 4, true};
  options.observables["z"].per_trajectory = true;
  options.checkpoint = path;
  return options;
}

pde::Run stop_halfway(pde::Options options) {
  options.progress = [](const pde::Run& run) { return run.end >= 0.5; };
  return pde::evolve(kubo_start(5), kubo(), options);
}

/// Also checks that it does not start afresh.
pde::Run resume(pde::Options options) {
  options.progress = [](const pde::Run& run) {
    EXPECT_GE(run.end, 0.5);
    return false;
  };
  return pde::evolve(kubo_start(5), kubo(), options);
}

void write_file(const fs::path& path, const std::string& bytes) { std::ofstream(path, std::ios::binary) << bytes; }

TEST(Checkpoints, AResumedRunHasTheSameBits) {
  for (const bool is_adaptive : {false, true}) {
    const TemporaryDirectory folder;
    pde::Options options = saved_to(folder.path / "run");
    if (is_adaptive) options.tol = 1e-4;
    EXPECT_FALSE(stop_halfway(options).is_complete);
    options.noise.seed.reset();
    const pde::Run resumed = resume(options), reloaded = resume(options);
    EXPECT_EQ(folder.files().size(), 1);

    options.checkpoint.clear(), options.noise.seed = 7;
    const pde::Run unbroken = pde::evolve(kubo_start(5), kubo(), options);
    for (const pde::Run& run : {resumed, reloaded}) {
      EXPECT_EQ(to_host(run.state), to_host(unbroken.state));
      EXPECT_EQ(std::tie(run.steps, run.times, run.errors), std::tie(unbroken.steps, unbroken.times, unbroken.errors));
      const pde::Samples &found = run.samples.at("z"), &expected = unbroken.samples.at("z");
      EXPECT_EQ(to_host(found.values.value()), to_host(expected.values.value()));
      EXPECT_EQ(to_host(found.standard_error), to_host(expected.standard_error));
      EXPECT_EQ(found.weak_errors, expected.weak_errors);
    }
  }
}

TEST(Checkpoints, Version1StaysReadable) {
  if (!has_doubles()) GTEST_SKIP() << "it is in double precision";
  const TemporaryDirectory folder;
  fs::copy_file(fs::path(TREADLE_TESTS_DIR) / "pde" / "version1.checkpoint", folder.path / "run");
  const pde::Run resumed = resume(saved_to(folder.path / "run")),
                 fresh = pde::evolve(kubo_start(5), kubo(), saved_to(""));
  EXPECT_LT(distance(resumed.state, fresh.state), 1e-13);
  EXPECT_LT(distance(resumed.samples.at("z").mean, fresh.samples.at("z").mean), 1e-13);
  EXPECT_EQ(resumed.times, fresh.times);
}

TEST(Checkpoints, AnotherProblemIsRefused) {
  const TemporaryDirectory folder;
  const pde::Options options{.time = 0.1, .steps = 2, .checkpoint = folder.path / "run"};
  const Array psi = to_device(gaussian(2), 128, best_type());
  pde::evolve(psi, schroedinger(20, 1, 2), options);
  const std::string saved = read_file(options.checkpoint);
  EXPECT_ERROR(ValueError, pde::evolve(psi, schroedinger(21, 1, 2), options), "another problem", "box");
  EXPECT_ERROR(ValueError, pde::evolve(psi, schroedinger(20, 1, 0, 2), options), "equation or parameter");
  EXPECT_ERROR(ValueError, pde::evolve(to_device(gaussian(1), 128, best_type()), schroedinger(20, 1, 2), options),
               "state");
  pde::Options longer = options;
  longer.steps = 4;
  EXPECT_ERROR(ValueError, pde::evolve(psi, schroedinger(20, 1, 2), longer), "steps");
  EXPECT_EQ(read_file(options.checkpoint), saved);

  pde::Options reseeded = saved_to(folder.path / "noisy");
  stop_halfway(reseeded);
  reseeded.noise.seed = 8;
  EXPECT_ERROR(ValueError, resume(reseeded), "the seed 7");
}

TEST(Checkpoints, DamageIsNoticed) {
  const TemporaryDirectory folder;
  const pde::Options options = saved_to(folder.path / "run");
  stop_halfway(options);
  const std::string good = read_file(options.checkpoint);
  for (size_t at = 0; at < good.size(); at += 37) {
    std::string flipped = good;
    flipped[at] ^= 4;
    for (const std::string& bad : {flipped, good.substr(0, at)}) {
      write_file(options.checkpoint, bad);
      EXPECT_ERROR(Error, resume(options), options.checkpoint.string()) << at;
    }
  }
  write_file(options.checkpoint, "Treadle PDE checkpoint 2\n");
  EXPECT_ERROR(FileError, resume(options), "another version");
  EXPECT_ERROR(FileError, resume(saved_to(folder.path / "missing" / "run")), "cannot create");
}

TEST(Checkpoints, AHugeBlockIsRefusedUnread) {
  const TemporaryDirectory folder;
  // So many samples allow two terabytes of times.
  pde::Options options{1, int64_t{1} << 38, 0, {.seed = 7, .sources = 1}, {}, int64_t{1} << 38};
  options.checkpoint = folder.path / "run";
  options.progress = [](const pde::Run&) { return true; };
  pde::evolve(kubo_start(5), kubo(), options);

  // The times follow nine digests and four numbers, each behind its length.
  std::string bytes = read_file(options.checkpoint);
  const size_t at = bytes.find('\n') + 1 + 9 * 24 + 4 * 16;
  ASSERT_EQ(bytes[at], sizeof(double));
  bytes[at + 5] = 1;
  write_file(options.checkpoint, bytes);
  EXPECT_ERROR(FileError, pde::evolve(kubo_start(5), kubo(), options), "damaged");
}

}  // namespace
}  // namespace treadle::test

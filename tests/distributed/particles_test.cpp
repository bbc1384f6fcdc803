#include <numeric>

#include "world.hpp"

namespace treadle::test {
namespace {

using particles::Boundary;
using particles::Cell;
using particles::ParticleSet;

/// Each particle's "id" is its row among these.
struct Crowd {
  ParticleSet own_set(Cut cut) const {
    std::vector<int32_t> ids(size());
    std::iota(ids.begin(), ids.end(), 0);
    return ParticleSet({{"position", own_block(points(), cut)}, {"id", asarray(own_part(ids, cut))}});
  }
  int64_t size() const { return std::ssize(coordinates) / ndim; }
  Array points() const { return asarray(coordinates.data(), {size(), ndim}, float32); }
  std::vector<float> positions_of(const std::vector<int32_t>& ids) const {
    std::vector<float> rows;
    for (const int64_t id : ids) rows.insert(rows.end(), &coordinates[id * ndim], &coordinates[id * ndim] + ndim);
    return rows;
  }

  /// Each particle has its own position, and is a real one on exactly one rank.
  void expect_intact(const ParticleSet& set, int64_t own) const {
    EXPECT_TRUE(holds(set["position"], positions_of(set["id"].to_vector<int32_t>())));
    std::vector<int32_t> tags(own, particles::Tag::real), all(size());
    tags.resize(set.size(), particles::Tag::remote);
    EXPECT_TRUE(holds(set["tag"], tags));
    std::iota(all.begin(), all.end(), 0);
    std::vector<int32_t> found = across::gather(set["id"].slice({0, own}), world()).to_vector<int32_t>();
    std::ranges::sort(found);
    EXPECT_EQ(found, all);
  }

  std::vector<float> coordinates;
  int ndim = 3;
};

Crowd scattered(int64_t count, double low, double high, int ndim = 3) {
  return {random_numbers<float>(count * ndim, low, high), ndim};
}

/// The sorted (i, j, shift) of the rows whose points are `wanted`, with the points as their ids.
std::vector<std::vector<int32_t>> pairs_of(const particles::NeighborList& list, const std::vector<int32_t>& ids,
                                           const std::vector<bool>& wanted, int ndim, bool has_shifts) {
  const std::vector<int64_t> starts = list.starts.to_vector<int64_t>();
  const std::vector<int32_t> indices = list.indices.to_vector<int32_t>();
  const std::vector<int32_t> shifts =
      has_shifts && list.shifts ? list.shifts->to_vector<int32_t>() : std::vector<int32_t>(indices.size() * ndim);
  std::vector<std::vector<int32_t>> pairs;
  for (size_t row = 0; row + 1 < starts.size(); ++row) {
    for (int64_t k = starts[row]; wanted[ids[row]] && k < starts[row + 1]; ++k) {
      pairs.push_back({ids[row], ids[indices[k]]});
      pairs.back().insert(pairs.back().end(), &shifts[k * ndim], &shifts[k * ndim] + ndim);
    }
  }
  std::ranges::sort(pairs);
  return pairs;
}

/// Compares with the search of one device.
void check_neighbors(const Crowd& crowd, double radius, const std::optional<Cell>& cell, Cut cut = Cut::ragged) {
  ParticleSet set = crowd.own_set(cut);
  across::Decomposition domains(set, world(), {.cell = cell});
  EXPECT_EQ(set.size(), world().block(crowd.size()).size());
  const auto [halo, list] = domains.neighbors(set, radius, {.include_self = false});
  crowd.expect_intact(set, halo.start());
  EXPECT_EQ(halo.start() + halo.size(), set.size());
  EXPECT_EQ(list.starts.size(), halo.start() + 1);

  const std::vector<int32_t> ids = set["id"].to_vector<int32_t>();
  const std::vector<int32_t> by_index =
      across::gather(set["id"].slice({0, halo.start()}), world()).to_vector<int32_t>();
  std::vector<int32_t> named, all(crowd.size());
  for (const int64_t index : halo.global_indices().to_vector<int64_t>()) named.push_back(by_index.at(index));
  EXPECT_EQ(named, ids);

  std::vector<bool> is_own(crowd.size());
  for (int64_t k = 0; k < halo.start(); ++k) is_own[ids[k]] = true;
  std::iota(all.begin(), all.end(), 0);
  const auto whole = particles::neighbors(crowd.points(), radius, {.cell = cell}, {.include_self = false});
  EXPECT_TRUE(pairs_of(list, ids, is_own, crowd.ndim, cell.has_value()) ==
              pairs_of(whole, all, is_own, crowd.ndim, cell.has_value()));
}

bool skips_particles() { return !is_thorough() && (is_sim() || compiles_slowly()); }

TEST(Domains, FindTheNeighborsThatOneDeviceDoes) {
  if (skips_particles()) GTEST_SKIP();
  const Cell box({10, 10, 10});
  check_neighbors(scattered(900, 0, 10), 1, box);
  check_neighbors(scattered(300, -25, 35), 2, Cell({10, 10, 10}, {Boundary::periodic}, {-3, 1, 2}), Cut::all_on_last);
  check_neighbors(scattered(9, 0, 10), 12, box);
  check_neighbors({std::vector<float>(120, 9.999F)}, 1, box);
  for (const int64_t count : {0, 1, 3}) check_neighbors(scattered(count, 0, 10), 6, box);
  if (!is_thorough()) return;
  check_neighbors(scattered(900, -4, 12), 1.5,
                  Cell({{9, 0, 0}, {7, 6, 0}, {-3, 2, 30}}, {Boundary::periodic, Boundary::periodic, Boundary::open}));
  check_neighbors(scattered(900, 1000, 1010), 1, std::nullopt);
  check_neighbors(scattered(900, 0, 20, 2), 0.7, Cell({20, 3}));
}

TEST(Domains, FollowParticlesThatMove) {
  if (skips_particles()) GTEST_SKIP();
  Crowd crowd = scattered(900, 0, 10);
  ParticleSet set = crowd.own_set(Cut::even);
  set.add_constant("mass", asarray({2.0F}));
  across::Decomposition domains(set, world(), {.cell = Cell({10, 10, 10})});
  const auto move_all = [&](const std::function<float(float)>& move) {
    std::ranges::transform(crowd.coordinates, crowd.coordinates.begin(), move);
    set["position"].assign(asarray(crowd.positions_of(set["id"].to_vector<int32_t>())).reshape({set.size(), 3}));
  };

  const across::Halo halo = domains.update_halo(set, 0.25);
  EXPECT_EQ(halo.size() > 0, world().size() > 1);
  // No more than a layer of that width around the whole cell would hold.
  EXPECT_LE(halo.size(), 900 * 6 * 0.25 / 10);
  move_all([](float x) { return x + 0.3F; });
  set["position"].slice({halo.start()}).assign(asarray(std::vector<float>(3 * halo.size())).reshape({halo.size(), 3}));
  halo.refresh(set, {"position"});
  crowd.expect_intact(set, halo.start());

  const int64_t before = world().bytes_sent();
  domains.migrate(set);
  const int64_t migrants = (world().bytes_sent() - before) / 16;
  EXPECT_EQ(migrants > 0, world().size() > 1);
  EXPECT_LE(migrants, set.size() / 4);
  crowd.expect_intact(set, set.size());
  if (world().size() > 1) {
    EXPECT_ERROR(ValueError, halo.refresh(set), "changed");
  }

  // A collapse into one corner would put all on one rank.
  move_all([](float x) { return x / 10; });
  domains.migrate(set);
  EXPECT_EQ(set.size(), world().block(900).size());
  crowd.expect_intact(set, set.size());
  EXPECT_EQ(set["mass"].item<float>(), 2);
}

TEST(Domains, RefuseBadInputOnOneRankAndChangeNothing) {
  if (skips_particles()) GTEST_SKIP();
  Crowd crowd = scattered(900, 0, 10);
  ParticleSet set = crowd.own_set(Cut::even), other = set;
  across::Decomposition domains(set, world(), {.cell = Cell({10, 10, 10})});
  EXPECT_ERROR(ValueError, domains.update_halo(set, is_last_rank() ? -1 : 1), "update_halo", "-1");
  EXPECT_ERROR(ValueError, domains.neighbors(set, 1, {.capacity = 5}), "capacity");
  crowd.expect_intact(set, set.size());
  EXPECT_ERROR(ValueError, across::Decomposition(set, world(), {.position = is_last_rank() ? "x" : "position"}),
               "\"x\"");
  if (world().size() > 1) {
    EXPECT_ERROR(ValueError, domains.update_halo(set, 1 + world().rank()), "a width of 1", "a width of 2");
    ParticleSet twin = set;
    const across::Halo wide = domains.update_halo(twin, 2), narrow = domains.update_halo(set, 1);
    EXPECT_ERROR(ValueError, is_last_rank() ? wide.refresh(twin) : narrow.refresh(set), "must agree", "of halo");
    if (is_last_rank()) other.drop("id");
    EXPECT_ERROR(ValueError, domains.migrate(other), "must agree", "id:int32");
  }
  crowd.coordinates.back() = not_a_number;
  other = crowd.own_set(Cut::even);
  EXPECT_ERROR(ValueError, domains.balance(other), "nan", "finite");
}

}  // namespace
}  // namespace treadle::test

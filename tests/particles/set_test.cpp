#include "particles/crowds.hpp"

namespace treadle::test {
namespace {

using testing::ElementsAre;

/// Both sides of a group's rows and of a chunk's.
const Indices crowd_sizes = {0, 1, 2, 255, 256, 257, 4095, 4097, 16385};

Indices aligned(Indices map, const Crowd& crowd) {
  std::stable_partition(map.begin(), map.end(), [&](int64_t i) { return crowd.tag[i] == Tag::real; });
  return map;
}

TEST(Set, DescribesItsPropertiesAndConstants) {
  ParticleSet set(2);
  const Array given = asarray({1, 2, 3, 4, 5, 6, 7, 8});
  set.add("stress", given.reshape({2, 2, 2}));
  set.add("force", float32, {.stride = 3});
  set.add_constant("totals", given);
  EXPECT_THAT(set.properties(), ElementsAre("force", "stress", "tag"));
  EXPECT_THAT(set.constants(), ElementsAre("totals"));
  EXPECT_EQ(set.stride("stress"), 4);
  EXPECT_EQ(set["stress"].shape(), Shape({2, 2, 2}));
  EXPECT_TRUE(holds(set["force"], std::vector<float>(6)));
  EXPECT_TRUE(holds(set["tag"], std::vector{Tag::real, Tag::real}));

  given.assign(zeros(8, int32));
  EXPECT_TRUE(holds(set["stress"], std::vector{1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_TRUE(holds(set["totals"], std::vector{1, 2, 3, 4, 5, 6, 7, 8}));
  set.drop("totals");
  set.drop("force");
  EXPECT_FALSE(set.contains("totals") || set.contains("force"));
}

TEST(Set, RemovesAndAlignsTheWorkedCases) {
  Crowd crowd = Crowd::at({{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {9, 10, 11}, {12, 13, 14}});
  ParticleSet set = crowd.set();
  const auto [removed, survivors] = set.remove_if(asarray({0, 1, 0, 0, 1}));
  EXPECT_EQ(removed, 2);
  EXPECT_TRUE(holds(survivors, Indices{0, 2, 3}));
  EXPECT_TRUE(holds(set["position"], std::vector<float>{0, 1, 2, 6, 7, 8, 9, 10, 11}));

  crowd.tag = {2, 0, 1, 0, 2};
  set = crowd.set();
  const auto [real, map] = set.align();
  EXPECT_EQ(real, 2);
  EXPECT_TRUE(holds(map, Indices{1, 3, 0, 2, 4}));
  expect_crowd(set, crowd.taken({1, 3, 0, 2, 4}));
}

TEST(Set, RemovesAndAlignsAtEverySize) {
  for (const int64_t size : crowd_sizes) {
    SCOPED_TRACE(size);
    const Crowd crowd = Crowd::random(size);
    const auto check = [&](const auto& removes, const auto& is_removed) {
      for (const bool align : {false, true}) {
        ParticleSet set = crowd.set();
        Indices map = in_order(size);
        std::erase_if(map, is_removed);
        if (align) map = aligned(map, crowd);
        const particles::Rearrangement done = removes(set, particles::RemoveOptions{align});
        EXPECT_EQ(done.count, size - std::ssize(map));
        EXPECT_TRUE(holds(done.map, map));
        expect_crowd(set, crowd.taken(map));
      }
    };
    // None, some and all, by values other than 1.
    for (const double least : {0.0, -1.0, -5.0}) {
      const auto mask = random_numbers<int32_t>(size, least, least + (least == -1 ? 3 : 1));
      check([&](ParticleSet& set, auto options) { return set.remove_if(asarray(mask), options); },
            [&](int64_t i) { return mask[i] != 0; });
    }
    const auto indices = random_numbers<int64_t>(size, -static_cast<double>(size), static_cast<double>(size));
    std::vector<bool> is_named(size);
    for (const int64_t index : indices) is_named[(index + size) % size] = true;
    check([&](ParticleSet& set, auto options) { return set.remove(asarray(indices), options); },
          [&](int64_t i) { return is_named[i]; });
    check([&](ParticleSet& set, auto options) { return set.remove_tagged(Tag::remote, options); },
          [&](int64_t i) { return crowd.tag[i] == Tag::remote; });

    ParticleSet set = crowd.set();
    EXPECT_EQ(set.align().count, std::ranges::count(crowd.tag, Tag::real));
    expect_crowd(set, crowd.taken(aligned(in_order(size), crowd)));
    const Array before = set["h"];
    EXPECT_TRUE(holds(set.align().map, in_order(size)));
    EXPECT_EQ(set["h"].code(), before.code());
  }
}

TEST(Set, AppendsAndResizesAtEverySize) {
  for (const int64_t size : crowd_sizes) {
    SCOPED_TRACE(size);
    Crowd crowd = Crowd::random(size);
    ParticleSet set = crowd.set();
    set.append(set);
    crowd.append(Crowd(crowd));
    expect_crowd(set, crowd);

    // These values are flat, and start within their array.
    Crowd more = Crowd::random(size, 5);
    std::vector<float> padded = more.position;
    padded.insert(padded.begin(), -1);
    set.append({{"position", asarray(padded).slice({1})}, {"tag", asarray(more.tag)}});
    more.velocity.assign(3 * size, 0), more.h.assign(size, 7);
    crowd.append(more);
    expect_crowd(set, crowd);

    set.resize(size);
    set.resize(size + 1);
    crowd = crowd.taken(in_order(size));
    crowd.append({{0, 0, 0}, {0, 0, 0}, {7}, {Tag::real}});
    expect_crowd(set, crowd);
  }
}

TEST(Set, ExtractsAndPermutesAtEverySize) {
  for (const int64_t size : crowd_sizes) {
    SCOPED_TRACE(size);
    const Crowd crowd = Crowd::random(size);
    ParticleSet set = crowd.set();
    set.add_constant("total", asarray({1.5F}));
    const auto repeating = random_numbers<int64_t>(2 * size, 0, static_cast<double>(size));
    const ParticleSet extracted = set.extract(asarray(repeating)), copied = set.copy();
    set["total"].assign(zeros(1, float32));
    expect_crowd(extracted, crowd.taken(repeating));
    EXPECT_EQ(extracted["total"].item<float>() + copied["total"].item<float>(), 3);

    Indices order = in_order(size);
    std::shuffle(order.begin(), order.end(), std::mt19937(size));
    set.permute(asarray(order));
    set["h"].assign(asarray(crowd.taken(order).h));
    expect_crowd(set, crowd.taken(order));
    expect_crowd(copied, crowd);
  }
}

TEST(Set, MovesRowsOfAnyLengthTogether) {
  constexpr int size = 300;
  // Words of each size, rows that are unrolled and rows that are not, and one that fills a group by itself.
  std::vector<int64_t> strides = {1, 6, 8, 20, 32, 1001};
  if (is_thorough()) {
    strides.push_back(20001);
    for (int stride = 33; stride < 100; ++stride) strides.push_back(stride);
  }
  ParticleSet set(size);
  const auto bytes = [](int64_t stride) { return random_numbers<uint8_t>(size * stride, 0, 256, stride); };
  for (const int64_t stride : strides) set.add(std::to_string(stride), asarray(bytes(stride)), {.stride = stride});
  const auto rows = random_numbers<int64_t>(2 * size, 0, size);
  const Array indices = asarray(rows);
  const int64_t at_once = std::min<int64_t>(64, (device().max_argument_bytes - 64) / 40);
  // One launch checks the indices.
  EXPECT_EQ(launches_of([&] { set = set.extract(indices); }), 1 + (std::ssize(strides) + at_once) / at_once);
  for (const int64_t stride : strides) {
    EXPECT_TRUE(holds(set[std::to_string(stride)], Crowd::rows_of(bytes(stride), stride, rows))) << stride;
  }
}

TEST(Set, SplitsItsMovesAtTheLimitOfTheArguments) {
  const Override limit(const_cast<Capabilities&>(device()).max_argument_bytes, 64 + 4 * 40);
  const Crowd crowd = Crowd::random(9);
  ParticleSet set = crowd.set();
  for (const char* name : {"a", "b", "c", "d"}) set.add(name, asarray(crowd.velocity), {.stride = 3});
  const Indices rows = {8, 0, 3};
  const Array indices = asarray(rows);
  EXPECT_EQ(launches_of([&] { set = set.extract(indices); }), 3);
  expect_crowd(set, crowd.taken(rows));
  for (const char* name : {"a", "b", "c", "d"}) EXPECT_TRUE(holds(set[name], crowd.taken(rows).velocity));
}

TEST(Set, RefusesBadInputAndLosesNothing) {
  const Crowd crowd = Crowd::random(5);
  ParticleSet set = crowd.set();
  const Array five = zeros(5, float32);
  EXPECT_ERROR(ValueError, set.append({{"h", five}, {"velocity", five}}), "append", "\"velocity\"", "(5, 3) or (15,)");
  EXPECT_ERROR(ValueError, set.append({{"position", zeros({5, 3}, float32)}, {"velocity", five}}), "(5, 3) or (15,)");
  EXPECT_ERROR(ValueError, set.append({{"velocity", five}}), "stride of 3");
  EXPECT_ERROR(ValueError, set.append({{"velocity", zeros({3, 5}, float32)}}), "(3, 5)");
  EXPECT_ERROR(ValueError, set.append({{"mass", five}}), "no property \"mass\"", "h, position, tag, velocity");
  EXPECT_ERROR(TypeError, set.append({{"tag", five}}), "int32", "float32");
  EXPECT_ERROR(IndexError, set.remove(asarray(Indices{0, 5})), "remove", "index 5");
  EXPECT_ERROR(IndexError, (void)set.extract(asarray(Indices{-6})), "extract", "index -6");
  EXPECT_ERROR(IndexError, ParticleSet().remove(asarray(Indices{0})), "length of 0");
  EXPECT_ERROR(TypeError, set.remove(zeros(5, bool_)), "flatnonzero");
  EXPECT_ERROR(ValueError, set.remove(zeros({1, 1}, int64)), "one axis");
  EXPECT_ERROR(ValueError, set.remove_if(zeros(4, int32)), "(4,)", "5 particles");
  EXPECT_ERROR(ValueError, set.permute(asarray(Indices{0, 1})), "2 indices");
  EXPECT_ERROR(ValueError, set.permute(asarray(Indices{0, 1, 2, 4, -1})), "leaves out 3");
  EXPECT_ERROR(ValueError, set.resize(-1), "-1");
  EXPECT_ERROR(MemoryError, set.resize(int64_t{1} << 50), "");
  EXPECT_ERROR(ValueError, set.add("h", float32), "already has \"h\"");
  EXPECT_ERROR(ValueError, set.add_constant("h", five), "already has \"h\"");
  EXPECT_ERROR(ValueError, set.add("m", float32, {.stride = 0}), "stride", "is 0");
  EXPECT_ERROR(ValueError, set.add("m", zeros(10, float32)), "(10,)", "5 particles");
  EXPECT_ERROR(TypeError, set.add("m", int32, {.fill_value = 0.5}), "fill_value");
  EXPECT_ERROR(ValueError, set.drop("tag"), "keeps");
  EXPECT_ERROR(ValueError, set.sort_in_space("h"), "(n, 2) or (n, 3)");
  EXPECT_ERROR(ValueError, ParticleSet({{"a", five}, {"b", zeros(4, float32)}}), "\"a\" has 5", "\"b\" has 4");
  EXPECT_THAT(set.properties(), ElementsAre("h", "position", "tag", "velocity"));
  expect_crowd(set, crowd);
}

TEST(Set, SortsAlongAMortonCurve) {
  if (compiles_slowly() && !is_thorough()) GTEST_SKIP() << "a sort takes this device seconds to compile";
  // Whole numbers up to 2^10, so that the host's cells are the device's.
  Crowd crowd = Crowd::random(1000);
  for (float& x : crowd.position) x = std::floor(x * 1023) - 500;
  crowd.position[0] = crowd.position[1] = crowd.position[2] = -500, crowd.position[3] = 524;
  const auto key = [&](int64_t i) {
    int64_t bits = crowd.tag[i] != Tag::real;
    for (int bit = 10; bit >= 0; --bit) {
      for (int axis = 0; axis < 3; ++axis) {
        const int halves = std::min(2 * static_cast<int>(crowd.position[3 * i + axis] + 500), 2047);
        bits = 2 * bits + (halves >> bit & 1);
      }
    }
    return bits;
  };
  Indices order = in_order(crowd.size());
  std::ranges::stable_sort(order, {}, key);
  ParticleSet set = crowd.set();
  EXPECT_TRUE(holds(set.sort_in_space(), order));
  expect_crowd(set, crowd.taken(order));

  EXPECT_EQ(Crowd().set().sort_in_space().size(), 0);
  crowd.position.assign(crowd.position.size(), 2);
  EXPECT_TRUE(holds(crowd.set().sort_in_space(), aligned(in_order(crowd.size()), crowd)));
  crowd.position[4] = not_a_number;
  EXPECT_ERROR(ValueError, crowd.set().sort_in_space(), "nan", "axis 1");
}

}  // namespace
}  // namespace treadle::test

// Particle sets and ghosts, with a position, a velocity, a mass and a tag: 32 bytes a particle.

#include <cmath>
#include <map>

#include "treadle/particles.hpp"
#include "work.hpp"

namespace bench {
namespace {

using tr::particles::ParticleSet;

/// The inputs are the four properties and then `choice`. Each run changes a fresh handle of the same set.
Work on_particles(int64_t size, const tr::Array& choice, const std::string& peer,
                  const std::function<void(ParticleSet&, const tr::Array& choice)>& change) {
  Work work{.inputs = {random_array({size, 3}, tr::float32, 1), random_array({size, 3}, tr::float32, 2),
                       random_array(size, tr::float32, 3), tr::zeros(size, tr::int32), choice},
            .outputs = {tr::zeros(0, tr::float32)}};
  if (!peer.empty()) {
    work.peers = {{"NumPy", Field::cpu, "particle_sets.numpy_" + peer},
                  {"PyTorch", Field::cuda, "particle_sets.torch_" + peer}};
  }
  work.ours = [change, sets = std::map<std::string, ParticleSet>()](const Arrays& in, Arrays& out) mutable {
    const std::string& device = in[0].device().id();
    if (!sets.contains(device)) {
      sets.emplace(device, ParticleSet({{"position", in[0]}, {"velocity", in[1]}, {"mass", in[2]}, {"tag", in[3]}}));
    }
    ParticleSet set = sets.at(device);
    change(set, in[4]);
    out[0] = set["position"];
  };
  return work;
}

Work permute_particles(int64_t size) {
  const tr::Array order = tr::argsort(random_array(size, tr::uint32, 4));
  Work work = on_particles(size, order, "permute", [](ParticleSet& set, const tr::Array& by) { set.permute(by); });
  work.is_right = [=, x = work.inputs[0]](const Arrays& out) { return are_equal(out[0], tr::take(x, order, 0)); };
  return work;
}

Work remove_particles(int64_t size) {
  const tr::Array mask = (random_array(size, tr::float32, 4) < 0.1).copy();
  Work work = on_particles(size, mask, "remove", [](ParticleSet& set, const tr::Array& by) { set.remove_if(by); });
  work.is_right = [=, x = work.inputs[0]](const Arrays& out) { return are_equal(out[0], tr::getitem(x, !mask)); };
  return work;
}

Work sort_particles(int64_t size) {
  Work work = on_particles(size, tr::zeros(0, tr::int32), "", [](ParticleSet& set, auto&) { set.sort_in_space(); });
  work.is_right = [=](const Arrays& out) {
    const tr::Array steps = tr::abs(out[0].slice({1}) - out[0].slice({0, -1}));
    return out[0].shape(0) == size && tr::mean(steps).item<double>() < 2 / std::cbrt(size);
  };
  return work;
}

Work make_ghosts(int64_t size) {
  static constexpr double width = 1.0 / 64;
  Work work = on_particles(size, tr::zeros(0, tr::int32), "", [](ParticleSet& set, auto&) {
    tr::particles::update_ghosts(set, tr::particles::Cell({1, 1, 1}), {.width = width});
  });
  work.is_right = [x = work.inputs[0]](const Arrays& out) {
    const tr::Array choices = 1 + ((x <= width) | (1 - x <= width));
    return out[0].shape(0) == tr::sum(tr::prod(choices, {1})).item<int64_t>();
  };
  return work;
}

void measure_particle_sets(Run& run) {
  const std::vector<int64_t> sizes = {large_size() / 16 + 7, 1 << 16};
  run.measure("particle set, random permutation", sizes, permute_particles);
  run.measure("particle set, remove a tenth", sizes, remove_particles);
  run.measure("particle set, sort in space", sizes, sort_particles);
  run.measure("particle set, update ghosts", sizes, make_ghosts);
}

const Suite particle_sets_suite("particle sets", measure_particle_sets);

}  // namespace
}  // namespace bench

#include "work.hpp"

#include <map>

#include "cuda.hpp"

namespace bench {
namespace {

std::map<std::string, void (*)(Run&)>& suites() {
  static std::map<std::string, void (*)(Run&)> all;
  return all;
}

/// A contender's own copies of the data.
struct Entry {
  Entry(const Work& work, tr::Device device) {
    for (const tr::Array& input : work.inputs) inputs.push_back(input.to_device(device).copy());
    for (const tr::Array& output : work.outputs) outputs.push_back(output.to_device(device).copy());
  }

  Arrays inputs, outputs;
};

bool competes(const Peer& peer) {
  const tr::Device device = tr::Device::current();
  if (peer.field == Field::cuda) return device.id() == "cuda:0";
  return peer.field == Field::cpu ? is_on("cpu") : is_on("opencl") && !device.capabilities().prefers_tiles;
}

void measure_work(Run& run, const std::string& name, int64_t size, const Work& work) {
  const tr::Device device = tr::Device::current();
  std::vector<Entry> entries;
  entries.reserve(work.peers.size() + 2);
  std::vector<Contender> contenders;
  const auto enter_ours = [&](const char* label, tr::Device on) {
    Entry& entry = entries.emplace_back(work, on);
    contenders.push_back({label, [&work, &entry] { work.ours(entry.inputs, entry.outputs); },
                          [on] { tr::Queue::current(on).synchronize(); }});
  };
  enter_ours("Treadle", device);
  const tr::Device best = tr::Device::all()[0];
  if (is_on("opencl") && device.capabilities().prefers_tiles && best.id().starts_with("cuda"))
    enter_ours("Treadle on CUDA", best);
  for (const Peer& peer : work.peers) {
    if (!peer.prepare || !competes(peer)) continue;
    const Entry& entry = entries.emplace_back(work, device);
    contenders.push_back({peer.name, peer.prepare(entry.inputs, entry.outputs)});
    if constexpr (cuda::is_built) {
      if (peer.field == Field::cuda) contenders.back().finish = [] { cuda::finish(), tr::synchronize(); };
    }
  }

  const std::vector<double> times = time_in_turns(contenders);
  for (size_t k = 0; k < contenders.size(); ++k) {
    for (tr::Array& output : entries[k].outputs) output = output.to_device(device);
    require(work.is_right(entries[k].outputs), contenders[k].name + "'s " + name);
    if (k > 0) run.report.add({name, size, times[0], contenders[k].name, times[k]});
  }
  bool has_row = contenders.size() > 1;
  for (const Peer& peer : work.peers) {
    const double peer_ms = !peer.python.empty() && competes(peer) ? run.python.time(peer.python, work.inputs) : 0;
    if (peer_ms > 0) run.report.add({name, size, times[0], peer.name, peer_ms});
    has_row |= peer_ms > 0;
  }
  if (!has_row) run.report.add({name, size, times[0]});
}

}  // namespace

tr::Array random_array(const tr::Shape& shape, tr::DType dtype, uint64_t seed) {
  // This is SplitMix64's mixer.
  return tr::evaluate(tr::Source(shape, [&](tr::Value i) {
    tr::Value bits = (tr::cast(i, tr::uint64) + (seed << 40)) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return dtype.is_integer() ? tr::cast(bits ^ bits >> 31, dtype) : tr::cast(bits >> 40, dtype) * 0x1p-24;
  }));
}

bool are_equal(const tr::Array& a, const tr::Array& b) {
  return a.shape() == b.shape() && tr::sum(a != b).item<int64_t>() == 0;
}

bool is_near(const tr::Array& a, const tr::Array& b, double tolerance) {
  return a.shape() == b.shape() && tr::sum(tr::abs(a - b) < tolerance).item<int64_t>() == a.size();
}

bool holds_for_all(int64_t size, const std::function<tr::Value(tr::Value)>& holds) {
  return tr::sum(tr::Source(size, [&](tr::Value i) { return holds(i); })).item<int64_t>() == size;
}

double exact_sum(const tr::Array& reals) {
  return tr::sum((reals * 0x1p24).astype(tr::int64)).item<double>() * 0x1p-24;
}

int64_t large_size() {
  if (is_on("sim")) return 1 << 20;
  const tr::Capabilities& device = tr::Device::current().capabilities();
  int64_t size = device.prefers_tiles ? 1 << 28 : 1 << 24;
  // The largest rows hold the data about ten times over, as 8-byte items.
  while (size * 128 > device.memory_bytes || size * 8 > device.max_buffer_bytes) size /= 2;
  return size;
}

std::vector<int64_t> usual_sizes() { return {large_size(), large_size() / 5 * 3 + 7, 1 << 20, 1 << 16}; }

void Run::measure(const std::string& name, const std::vector<int64_t>& sizes,
                  const std::function<Work(int64_t)>& make) {
  if (!report.wants(name)) return;
  for (const int64_t size : sizes) measure_work(*this, name, size, make(size));
  tr::Device::current().release_memory();
}

Suite::Suite(const char* name, void (*measure)(Run&)) noexcept { suites()[name] = measure; }

void Suite::measure_all(Run& run) {
  for (const auto& [name, measure] : suites()) measure(run);
}

}  // namespace bench

#include "harness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <regex>
#include <stdexcept>

namespace bench {
namespace {

std::string quoted(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return '"' + escaped + '"';
}

}  // namespace

double milliseconds_of(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

std::vector<double> time_in_turns(const std::vector<Contender>& contenders) {
  constexpr int rounds = 15;
  constexpr double batch_ms = 10;
  const auto time_batch = [](const Contender& contender, int runs) {
    return milliseconds_of([&] {
             for (int k = 0; k < runs; ++k) contender.run();
             contender.finish();
           }) /
           runs;
  };
  std::vector<int> batch_runs;
  for (const Contender& contender : contenders) {
    time_batch(contender, 1);
    batch_runs.push_back(static_cast<int>(std::clamp(batch_ms / time_batch(contender, 2), 1.0, 500.0)));
  }
  std::vector<std::vector<double>> samples(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t k = 0; k < contenders.size(); ++k) samples[k].push_back(time_batch(contenders[k], batch_runs[k]));
  }
  std::vector<double> medians(contenders.size());
  std::transform(samples.begin(), samples.end(), medians.begin(), median);
  return medians;
}

void require(bool is_right, const std::string& what) {
  if (!is_right) throw std::runtime_error(what + " gave a wrong result");
}

Report::Report(std::string filter, std::string json_path)
    : filter_(std::move(filter)), json_path_(std::move(json_path)) {
  const tr::Device device = tr::Device::current();
  fmt::print("{} ({}, {} compute units)\n", device.id(), device.name(), device.capabilities().compute_units);
  fmt::print("{:<36}{:>11}{:>11}  {:<18}{:>11}{:>8}\n", "work", "items", "ours, ms", "peer", "peer, ms", "ratio");
}

bool Report::wants(const std::string& work) const { return std::regex_search(work, std::regex(filter_)); }

void Report::add(const Row& row) {
  std::string line = fmt::format("{:<36}{:>11}{:>11.4g}", row.work, row.items, row.ours_ms);
  std::string json =
      fmt::format(R"({{"work": {}, "items": {}, "ours_ms": {:.5g})", quoted(row.work), row.items, row.ours_ms);
  if (row.peer_ms > 0) {
    line += fmt::format("  {:<18}{:>11.4g}{:>8.3f}", row.peer, row.peer_ms, row.peer_ms / row.ours_ms);
    json += fmt::format(R"(, "peer": {}, "peer_ms": {:.5g})", quoted(row.peer), row.peer_ms);
  }
  if (!row.note.empty()) line += "  " + row.note, json += R"(, "note": )" + quoted(row.note);
  fmt::print("{}\n", line);
  std::fflush(stdout);
  rows_.push_back(json + "}");
  if (!json_path_.empty()) write_json();
}

void Report::write_json() const {
  const tr::Device device = tr::Device::current();
  std::ofstream file(json_path_);
  file << fmt::format(R"({{"device": {}, "name": {}, "compute_units": {}, "rows": [)", quoted(device.id()),
                      quoted(device.name()), device.capabilities().compute_units);
  for (const std::string& row : rows_) file << (&row == rows_.data() ? "\n  " : ",\n  ") << row;
  file << "\n]}\n";
  if (!file.flush()) throw std::runtime_error("cannot write " + json_path_);
}

}  // namespace bench

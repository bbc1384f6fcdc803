#include "pde/checkpoint.hpp"

#include <cstring>

#include "io/file.hpp"

namespace treadle::detail::waves {
namespace {

constexpr std::string_view format_name = "Treadle PDE checkpoint ", format_line = "Treadle PDE checkpoint 1\n";

template <class T>
std::string_view view_of(const T* first, size_t count) {
  return {reinterpret_cast<const char*>(first), count * sizeof(T)};
}

class CheckpointWriter {
 public:
  explicit CheckpointWriter(const std::filesystem::path& path) : file_("evolve", path) { file_.write(format_line); }

  bool matches(const Digest& digest) {
    (*this)(digest.key());
    return true;
  }
  void operator()(const Array& array) {
    for (const Array& piece : pieces_of(array)) put(bytes_of(piece));
  }
  void operator()(const std::vector<double>& numbers, int64_t /*most*/) {
    put(view_of(numbers.data(), numbers.size()));
  }
  template <class Plain>
  void operator()(const Plain& value) {
    put(view_of(&value, 1));
  }

  void finish() {
    (*this)(Key(digest_));
    file_.sync();
    file_.commit();
  }

 private:
  void put(std::string_view block) {
    const uint64_t length = block.size();
    file_.write(view_of(&length, 1));
    file_.write(block);
    digest_.add(block);
  }

  OutputFile file_;
  Key digest_;
};

class CheckpointReader {
 public:
  explicit CheckpointReader(const std::filesystem::path& path) : file_("evolve", path) {
    const std::string line = file_.read(format_line.size());
    if (!line.starts_with(format_name)) file_.fail("it is not a checkpoint; give the run another path");
    if (line != format_line) file_.fail("it is a checkpoint of another version than 1, which this Treadle reads");
  }

  bool matches(const Digest& digest) {
    Key found;
    (*this)(found);
    return found == digest.key();
  }
  void operator()(const Array& array) {
    for (const Array& piece : pieces_of(array)) {
      const std::string bytes = take_exactly(piece.size() * piece.dtype().size());
      piece.assign(asarray(bytes.data(), piece.shape(), piece.dtype(), piece.device()));
    }
  }
  void operator()(std::vector<double>& numbers, int64_t most) {
    const std::string bytes = take(most * sizeof(double));
    if (bytes.size() % sizeof(double) != 0) refuse();
    numbers.resize(bytes.size() / sizeof(double));
    std::copy_n(bytes.data(), numbers.size() * sizeof(double), reinterpret_cast<char*>(numbers.data()));
  }
  template <class Plain>
  requires std::is_trivially_copyable_v<Plain>
  void operator()(Plain& value) { std::memcpy(&value, take_exactly(sizeof value).data(), sizeof value); }

  void finish() {
    const Key expected = digest_;
    Key found;
    (*this)(found);
    if (found != expected || file_.remaining() != 0) refuse();
  }

  [[noreturn]] void refuse() const { file_.fail("the checkpoint is damaged; remove it to start again"); }

 private:
  std::string take(uint64_t most) {
    uint64_t length = 0;
    const std::string prefix = file_.read(sizeof length);
    std::memcpy(&length, prefix.data(), prefix.size());
    if (prefix.size() != sizeof length || length > std::min<uint64_t>(most, file_.remaining())) refuse();
    std::string block = file_.read(length);
    if (block.size() != length) refuse();
    digest_.add(block);
    return block;
  }

  std::string take_exactly(uint64_t length) {
    std::string block = take(length);
    if (block.size() != length) refuse();
    return block;
  }

  InputFile file_;
  Key digest_;
};

}  // namespace

Checkpoint::Checkpoint(const Model& model, const pde::Options& options, const Timetable& timetable,
                       const Sampler& sampler, const Array& psi)
    : options_(options), timetable_(timetable), is_seeded_(options.noise.seed && model.diffusion.code) {
  Digest box, terms, stepping, noise, observables, densities;
  for (const auto [low, high] : model.mesh.box) box << low << high;
  terms << model.drift << model.diffusion << model.potential << model.linear << model.projector;
  stepping << model.start << model.step << options.time << options.samples << options.estimate_errors << options.tol
           << static_cast<bool>(options.filter) << options.filter_every;
  noise << model.noise.sources << model.noise.is_complex << model.noise.position << model.noise.first_trajectory;
  for (const auto& [name, observable] : options.observables) {
    densities << sampler.densities().at(name);
    observables << name << static_cast<int>(observable.domain) << observable.per_trajectory << observable.tol;
    for (const int axis : observable.kept_axes) observables << axis;
  }
  fingerprint_ = {{"initial state", Digest() << psi},
                  {"box", box},
                  {"potential", Digest() << model.potential_values},
                  {"time or choice of steps", stepping},
                  {"noise", noise},
                  {"choice of observables", observables},
                  {"equation or parameter", terms, true},
                  {"observable", densities, true}};
}

bool Checkpoint::exists() const {
  std::error_code ignored;
  return std::filesystem::exists(options_.checkpoint, ignored);
}

template <class Archive>
void Checkpoint::transfer(Archive& archive, uint64_t& seed, Progress& progress, Sampler& sampler) const {
  const bool is_of_this_release = archive.matches(Digest() << std::string_view(TREADLE_VERSION));
  for (const auto& [what, digest, is_of_code] : fingerprint_) {
    if (archive.matches(digest)) continue;
    if (!is_of_code || is_of_this_release) refuse_other_problem(fmt::format("a different {}", what));
    progress.warnings.push_back(
        fmt::format("evolve: {}: another release of Treadle wrote it, so it may have a different {} unnoticed",
                    options_.checkpoint.string(), what));
  }
  archive(seed), archive(progress.position), archive(progress.steps_taken), archive(progress.level);
  const int64_t most = options_.samples + 1;
  archive(progress.times, most), archive(progress.errors, most);
  archive(progress.state);
  if (progress.coarse) archive(*progress.coarse);
  const Slice taken{0, std::ssize(progress.times)};
  for (auto& [name, samples] : sampler.samples()) {
    archive(samples.mean.slice(taken)), archive(samples.standard_error.slice(taken));
    if (samples.values) archive(samples.values->slice(taken));
    archive(samples.weak_errors, most), archive(samples.strong_errors, most);
  }
  archive.finish();
}

void Checkpoint::save(uint64_t seed, Progress& progress, Sampler& sampler) const {
  CheckpointWriter writer(options_.checkpoint);
  transfer(writer, seed, progress, sampler);
}

uint64_t Checkpoint::load(Progress& progress, Sampler& sampler) const {
  CheckpointReader reader(options_.checkpoint);
  uint64_t seed = 0;
  transfer(reader, seed, progress, sampler);
  if (!is_reachable(progress, sampler)) reader.refuse();
  if (is_seeded_ && seed != options_.noise.seed) refuse_other_problem(fmt::format("the seed {}", seed));
  return seed;
}

bool Checkpoint::is_reachable(const Progress& progress, Sampler& sampler) const {
  const int64_t position = progress.position, interval = timetable_.interval;
  if (position < 0 || position > timetable_.steps) return false;
  const int deepest = timetable_.is_adaptive ? deepest_level : 0;
  const int64_t stride = timetable_.is_adaptive ? interval : timetable_.estimates ? 2 : 1;
  const int64_t times = position / interval + 1, errors = timetable_.estimates ? times : 0;
  const auto has_errors = [&](const auto& named) {
    return std::ssize(named.second.weak_errors) == errors && std::ssize(named.second.strong_errors) == errors;
  };
  return position % stride == 0 && progress.level >= 0 && progress.level <= deepest &&
         progress.steps_taken >= position && progress.steps_taken >> deepest <= position &&
         std::ssize(progress.times) == times && std::ssize(progress.errors) == errors &&
         std::ranges::all_of(sampler.samples(), has_errors);
}

void Checkpoint::refuse_other_problem(const std::string& difference) const {
  fail<ValueError>("evolve: {}: it is a checkpoint of another problem, with {}; remove it, or give another path",
                   options_.checkpoint.string(), difference);
}

}  // namespace treadle::detail::waves

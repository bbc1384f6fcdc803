#include <cstring>
#include <set>

#include "fuzz/targets.hpp"
#include "pde/checkpoint.hpp"
#include "pde/reference.hpp"
#include "runtime/disk_cache.hpp"
#include "support/process.hpp"

namespace treadle::test::fuzz {
namespace {

using detail::Key;
namespace waves = detail::waves;

/// Puts the right digest in the last block. Otherwise hardly any changed file would get past it.
std::string sealed(std::string file) {
  Key digest;
  uint64_t length = 0;
  for (size_t at = file.find('\n') + 1; file.size() - at >= sizeof length; at += length) {
    std::memcpy(&length, &file[at], sizeof length);
    at += sizeof length;
    if (length > file.size() - at) break;
    if (length == sizeof digest && at + length == file.size()) std::memcpy(&file[at], &digest, length);
    digest.add(std::string_view(file).substr(at, length));
  }
  return file;
}

/// The problem of the seeds. It is set up once, since that takes far longer than reading a checkpoint.
class Problem {
 public:
  explicit Problem(bool is_adaptive)
      : options_(options_for(is_adaptive)),
        mesh_("evolve", start_, equation_.box),
        timetable_(mesh_, options_, true),
        model_(mesh_, equation_, options_.noise, 0, options_.time / static_cast<double>(options_.steps)),
        sampler_(model_, options_),
        checkpoint_(model_, options_, timetable_, sampler_, mesh_.copy_of(start_)) {}

  bool resumes_from(const std::string& file) {
    scratch_file("checkpoint", file);
    waves::Progress progress{mesh_.new_state(), mesh_.new_state()};
    uint64_t seed = 0;
    if (!accepts<FileError, ValueError>([&] { seed = checkpoint_.load(progress, sampler_); })) return false;

    checkpoint_.save(seed, progress, sampler_);
    const std::string saved = read_file(options_.checkpoint);
    require(saved.size() == file.size() && contents_of(saved) == contents_of(file), "it is saved as it was loaded");
    // The other values cannot lead a run astray, and a run is slow.
    if (resumed_.emplace(progress.position, progress.level).second) resume();
    return true;
  }

 private:
  static pde::Options options_for(bool is_adaptive) {
    pde::Options options{1, 16, 0, {.sources = 1}, {{"z", first_component()}}, 4, true};
    options.observables["z"].per_trajectory = true;
    if (is_adaptive) options.tol = 1e-4;
    options.checkpoint = scratch_file("checkpoint", "");
    return options;
  }

  /// Without the first line, the nine digests of the release and the problem, and the last digest.
  static std::string_view contents_of(std::string_view file) {
    constexpr size_t digest_block = sizeof(uint64_t) + sizeof(Key);
    file.remove_suffix(digest_block);
    return file.substr(file.find('\n') + 1 + 9 * digest_block);
  }

  void resume() const {
    pde::Options options = options_;
    options.progress = [batches = 0](const pde::Run&) mutable { return ++batches > 10; };
    accepts<pde::Diverged>([&] {
      const pde::Run run = pde::evolve(start_, equation_, options);
      require(run.samples.at("z").mean.shape(0) == std::ssize(run.times), "each time has a sample");
      require(run.is_complete == (run.times.size() == 5), "a complete run has all its samples");
    });
  }

  const Array start_ = kubo_start(5);
  const pde::Equation equation_ = kubo();
  const pde::Options options_;
  const waves::Mesh mesh_;
  const waves::Timetable timetable_;
  const waves::Model model_;
  waves::Sampler sampler_;
  const waves::Checkpoint checkpoint_;
  std::set<std::pair<int64_t, int64_t>> resumed_;
};

bool is_checkpoint(std::string_view input) {
  static auto &fixed = *new Problem(false), &adaptive = *new Problem(true);
  const std::string file = sealed(std::string(input));
  return fixed.resumes_from(file) || adaptive.resumes_from(file);
}

bool is_generator_state(std::string_view input) {
  return accepts<ValueError>([&] {
    require(input.starts_with(random::Generator::restore(input).save()), "a state is saved as it was restored");
  });
}

bool is_bundle_entry(std::string_view input) {
  const std::filesystem::path entry = scratch_file(Key().hex() + ".kernel", input);
  const std::optional<std::string> binary = detail::read_cache_entry(entry.parent_path(), Key());
  if (!binary) return false;
  require(!detail::publish_cache_entry(entry.parent_path(), Key(), *binary) && read_file(entry) == input,
          "an entry is written as it was read");
  return true;
}

}  // namespace

bool checkpoints(std::string_view input) {
  return is_checkpoint(input) || is_generator_state(input) || is_bundle_entry(input);
}

}  // namespace treadle::test::fuzz

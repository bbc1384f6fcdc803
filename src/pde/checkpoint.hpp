#pragma once

#include "pde/digest.hpp"
#include "pde/sampler.hpp"
#include "pde/timetable.hpp"

namespace treadle::detail::waves {

/// All that changes in the course of a run, apart from its samples.
struct Progress {
  Array state;
  /// That of the run with doubled steps, if errors are estimated.
  std::optional<Array> coarse;
  /// The given steps that are done, those that it took to do them, and the level that an adaptive run tries next.
  int64_t position = 0, steps_taken = 0, level = 0;
  std::vector<double> times, errors;
  /// These are not saved.
  std::vector<std::string> warnings;
};

/// The file in which a run keeps its progress.
///
/// It starts with a line that names the format and its version. Blocks follow, each a 64-bit length and as many bytes,
/// in the order in which `transfer` lists them, and last a digest of them all. An array has a block for each of its
/// pieces.
class Checkpoint {
 public:
  /// Takes the fingerprint of the problem, whose initial state is `psi`.
  Checkpoint(const Model& model, const pde::Options& options, const Timetable& timetable, const Sampler& sampler,
             const Array& psi);

  bool exists() const;
  void save(uint64_t seed, Progress& progress, Sampler& sampler) const;
  /// Returns the seed. Throws FileError if the file is damaged, and ValueError if it is of another problem.
  uint64_t load(Progress& progress, Sampler& sampler) const;

 private:
  /// Something that must be the same to resume.
  struct Feature {
    /// For errors.
    const char* name;
    Digest digest;
    /// Whether it is traced code, which another release may trace differently.
    bool is_of_code = false;
  };

  [[noreturn]] void refuse_other_problem(const std::string& difference) const;
  /// Whether a run of this problem can get there.
  bool is_reachable(const Progress& progress, Sampler& sampler) const;
  template <class Archive>
  void transfer(Archive& archive, uint64_t& seed, Progress& progress, Sampler& sampler) const;

  const pde::Options& options_;
  const Timetable& timetable_;
  bool is_seeded_;
  std::vector<Feature> fingerprint_;
};

}  // namespace treadle::detail::waves

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "treadle/treadle.hpp"

namespace tr = treadle;

namespace bench {

/// One way to do a piece of work. `run` may return before the work is done; `finish` waits for it.
struct Contender {
  std::string name;
  std::function<void()> run;
  std::function<void()> finish = [] {};
};

/// The median milliseconds of a warm run of each contender. They take turns, so that noise hits all alike, and each
/// sample is a batch of runs that lasts some milliseconds.
std::vector<double> time_in_turns(const std::vector<Contender>& contenders);

double milliseconds_of(const std::function<void()>& action);
double median(std::vector<double> samples);

/// Throws unless a contender's result was right.
void require(bool is_right, const std::string& what);

/// Prints rows as they come, and keeps them in a JSON file, so that a run that is cut short loses none.
class Report {
 public:
  struct Row {
    std::string work;
    int64_t items;
    double ours_ms;
    /// A peer time of 0 means that there is none.
    std::string peer;
    double peer_ms = 0;
    /// What else was measured, such as an error.
    std::string note;
  };

  /// Only work whose name holds a match of the regular expression `filter` is wanted. An empty path means no file.
  Report(std::string filter, std::string json_path);

  bool wants(const std::string& work) const;
  void add(const Row& row);

 private:
  void write_json() const;

  std::string filter_, json_path_;
  std::vector<std::string> rows_;
};

}  // namespace bench

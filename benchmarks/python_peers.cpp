#include "python_peers.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <stdexcept>

namespace bench {

double PythonPeers::time(const std::string& peer, const std::string& work, const std::vector<tr::Array>& arrays) const {
  const std::filesystem::path result = folder / "milliseconds";
  std::vector<std::string> words = {python, script, peer, work, result};
  for (const tr::Array& array : arrays) {
    words.push_back(folder / (std::to_string(words.size()) + ".npy"));
    tr::io::save(words.back(), array);
  }
  std::vector<char*> command;
  command.reserve(words.size() + 1);
  for (std::string& word : words) command.push_back(word.data());
  command.push_back(nullptr);

  pid_t child = 0;
  int status = 0;
  if (posix_spawnp(&child, command[0], nullptr, nullptr, command.data(), environ) != 0) return 0;
  if (waitpid(child, &status, 0) != child || status != 0) throw std::runtime_error(peer + " failed on " + work);
  double milliseconds = 0;
  std::ifstream(result) >> milliseconds;
  return milliseconds;
}

}  // namespace bench

#include "python_peers.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>
#include <stdexcept>

namespace bench {

PythonPeers::PythonPeers(std::string python, std::string script, std::filesystem::path folder)
    : folder_(std::move(folder)) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw std::runtime_error("socketpair failed");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  char* const command[] = {python.data(), script.data(), nullptr};
  if (posix_spawnp(&child_, command[0], &actions, nullptr, command, environ) != 0) child_ = 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  channel_ = fdopen(ends[0], "r");
}

PythonPeers::~PythonPeers() {
  std::fclose(channel_);
  if (child_ != 0) waitpid(child_, nullptr, 0);
}

double PythonPeers::time(const std::string& function, const std::vector<tr::Array>& arrays) const {
  const auto times = race(function, arrays);
  return times.empty() ? 0 : times[0].second;
}

std::vector<std::pair<std::string, double>> PythonPeers::race(const std::string& function,
                                                              const std::vector<tr::Array>& arrays) const {
  if (child_ == 0) return {};
  std::string request = function;
  for (size_t k = 0; k < arrays.size(); ++k) {
    const std::filesystem::path path = folder_ / (std::to_string(k) + ".npy");
    tr::io::save(path, arrays[k]);
    request += '\t' + path.string();
  }
  request += '\n';
  char answer[1024];
  if (send(fileno(channel_), request.data(), request.size(), MSG_NOSIGNAL) != request.size() ||
      std::fgets(answer, sizeof answer, channel_) == nullptr) {
    throw std::runtime_error(function + " failed");
  }
  std::vector<std::pair<std::string, double>> times;
  std::istringstream fields(answer);
  for (std::string name, time; std::getline(fields, name, '\t') && std::getline(fields, time, '\t');) {
    times.emplace_back(name, std::stod(time));
  }
  return times;
}

}  // namespace bench

// `treadle cache bundle` runs a program once for each target, and collects the kernels that it needs.

#include "runtime/bundle.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "command.hpp"
#include "printing.hpp"
#include "runtime/bundle_targets.hpp"
#include "runtime/cache_directory.hpp"

namespace treadle::cli {
namespace {

namespace fs = std::filesystem;
using detail::BundleTarget;

struct BundleRequest {
  Option::Text path;
  Option::List targets, program;
};

/// A directory beside the bundle, which becomes it if all goes well, and else is removed.
class DraftBundle {
 public:
  explicit DraftBundle(const fs::path& bundle) : path(bundle.parent_path() / (detail::random_name() + ".partial")) {
    std::error_code error;
    if (!fs::create_directory(path, error))
      throw FileError(fmt::format("{}: cannot make it: {}", bundle.string(), error.message()));
  }
  DraftBundle(const DraftBundle&) = delete;
  DraftBundle& operator=(const DraftBundle&) = delete;
  ~DraftBundle() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  /// Its files become read-only, for all who may read its directory.
  void publish(const fs::path& bundle) const {
    detail::write_bundle_manifest(path);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file())
        fs::permissions(entry, fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read);
    }
    fs::rename(path, bundle);
  }

  const fs::path path;
};

/// Runs a program, with no shell, in this environment with some changes. An empty value stands for none.
void run_to_end(std::vector<std::string> program, const std::map<std::string, std::string>& changes) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (!changes.contains(variable.substr(0, variable.find('=')))) variables.push_back(variable);
  }
  for (const auto& [name, value] : changes) variables.push_back(fmt::format("{}={}", name, value));
  const auto pointers_to = [](std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
  };

  std::fflush(stdout);
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, program[0].c_str(), nullptr, nullptr, pointers_to(program).data(),
                                     pointers_to(variables).data()))
    throw FileError(fmt::format("{}: cannot start it: {}", program[0], std::generic_category().message(error)));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status == 0) return;
  throw Error(fmt::format("{} ended with {} {}, so no bundle was made", program[0],
                          WIFSIGNALED(status) ? "signal" : "status",
                          WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status)));
}

void make_bundle(const BundleRequest& request) {
  if (request.program.empty()) throw UsageError("a program is needed, after --");
  std::vector<BundleTarget> targets;
  try {
    for (const std::string& name : request.targets) targets.push_back(BundleTarget::named(name));
  } catch (const ValueError& error) {
    throw UsageError(error.what());
  }
  const std::string given = request.path.value_or("");
  const fs::path bundle = (fs::absolute(given) / "").lexically_normal().parent_path();
  if (fs::exists(fs::symlink_status(bundle)))
    throw FileError(
        fmt::format("{}: it exists, and a bundle is never changed; remove it, or choose another name", given));

  const DraftBundle draft(bundle);
  std::vector<std::vector<std::string>> rows = {{"target", "ran on", "kernels", "size"}};
  for (size_t k = 0; k < targets.size(); ++k) {
    const fs::path folder = draft.path / targets[k].name;
    const std::string device = targets[k].stand_in();
    fs::create_directory(folder);
    run_to_end(request.program, {{"TREADLE_DEVICE", device},
                                 {"TREADLE_BUNDLE", ""},
                                 {detail::draft_bundle_variable, draft.path},
                                 {detail::draft_target_variable, request.targets[k]}});
    int64_t kernels = 0, bytes = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder))
      ++kernels, bytes += static_cast<int64_t>(entry.file_size());
    if (kernels == 0)
      throw Error(fmt::format("{} ran no kernel on {}, so no bundle was made; let it use the default device",
                              request.program[0], device));
    rows.push_back({request.targets[k], device, std::to_string(kernels), format_bytes(bytes)});
  }
  draft.publish(bundle);
  print_aligned(rows);
}

}  // namespace

Command bundle_command() {
  const auto request = std::make_shared<BundleRequest>();
  return {
      .name = "bundle",
      .summary = "Compile the kernels of a program for machines that have no compiler",
      .notes = "The program and its arguments come last, after --. To use the bundle, set TREADLE_BUNDLE=DIRECTORY.",
      .options = {{"DIRECTORY", "", &request->path, "The bundle to make", true},
                  {"-t,--target", "NAME,...", &request->targets, "Such as native, x86-64-v3 or sm_90", true}},
      .run = [request] { make_bundle(*request); },
      .rest = &request->program};
}

}  // namespace treadle::cli

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "treadle/core/error.hpp"

// Subcommands describe themselves in these terms, so that only run.cpp pays for compiling CLI11.
namespace treadle::cli {

struct Option {
  using Text = std::optional<std::string>;
  /// Its items are separate arguments, or have commas between them.
  using List = std::vector<std::string>;

  /// Such as "-r,--radius", or "FILE" for an argument that is known by its place.
  std::string names;
  /// What stands for the value in the help. If it is like "a|b", those are the only choices.
  std::string placeholder;
  std::variant<bool*, Text*, List*> target;
  std::string help;
  bool is_required = false;
  /// The heading that it has in the help.
  std::string group = "Options";
};

struct Command {
  std::string name, summary;
  /// The end of its help.
  std::string notes;
  std::vector<Option> options;
  /// Owns the options' targets. It is not called if one of the subcommands is.
  std::function<void()> run;
  std::vector<Command> subcommands;
  /// If set, it gets the arguments after "--" as they are.
  Option::List* rest = nullptr;
};

/// Arguments that make no sense, whatever the files hold.
struct UsageError : Error {
  using Error::Error;
};

Command devices_command();
Command cache_command();
Command bundle_command();
Command neighbors_command();
Command potential_command();

}  // namespace treadle::cli

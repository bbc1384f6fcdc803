#include "run.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdio>
#include <cstring>

#include "command.hpp"
#include "core/names.hpp"

namespace treadle::cli {
namespace {

constexpr int failed = 1, misused = 2;

CLI::Option* declare(CLI::App& app, const Option& option) {
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    return app.add_flag_callback(
        option.names, [flag = *flag] { *flag = true; }, option.help);
  }
  const CLI::callback_t store = [option](const CLI::results_t& values) {
    if (Option::List* const* list = std::get_if<Option::List*>(&option.target)) {
      **list = values;
      return true;
    }
    std::string choices = option.placeholder;
    std::ranges::replace(choices, '|', ' ');
    if (choices != option.placeholder && !detail::is_among(values[0], choices)) {
      throw UsageError(fmt::format("{} is \"{}\"; it must be one of {}", option.names, values[0], option.placeholder));
    }
    *std::get<Option::Text*>(option.target) = values[0];
    return true;
  };
  CLI::Option* declared = app.add_option(option.names, store, option.help)->option_text(option.placeholder);
  if (std::holds_alternative<Option::List*>(option.target))
    declared->expected(1, -1)->allow_extra_args()->delimiter(',');
  return declared;
}

void declare(CLI::App& app, const Command& command) {
  app.footer(command.notes)->require_subcommand(0, 1);
  for (const Option& option : command.options) declare(app, option)->required(option.is_required)->group(option.group);
  for (const Command& subcommand : command.subcommands)
    declare(*app.add_subcommand(subcommand.name, subcommand.summary), subcommand);
}

void run_chosen(const CLI::App& app, const Command& command) {
  for (const Command& subcommand : command.subcommands) {
    if (app.got_subcommand(subcommand.name)) return run_chosen(*app.get_subcommand(subcommand.name), subcommand);
  }
  command.run();
}

/// Gives the chosen command its `rest`, if it has one, and returns the other arguments.
std::vector<std::string> without_rest(std::vector<std::string> arguments, const Command& root) {
  const Command* chosen = &root;
  for (const std::string& word : arguments) {
    const auto next = std::ranges::find(chosen->subcommands, word, &Command::name);
    if (next == chosen->subcommands.end()) break;
    chosen = &*next;
  }
  const auto mark = std::ranges::find(arguments, "--");
  if (chosen->rest == nullptr || mark == arguments.end()) return arguments;
  chosen->rest->assign(mark + 1, arguments.end());
  arguments.erase(mark, arguments.end());
  return arguments;
}

/// The library's messages start with the name of a function, and put its options in backquotes.
std::string in_terms_of_flags(std::string message) {
  for (const std::string_view operation : {"read_points: ", "save: ", "neighbors: ", "fmm.evaluate: "}) {
    if (message.starts_with(operation)) message.erase(0, operation.size());
  }
  for (const std::string option :
       {"columns", "charges", "radii", "frame", "delimiter", "decimal", "header", "skiprows", "max_rows"}) {
    std::string flag = "--" + option;
    std::ranges::replace(flag, '_', '-');
    for (size_t at = 0; (at = message.find("`" + option + "`", at)) != std::string::npos;)
      message.replace(at, option.size() + 2, flag);
  }
  return message;
}

int report(int status, const std::string& message) {
  std::fflush(stdout);
  std::fputs(fmt::format("treadle: {}\n", message).c_str(), stderr);
  return status;
}

}  // namespace

int run(const std::vector<std::string>& arguments) {
  CLI::App app("Treadle's tools for its devices, its kernel cache and files of points.", "treadle");
  const Command root{.notes = "Each subcommand has its own --help.",
                     .run = [] { throw UsageError("a subcommand is needed"); },
                     .subcommands = {devices_command(), cache_command(), neighbors_command(), potential_command()}};
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "treadle " TREADLE_VERSION, "Print the version");
  app.get_formatter()->column_width(32);
  declare(app, root);
  const auto report_misuse = [&](const std::string& message) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    return report(misused,
                  fmt::format("{} (see treadle {}--help)", message, chosen.empty() ? "" : chosen[0]->get_name() + " "));
  };

  try {
    const std::vector<std::string> own = without_rest(arguments, root);
    app.parse(std::vector(own.rbegin(), own.rend()));
    run_chosen(app, root);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    std::fputs(text.str().c_str(), stdout);
  } catch (const CLI::Error& error) {
    return report_misuse(error.what());
  } catch (const UsageError& error) {
    return report_misuse(error.what());
  } catch (const Error& error) {
    return report(failed, in_terms_of_flags(error.what()));
  } catch (const std::system_error& error) {
    return report(failed, error.what());
  } catch (const std::bad_alloc&) {
    return report(failed, "the host has too little memory");
  }
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return 0;
  return report(failed, fmt::format("cannot write the output: {}", std::strerror(errno)));
}

}  // namespace treadle::cli

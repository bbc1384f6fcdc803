#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

// Each target gives any bytes to one family of parsers, and checks what comes out. It returns whether they were
// accepted, and lets every exception escape that is not the documented way to refuse them.
namespace treadle::test::fuzz {

/// Up to four parts with '@' between them: a declaration, a body, a preamble or program, and compiler options.
bool declarations(std::string_view input);
/// A .npy file.
bool npy(std::string_view input);
/// A table, XYZ or PQR. A first line that starts with '$' is no part of the file, but chooses options.
bool tables(std::string_view input);
/// What Treadle stores for itself: a checkpoint, a generator's state, or an entry of a bundle.
bool checkpoints(std::string_view input);

inline const std::map<std::string, bool (*)(std::string_view)> targets = {
    {"checkpoints", checkpoints}, {"declarations", declarations}, {"npy", npy}, {"tables", tables}};

/// Throws std::logic_error unless the claim holds.
void require(bool holds, std::string_view claim);

/// Makes or replaces a file in a private folder.
std::filesystem::path scratch_file(const std::string& name, std::string_view bytes);

/// Whether an action ends without any of these errors.
template <class... Refusals, class Action>
bool accepts(const Action& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    if (!(dynamic_cast<const Refusals*>(&error) || ...)) throw;
    return false;
  }
}

}  // namespace treadle::test::fuzz

#include "runtime/bundle.hpp"

#include <fstream>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "runtime/bundle_targets.hpp"
#include "runtime/compile_error.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/launch.hpp"

namespace treadle::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_file = "manifest";
/// The format's version, and then the library's.
constexpr std::string_view bundle_format = "treadle.bundle ", bundle_manifest = "treadle.bundle 1 " TREADLE_VERSION;

std::optional<fs::path> find_given_bundle() {
  const auto name = environment_text("TREADLE_BUNDLE");
  if (!name) return std::nullopt;
  std::string line(80, '\0');
  std::ifstream(fs::path(*name) / manifest_file).getline(line.data(), std::ssize(line));
  line.resize(line.find('\0'));
  if (line == bundle_manifest) return fs::absolute(*name);
  if (!line.starts_with(bundle_format))
    fail<DeviceError>("TREADLE_BUNDLE={}: there is no bundle to read; make one with `treadle cache bundle`", *name);
  fail<DeviceError>("TREADLE_BUNDLE={}: it is a \"{}\", but this Treadle reads only a \"{}\"; make it again", *name,
                    line, bundle_manifest);
}

const std::optional<fs::path>& given_bundle() {
  static const auto& bundle = *new std::optional(find_given_bundle());
  return bundle;
}

/// The best of the given bundle's targets for a device.
std::optional<BundleTarget> given_target(std::string_view id, Dialect dialect) {
  const auto& bundle = given_bundle();
  if (!bundle) return std::nullopt;
  std::error_code ignored;
  for (BundleTarget& target : BundleTarget::of_device(id, dialect)) {
    if (fs::is_directory(*bundle / target.name, ignored)) return std::move(target);
  }
  return std::nullopt;
}

/// The target that is being bundled, if such a device traces its kernels.
std::optional<BundleTarget> draft_target(std::string_view id, Dialect dialect) {
  const auto name = environment_text(draft_target_variable);
  if (!name) return std::nullopt;
  BundleTarget target = BundleTarget::named(*name);
  if (dialect != target.dialect && (id != "sim" || target.dialect != Dialect::cuda)) return std::nullopt;
  return target;
}

}  // namespace

Key code_key(const KernelText& kernel) {
  Key key;
  key.add(kernel.entry).add(kernel.source).add(kernel.group_size).add(kernel.parameters.size());
  for (const auto& parameter : kernel.parameters) key.add(parameter.is_pointer).add(parameter.bytes);
  return key.add(kernel.uses_local_memory).add(kernel.synchronizes).add(kernel.contracts).add(kernel.fast_math);
}

void write_bundle_manifest(const fs::path& bundle) {
  std::ofstream file(bundle / manifest_file);
  file << bundle_manifest << '\n';
  file.close();
  if (!file) fail<FileError>("{}: cannot write it", (bundle / manifest_file).string());
}

void fit_to_bundle(std::string_view id, Backend& backend) {
  std::optional<BundleTarget> target = draft_target(id, backend.dialect);
  if (!target) target = given_target(id, backend.dialect);
  if (target) target->shape(backend);
}

std::optional<std::string> read_bundled_binary(Device device, const KernelText& kernel) {
  const auto& bundle = given_bundle();
  const auto target = given_target(device.id(), dialect_of(device));
  if (!bundle || !target) return std::nullopt;
  return read_cache_entry(*bundle / target->name, code_key(kernel).add(target->name));
}

std::string explain_bundle_miss(Device device, std::string_view label) {
  const auto& bundle = given_bundle();
  if (!bundle) return "";
  if (const auto target = given_target(device.id(), dialect_of(device))) {
    return fmt::format(
        "{}: {} has no such kernel that {} can load; bundle a run with this one's types, sizes, ranks and threads",
        label, (*bundle / target->name).string(), device.id());
  }
  return fmt::format("{}: the bundle {} has no target for {}", label, bundle->string(), device.id());
}

void add_to_draft_bundle(Device device, const std::function<KernelText(Dialect)>& print, std::string_view label) {
  const auto target = draft_target(device.id(), dialect_of(device));
  const auto bundle = environment_text(draft_bundle_variable);
  if (!target || !bundle) return;
  const fs::path folder = fs::path(*bundle) / target->name;
  const KernelText kernel = print(target->dialect);
  const Key key = code_key(kernel).add(target->name);
  if (read_cache_entry(folder, key)) return;
  try {
    if (const std::error_code error = publish_cache_entry(folder, key, target->compile(kernel)))
      fail<FileError>("{}: cannot add its kernel to {}: {}", label, folder.string(), error.message());
  } catch (const CompilerLog& log) {
    throw CompileError(explain_compiler_log(label, kernel, log.text));
  }
}

}  // namespace treadle::detail

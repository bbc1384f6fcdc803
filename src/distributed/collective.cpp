#include "distributed/collective.hpp"

#include <algorithm>
#include <climits>

#include "runtime/recording.hpp"
#include "treadle/core/detail/key.hpp"
#include "treadle/runtime/queue.hpp"

namespace treadle::detail {
namespace {

/// What each rank brings to a meeting.
struct Standing {
  int64_t number;
  uint64_t claim;
  int32_t text_length;
  Failure::Type failure;
};

std::exception_ptr error_of(Failure::Type type, const std::string& message) {
  switch (type) {
    case Failure::Type::type: return std::make_exception_ptr(TypeError(message));
    case Failure::Type::value: return std::make_exception_ptr(ValueError(message));
    case Failure::Type::index: return std::make_exception_ptr(IndexError(message));
    case Failure::Type::compile: return std::make_exception_ptr(CompileError(message));
    case Failure::Type::memory: return std::make_exception_ptr(MemoryError(message));
    case Failure::Type::device: return std::make_exception_ptr(DeviceError(message));
    case Failure::Type::file: return std::make_exception_ptr(FileError(message));
    default: return std::make_exception_ptr(Error(message));
  }
}

}  // namespace

Failure Link::describe(const std::exception_ptr& error) const {
  try {
    std::rethrow_exception(error);
  } catch (const TypeError& own) {
    return {Failure::Type::type, own.what()};
  } catch (const ValueError& own) {
    return {Failure::Type::value, own.what()};
  } catch (const IndexError& own) {
    return {Failure::Type::index, own.what()};
  } catch (const CompileError& own) {
    return {Failure::Type::compile, own.what()};
  } catch (const MemoryError& own) {
    return {Failure::Type::memory, own.what()};
  } catch (const DeviceError& own) {
    return {Failure::Type::device, own.what()};
  } catch (const FileError& own) {
    return {Failure::Type::file, own.what()};
  } catch (const std::bad_alloc&) {
    return {Failure::Type::memory, "the host has too little memory"};
  } catch (const std::exception& own) {
    return {Failure::Type::other, own.what()};
  } catch (...) {
    return {Failure::Type::other, "an exception that is no std::exception"};
  }
}

void Collective::perform(const distributed::Communicator& ranks, std::string_view label,
                         const std::function<void(Collective&)>& body) {
  Collective call(ranks.link(), label);
  try {
    if (Recording::current() != nullptr)
      fail<ValueError>("{}: a plan cannot record messages between ranks; call this between replays", label);
    body(call);
    if (call.device_) Queue::current(*call.device_).synchronize();
    call.numbers(0, "its work done");
  } catch (...) {
    if (const std::exception_ptr error = std::current_exception(); error != call.link.shared_error) {
      report(call.link, call.link.describe(error));
      call.link.shared_error = error;
    }
    throw;
  }
}

std::vector<int64_t> Collective::meet(int64_t number, std::string_view claim, const Failure* failure) {
  constexpr size_t longest_text = 4096;
  std::string text = failure != nullptr ? failure->message
                     : claim.empty()    ? std::string(label)
                                        : fmt::format("{} with {}", label, claim);
  const uint64_t digest = Key().add(text).low;
  size_t length = std::min(text.size(), longest_text);
  while (length > 0 && (text[length] & 0xc0) == 0x80) --length;  // A character of UTF-8 stays whole.
  text.resize(length);
  const Standing own{number, digest, static_cast<int32_t>(text.size()),
                     failure != nullptr ? failure->type : Failure::Type::none};
  std::vector<Standing> all(size);
  ++link.meetings;
  link.gather(&own, all.data(), std::vector<int>(size, sizeof(Standing)));

  auto odd = std::ranges::find_if(all, [](const Standing& one) { return one.failure != Failure::Type::none; });
  if (odd == all.end()) odd = std::ranges::find_if(all, [&](const Standing& one) { return one.claim != all[0].claim; });
  std::vector<int64_t> values(size);
  if (odd == all.end()) {
    std::ranges::transform(all, values.begin(), &Standing::number);
    return values;
  }

  // Only the texts of the first odd rank and of rank 0 are needed.
  const auto culprit = odd - all.begin();
  values[0] = all[0].text_length, values[culprit] = odd->text_length;
  const std::string texts = gather_bytes(text.data(), values, 1);
  if (failure != nullptr) return {};
  const std::string first = texts.substr(0, values[0]), last = texts.substr(texts.size() - values[culprit]);
  link.shared_error = odd->failure != Failure::Type::none
                          ? error_of(odd->failure, fmt::format("{}: rank {} failed: {}", label, culprit, last))
                          : error_of(Failure::Type::value,
                                     fmt::format("{}: the ranks must agree, but rank 0 calls {}, and rank {} calls {}",
                                                 label, first, culprit, last));
  std::rethrow_exception(link.shared_error);
}

std::string Collective::gather_bytes(const void* own, std::span<const int64_t> counts, int64_t item_bytes) {
  std::vector<int> bytes;
  int64_t total = 0;
  for (const int64_t count : counts) {
    total += count * item_bytes;
    // All ranks see the same counts, so all throw.
    if (total > INT_MAX) fail<ValueError>("{}: the ranks' summaries exceed 2 GiB; use fewer ranks", label);
    bytes.push_back(static_cast<int>(count * item_bytes));
  }
  std::string all(total, '\0');
  if (total > 0) link.gather(own, all.data(), bytes);
  return all;
}

std::string describe_rows(std::string_view label, const Source& block) {
  const Shape& shape = block.shape();
  if (shape.empty()) fail<ValueError>("{}: the block has no axes, but needs one along which the ranks share it", label);
  std::string text(block.dtype().name());
  for (size_t axis = 1; axis < shape.size(); ++axis) text += fmt::format("[{}]", shape[axis]);
  return text;
}

}  // namespace treadle::detail

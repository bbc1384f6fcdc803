#pragma once

#include <cstring>
#include <optional>

#include "core/fail.hpp"
#include "distributed/link.hpp"
#include "treadle/distributed/communicator.hpp"

namespace treadle::detail {

/// One call on all ranks. It alternates between local work, which may throw anywhere, and meetings, at which the ranks
/// compare their states before any data moves. A rank whose work has thrown goes to the next meeting with its error,
/// whichever that is, and there all ranks throw. The call ends with a meeting, so there always is a next one.
///
/// A `claim` is what the ranks must agree on, and completes "rank 1 calls sort with ...".
class Collective {
 public:
  template <class T>
  struct Gathered {
    std::vector<T> items;
    /// How many came from each rank.
    std::vector<int64_t> counts;
  };

  /// Returns `body(collective)`.
  template <class Body>
  static auto run(const distributed::Communicator& ranks, std::string_view label, const Body& body) {
    std::optional<std::invoke_result_t<Body, Collective&>> result;
    perform(ranks, label, [&](Collective& call) { result.emplace(body(call)); });
    return std::move(result).value();  // NOLINT(bugprone-unchecked-optional-access): or else it has thrown
  }
  static void perform(const distributed::Communicator& ranks, std::string_view label,
                      const std::function<void(Collective&)>& body);
  /// Takes an error that was met outside any call to the other ranks' next meeting.
  static void report(Link& link, const Failure& failure) { Collective(link, "").meet(0, "", &failure); }

  /// The call will wait for this device, so that its errors reach all ranks too.
  Device works_on(Device device) { return device_.emplace(device); }

  /// Meets, and gives each rank's number.
  std::vector<int64_t> numbers(int64_t own, std::string_view claim = "") { return meet(own, claim, nullptr); }
  /// Meets, and gives each rank's items.
  template <class T>
  Gathered<T> gather(const std::vector<T>& own, std::string_view claim = "") {
    Gathered<T> all{{}, numbers(static_cast<int64_t>(own.size()), claim)};
    const std::string bytes = gather_bytes(own.data(), all.counts, sizeof(T));
    all.items.resize(bytes.size() / sizeof(T));
    if (!bytes.empty()) std::memcpy(all.items.data(), bytes.data(), bytes.size());
    return all;
  }

  Link& link;
  const std::string_view label;
  const int rank = link.rank, size = link.size;

 private:
  Collective(Link& link, std::string_view label) : link(link), label(label) {}

  std::vector<int64_t> meet(int64_t number, std::string_view claim, const Failure* failure);
  std::string gather_bytes(const void* own, std::span<const int64_t> counts, int64_t item_bytes);

  std::optional<Device> device_;
};

/// For claims: the type and shape of an array's rows. Throws ValueError if it has no axes.
std::string describe_rows(std::string_view label, const Source& block);

}  // namespace treadle::detail

#pragma once

#include <list>

#include "runtime/arena.hpp"
#include "runtime/recording.hpp"

namespace treadle::detail {

class QueueState;

/// Runs a Script again and again, as one graph if the backend has them. Within a recording, it adds the steps to that.
class Replay {
 public:
  /// The memory of a region that the caller gives: where in a block its byte 0 would be.
  struct Given {
    int region;
    Block* block;
    int64_t offset;
  };

  /// Packs the temporaries, and gets all the memory that a replay on the current queue needs.
  explicit Replay(Script script);

  /// `scalars` are the values of the script's parameters, in their types.
  void run(std::span<const Given> given, std::span<const Scalar> scalars);

  const Script& script() const { return script_; }
  Device device() const { return device_; }
  int64_t launches() const { return launches_; }
  int64_t temporary_bytes() const { return temporary_bytes_; }

 private:
  struct Place {
    bool operator==(const Place&) const = default;

    Block* block = nullptr;
    void* memory = nullptr;
    int64_t offset = 0;
  };
  /// An operand that varies, by its position in `arguments_`.
  struct Use {
    int step, argument;
    Script::Operand* operand;
  };
  /// What must live until the steps have been enqueued.
  using Held = SmallVector<std::shared_ptr<const Buffer>, 2>;

  void pack_temporaries();
  void list_arguments();
  std::shared_ptr<const Buffer> arena_memory(QueueState& queue);
  void move(int region, Block* block, int64_t offset);
  Held find_own_memory(QueueState& queue);
  void pass_scalars();
  void run_steps() const;
  void run_graph(QueueState& queue);
  Command command_for(int step, std::vector<LaunchValue>& values) const;
  std::span<const LaunchArgument> arguments_of(int step) const;

  Script script_;
  const Device device_;
  /// For each region.
  std::vector<int64_t> arena_offsets_;
  int64_t temporary_bytes_ = 0, signal_bytes_ = 0, signal_uses_ = 0, launches_ = 0;
  bool may_print_ = false, may_fault_ = false;
  std::vector<std::vector<Use>> region_uses_;
  std::vector<Use> symbol_uses_;
  /// Where each step's arguments start, and where the last one's end.
  std::vector<int> starts_;

  /// Guards the rest, and the scalars in the script.
  ForkResetMutex mutex_;
  std::list<Arena::Claim> claims_;
  std::vector<Place> places_;
  std::vector<Scalar> values_;
  std::vector<LaunchArgument> arguments_;
  /// For each step, whether its arguments differ from those in the graph.
  std::vector<bool> is_stale_;
  std::unique_ptr<Graph> graph_;
  bool wants_graph_;
  std::vector<LaunchValue> scratch_;
};

}  // namespace treadle::detail

#pragma once

#include <optional>
#include <unordered_map>

#include "core/symbols.hpp"
#include "runtime/launch.hpp"

namespace treadle::detail {

/// Work that was noted instead of done, with the memory that it uses.
struct Script {
  /// Where a replay finds the memory of a region.
  enum class Role : uint8_t {
    /// In its queue's arena.
    temporary,
    /// From its caller.
    given,
    /// In the buffer itself, which has memory of its own.
    kept,
    /// In its queue's signal memory or fault record.
    signals,
    faults,
  };
  struct Region {
    Buffer buffer;
    Role role;
    bool is_written = false;
    /// The first and last steps that use it; -1 if none does.
    int first_step = -1, last_step = -1;
  };
  struct Operand {
    /// A pointer's region, unless its array is empty; or the position of a stand-in scalar. Otherwise -1.
    int region = -1, symbol = -1;
    /// As in LaunchArgument.
    int64_t offset = 0, begin = 0, end = 0;
    bool is_written = false;
    /// A scalar's bytes.
    SmallVector<uint64_t, 2> words;
  };
  struct Step {
    /// Null for a copy, whose operands are its target and its source, and for a clearing, which has only a target.
    const Program* program = nullptr;
    std::string label;
    int64_t groups = 0, local_bytes = 0, bytes_moved = 0;
    std::vector<Operand> operands;
  };

  /// That of all regions and steps.
  std::optional<Device> device;
  std::vector<Region> regions;
  std::vector<Step> steps;
  Symbols symbols;
};

/// While one lives, its thread's launches, copies and clearings go into a Script, and new buffers get no memory. What
/// is uploaded is uploaded at once, and kept.
class Recording {
 public:
  /// Sends this thread's work to a recording, or with null to the device, for as long as it lives.
  /// Whatever fills a cache by kernels must do so in a `Scope(nullptr)`.
  class [[nodiscard]] Scope {
   public:
    explicit Scope(Recording* recording);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Recording* outer_;
  };

  Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  static Recording* current() { return current_; }
  /// What tells the current recording from all others; 0 if there is none.
  static uint64_t current_serial() { return current_ != nullptr ? current_->serial_ : 0; }
  /// Null unless this thread's recording of that number is still going on.
  static Recording* with_serial(uint64_t serial);

  /// A block without memory. `bytes` is positive.
  Block* allocate(int64_t bytes, Device device, Script::Role role = Script::Role::temporary);
  const Buffer& fault_memory(Device device);
  /// Whether the block was made by this recording.
  bool has_made(const Block* block) const;
  /// Whether it also has no memory of its own in a replay.
  bool is_stand_in(const Block* block) const;
  /// Makes the caller of a replay provide the memory of such a block, and returns its region.
  int leave_to_caller(const Block* block);

  void launch(const Program& program, const Launch& work);
  /// For a copy or a clearing, as in Script::Step.
  void transfer(std::span<const LaunchArgument> arguments);
  void upload(Buffer& to, const void* from, int64_t bytes, int64_t offset);
  /// Throws ValueError unless the block holds what was uploaded to it, and so reads the same in every replay.
  void require_constant(const Block* block) const;

  /// A hash of the steps so far, with their numbers, their uploads and the identity of the other memory that they keep.
  size_t digest() const;

  Script script;

 private:
  struct Known {
    int region;
    bool is_made_here, is_uploaded = false;
  };

  void require_device(Device device);
  int add_region(Buffer buffer, Script::Role role);
  Script::Operand pointer(const LaunchArgument& argument);
  void add(Script::Step step);

  static inline thread_local Recording *current_ = nullptr, *innermost_ = nullptr;

  Recording* outer_;
  const uint64_t serial_;
  std::unordered_map<const Block*, Known> blocks_;
  std::optional<Buffer> faults_;
  Scope scope_;
};

/// A buffer without memory, whose use outside a recording is an error.
Buffer stand_in_buffer(int64_t bytes, Device device);

[[noreturn]] void refuse_stand_in_buffer();

}  // namespace treadle::detail

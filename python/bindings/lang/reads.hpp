#pragma once

#include <unordered_map>

#include "array.hpp"
#include "treadle/core/detail/key.hpp"

// How the traces of Python functions are kept without ever being stale. All of this needs the GIL.
//
// The compiler records each object that it reads on the host, as a step from the function and its arguments, and what
// the trace relies on about that object. A warm call only repeats the steps.
namespace treadle::python {

/// The function, its arguments, its keywords, and then the object that each step gave.
using Slots = std::vector<nb::object>;

/// How a step gets its object from the earlier ones that it names, and its key.
enum class Read : uint8_t { key, same, attribute, item, global, cell, extent, call };

/// What must hold of that object. A weak reference stands for its target.
enum class Check : uint8_t { nothing, identity, type, equality, integer_width, array };

/// The steps of one trace, and the objects that are its run-time arguments.
class ReadList {
 public:
  ReadList() = default;
  /// What a `treadle._lang.Tracing` has recorded.
  explicit ReadList(nb::handle tracing);

  /// Takes the steps from the first three slots. False if the trace does not fit what they give.
  bool follow(Slots& slots) const;
  std::vector<Argument> arguments(const Slots& slots) const;
  std::vector<bool> takes_view() const;

  /// A new `Tracing`, which adds to this list.
  nb::object begin_tracing(const Slots& slots) const;

 private:
  struct Step {
    bool holds_for(nb::handle object) const;
    nb::object read_from(const Slots& slots) const;

    Read read;
    std::vector<size_t> sources;
    nb::object key;
    Check check;
    nb::object expected;
  };
  /// An array, Local memory, or a number that is passed as `dtype`.
  struct Leaf {
    size_t slot;
    DType dtype;
    bool is_view;
  };

  std::vector<Step> steps_;
  std::vector<Leaf> leaves_;
  nb::object record_ = nb::none();
};

/// The objects that a `Tracing` has read.
Slots slots_of(nb::handle tracing);

/// The Python objects of traced values and arrays.
nb::list to_list(std::span<const detail::Traced> traced);

/// What tells a callable's traces from most others', such as its code object.
nb::object origin_of(nb::handle function);

/// A bounded store of what was made of traces. It holds nothing that could keep a user's array alive.
template <class Product>
class TraceCache {
 public:
  struct Entry {
    /// All else that the product depends on.
    detail::Key context;
    ReadList reads;
    Product product;
  };
  using EntryPointer = std::shared_ptr<const Entry>;

  /// It is never destroyed, since Python would be gone by then.
  static TraceCache& instance() {
    static auto& cache = *new TraceCache;
    return cache;
  }

  /// Fills the slots as the entry's list does, or leaves the first three.
  EntryPointer find(nb::handle origin, const detail::Key& context, Slots& slots) {
    // Steps may run Python code, which may change the cache.
    const std::shared_ptr<const Entries> entries = shelf_of(origin).entries;
    for (const EntryPointer& entry : *entries) {
      if (entry->context == context && entry->reads.follow(slots)) return entry;
    }
    return nullptr;
  }

  EntryPointer insert(nb::handle origin, Entry entry, const EntryPointer& replaced = nullptr) {
    Entries entries = {std::make_shared<const Entry>(std::move(entry))};
    Shelf& shelf = shelf_of(origin);
    for (const EntryPointer& kept : *shelf.entries) {
      if (kept != replaced && entries.size() < most_entries) entries.push_back(kept);
    }
    const auto dropped = std::exchange(shelf.entries, std::make_shared<const Entries>(entries));
    return entries.front();
  }

 private:
  using Entries = std::vector<EntryPointer>;
  struct Shelf {
    nb::object origin;
    std::shared_ptr<const Entries> entries;
  };
  using Shelves = std::unordered_map<PyObject*, Shelf>;

  static constexpr size_t most_entries = 64, most_origins = 1024;

  /// Origins that go unused while `recent_` fills up once more are forgotten.
  Shelf& shelf_of(nb::handle origin) {
    if (const auto found = recent_.find(origin.ptr()); found != recent_.end()) return found->second;
    if (recent_.size() >= most_origins) std::exchange(older_, std::exchange(recent_, {})).clear();
    if (auto node = older_.extract(origin.ptr())) return recent_.insert(std::move(node)).position->second;
    return recent_.try_emplace(origin.ptr(), Shelf{nb::borrow(origin), std::make_shared<const Entries>()})
        .first->second;
  }

  Shelves recent_, older_;
};

}  // namespace treadle::python

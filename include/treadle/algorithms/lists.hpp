#pragma once

#include <map>

#include "treadle/array/source.hpp"

// Lists of lists: for each of many objects, a generator appends any number of items to some named lists.
//
// The generator runs twice for each object, to count and then to write, and must append as often both times. One that
// does not touches no other object's items, and raises IndexError at the next synchronisation.
namespace treadle {

namespace detail {
class Appends;
}

/// A list to build, with items of `dtype`.
struct ListDefinition {
  std::string name;
  DType dtype;
  /// Another list, whose starts this one then has. An append here fills the slot of the last append there.
  std::string shares_counts_with;
  /// Whether `starts` leaves out the objects that have no items.
  bool eliminate_empty = false;
};

/// What may differ between runs of one generator.
struct ListOptions {
  /// That of starts and indices: int64, or int32 for fewer than 2^31 - 1 objects and items.
  DType index_type = int64;
  /// Lists to leave out of the result. Appending to them does nothing.
  std::vector<std::string> omit;
  /// Room for the items of lists that share no other's counts. Items that do not fit are dropped, and `starts` stops at
  /// the capacity. The call waits for the device only if a list has no capacity.
  std::map<std::string, int64_t> capacities;
};

/// Object `i` has the items `lists[starts[i]:starts[i + 1]]`, in the order of their appends.
struct List {
  Array starts, lists;
  /// How many items were appended, even past a capacity: an int64 array of no axes.
  Array count;

  /// With eliminate_empty, `starts` is for the objects `nonempty_indices` only. With a capacity too, both have room for
  /// all objects.
  std::optional<Array> nonempty_indices, num_nonempty_lists;
  /// With eliminate_empty: for each object, and for the end, how many before it are not empty.
  std::optional<Array> compressed_indices;
};

/// By their names.
using Lists = std::map<std::string, List>;

/// What a traced generator appends with.
class Appender {
 public:
  explicit Appender(detail::Appends& appends) : appends_(&appends) {}

  /// Adds an item to the list of that name. The count pass drops a value that has no effects, with its loads.
  void operator()(std::string_view list, const Operand& value) const;
  /// Runs `value()` only where its result is stored.
  void operator()(std::string_view list, const std::function<Value()>& value, Location where = Location()) const;

 private:
  detail::Appends* appends_;
};

/// Runs `generate(i, append)` for the int64 number of each object. return_ ends one object.
Lists build_lists(int64_t objects, const std::vector<ListDefinition>& lists,
                  const std::function<void(Value i, Appender append)>& generate, const ListOptions& options = {},
                  Location where = Location());

/// build_lists in OpenCL C.
class ListBuilder {
 public:
  /// The lists to build, and the code that fills them.
  struct Definition {
    std::vector<ListDefinition> lists;
    Declaration parameters;
    /// Defines `void generate(LIST_ARG_DECL USER_ARG_DECL index_type i)`, which calls `APPEND_<name>(value)`.
    /// Other functions may take the same parameters, and are given `LIST_ARGS` and `USER_ARGS`.
    std::string source;
    SnippetOptions options;
  };

  explicit ListBuilder(const Definition& definition);

  /// There is one object for each element of the first array.
  template <class... Arguments>
  Lists operator()(Arguments&&... arguments) const {
    return detail::call_with(*this, std::forward<Arguments>(arguments)...);
  }
  /// The same for a list of arguments.
  Lists call(std::span<Argument> arguments) const;

  /// The same builder for this many objects.
  ListBuilder over(int64_t objects, ListOptions options = {}) const { return {state_, objects, std::move(options)}; }

 private:
  struct State;
  ListBuilder(std::shared_ptr<const State> state, int64_t objects, ListOptions options)
      : state_(std::move(state)), objects_(objects), options_(std::move(options)) {}

  std::shared_ptr<const State> state_;
  std::optional<int64_t> objects_;
  ListOptions options_;
};

}  // namespace treadle

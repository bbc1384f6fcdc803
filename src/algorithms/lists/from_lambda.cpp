#include "algorithms/lists/from_lambda.hpp"

#include "algorithms/lists/build.hpp"
#include "lang/access.hpp"
#include "lang/inlining.hpp"
#include "treadle/lang.hpp"

namespace treadle {
namespace detail {
namespace {

Ref only_element(const Value& array, Location where) {
  const Value address = offset_address(array, cast(0, int32), false, where);
  return {load(address, where), address, where};
}

/// Takes the slot of an append, and tells whether there was one. from_snippet.cpp has the same in C.
Value take_slot(ListPlace& place, bool is_leader, bool is_counting) {
  if (is_counting) {
    if (is_leader) place.next += 1;
    return false;
  }
  if (!is_leader) return (place.begin < place.next) & (place.next <= place.end);
  place.next = minimum(place.next, place.end) + 1;
  return place.next <= place.end;
}

class TracedGenerator final : public Code {
 public:
  TracedGenerator(const BoundRoutine& generator, const ListLayout& layout, std::vector<StoredPointer> items)
      : generator_(generator), layout_(layout), items_(std::move(items)) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(generator_.routine->key);
    for (int list = 0; list < layout_.size(); ++list) {
      call.mix(layout_.leader_of(list) << 2 | is_stored(list) << 1 | items_.empty());
      if (is_stored(list)) call.use_array(*items_[list], {.is_written = true, .name = "items"});
    }
    const Range objects(call.size());
    generator_.bind_captured(call, binding, &objects, "the generator");
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    std::vector<ListPlace> places = unpack_places(inputs[0]);
    std::vector<Redirection> lists(layout_.size());
    std::vector<InlinedArgument> arguments = {{index.flat}};
    for (int list = 0; list < layout_.size(); ++list) {
      ListPlace& place = places[layout_.leader_of(list)];
      const std::optional<View> items = is_stored(list) ? std::optional(cursor.view()) : std::nullopt;
      lists[list].load = [this, &place, list](const Redirection::Element& /*element*/) {
        return take_slot(place, layout_.is_leader(list), items_.empty());
      };
      lists[list].store = [&place, items](const Redirection::Element& /*element*/, const Value& item) {
        if (items) (*items)[place.next - 1] = item;
      };
      arguments.insert(arguments.end(), 2, {.array = &lists[list]});
    }
    for (const Value& captured : generator_.take_captured(cursor)) arguments.push_back({captured});
    inline_routine(*generator_.routine, arguments);
    return pack_places(places);
  }

 private:
  bool is_stored(int list) const { return !items_.empty() && items_[list] != nullptr; }

  const BoundRoutine& generator_;
  const ListLayout& layout_;
  std::vector<StoredPointer> items_;
};

}  // namespace

Appends::Appends(const ListLayout& layout) : layout_(layout) {
  Trace& trace = Trace::current(Location());
  for (int list = 0; list < layout.size(); ++list) {
    lists_.push_back(
        {trace.parameter(bool_, Space::device_memory), trace.parameter(layout[list].dtype, Space::device_memory)});
  }
}

void Appends::append(std::string_view name, const std::function<Value()>& value, Location where) const {
  const Addresses& list = lists_[layout_.find(name)];
  if_(only_element(list.has_slot, where), [&] { only_element(list.item, where) = Operand(value(), where); });
}

Lists build_lists(const ListLayout& layout, int64_t objects, const ListOptions& options,
                  const BoundRoutine& generator) {
  return build_lists(layout, objects, options, [&](const std::vector<StoredPointer>& items) {
    return std::make_shared<const TracedGenerator>(generator, layout, items);
  });
}

}  // namespace detail

void Appender::operator()(std::string_view list, const Operand& value) const {
  appends_->append(
      list, [&] { return value.value; }, value.where);
}

void Appender::operator()(std::string_view list, const std::function<Value()>& value, Location where) const {
  appends_->append(list, value, where);
}

Lists build_lists(int64_t objects, const std::vector<ListDefinition>& lists,
                  const std::function<void(Value i, Appender append)>& generate, const ListOptions& options,
                  Location where) {
  const detail::ListLayout layout("build_lists", lists);
  const auto run_object = [&](Value i) {
    detail::Appends appends(layout);
    generate(i, Appender(appends));
  };
  return build_lists(layout, objects, options,
                     trace_closure(detail::Callable(run_object, where), "generator", std::array{int64}, true));
}

}  // namespace treadle

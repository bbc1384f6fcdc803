#include "algorithms/lists/build.hpp"
#include "array/lambda.hpp"
#include "treadle/lang.hpp"

namespace treadle {
namespace detail {

/// Traces the appends of one object. from_snippet.cpp has the same in C.
class Appends {
 public:
  Appends(const ListLayout& layout, const std::vector<StoredPointer>& items, const Value& packed_places)
      : layout_(layout), items_(items), places_(unpack_places(packed_places)) {}

  void append(std::string_view name, const std::function<Value()>& value, Location where) {
    const int list = layout_.find(name);
    ListPlace& place = places_[layout_.leader_of(list)];
    if (items_.empty()) {
      if (layout_.is_leader(list)) place.next += 1;
      return;
    }
    const auto store = [&] {
      if (items_[list]) Array(items_[list])[{place.next - 1, where}] = Operand(value(), where);
    };
    if (layout_.is_leader(list)) {
      place.next = minimum(place.next, place.end) + 1;
      if_(place.next <= place.end, store);
    } else {
      if_((place.begin < place.next) & (place.next <= place.end), store);
    }
  }

  Value packed_places() const { return pack_places(places_); }

 private:
  const ListLayout& layout_;
  const std::vector<StoredPointer>& items_;
  std::vector<ListPlace> places_;
};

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
  return detail::build_lists(layout, objects, options, [&](const std::vector<detail::StoredPointer>& items) {
    const auto run_object = [&layout, &generate, where, items](Value i, Value places) {
      detail::Appends appends(layout, items, places);
      // In a Function of its own, the generator may return early.
      Function([&](Value object) { generate(object, Appender(appends)); }, where)(i);
      return appends.packed_places();
    };
    return detail::consumer(detail::Callable(run_object, where), "the generator", true);
  });
}

}  // namespace treadle

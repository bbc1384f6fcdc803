#include "tree/step.hpp"

#include "treadle/algorithms/scan.hpp"

namespace treadle::tree {

Step::Table Step::table(const Array& array, std::string_view name) {
  const int width = array.ndim() == 2 ? static_cast<int>(array.shape(1)) : 1;
  call_.mix(width);
  arrays_.push_back(detail::stored(array.code()));
  return {call_.array(*arrays_.back(), detail::Pass::view, name), width};
}

Value element_or(const View& array, const Value& position, int otherwise) {
  Var element = cast(otherwise, array.dtype());
  if_(array.size() > 0, [&] { element = array[position]; });
  return element;
}

Buffer& memory_of(const Array& array) { return detail::stored(array.code())->storage->buffer; }

int64_t scan_to_total(const Array& counts) {
  exclusive_scan(counts);
  return counts.select(-1).item<int64_t>();
}

}  // namespace treadle::tree

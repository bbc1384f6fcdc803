#include "core/composite.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "core/symbols.hpp"

namespace treadle::detail {
namespace {

bool is_tuple(DType dtype) {
  const std::span<const Field> fields = dtype.fields();
  for (size_t k = 0; k < fields.size(); ++k) {
    if (fields[k].name != fmt::format("f{}", k)) return false;
  }
  return !fields.empty();
}

bool have_same_outline(DType a, DType b) {
  return a.kind() == b.kind() && a.kind() >= Kind::array && a.count() == b.count() &&
         std::ranges::equal(a.fields(), b.fields(), {}, &Field::name, &Field::name);
}

}  // namespace

bool parts_correspond(DType from, DType to) {
  return have_same_outline(from, to) || (!to.is_number() && from.count() == to.count() && is_tuple(from));
}

bool have_same_layout(DType a, DType b) {
  if (a == b) return true;
  if (!have_same_outline(a, b)) return false;
  if (a.kind() == Kind::array) return have_same_layout(a.element(), b.element());
  return std::ranges::equal(a.fields(), b.fields(), have_same_layout, &Field::dtype, &Field::dtype);
}

Scalar assemble_scalar(DType dtype, std::span<const Scalar> parts) {
  if (std::ranges::any_of(parts, &Scalar::is_stand_in))
    return derive([dtype](std::span<const Scalar> values) { return assemble_scalar(dtype, values); }, parts);
  std::vector<std::byte> bytes(dtype.size());
  for (int k = 0; k < dtype.count(); ++k) {
    std::memcpy(bytes.data() + part_offset(dtype, k), parts[k].data(), part_type(dtype, k).size());
  }
  return {dtype, bytes.data()};
}

}  // namespace treadle::detail

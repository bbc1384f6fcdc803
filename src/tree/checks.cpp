#include "tree/checks.hpp"

#include "treadle/array.hpp"
#include "tree/geometry.hpp"
#include "tree/step.hpp"

namespace treadle::tree {

void require_reals(std::string_view operation, std::string_view name, const Array& array, Device device,
                   const Shape& shape) {
  if (array.dtype().kind() > Kind::real)
    fail<TypeError>("{}: {} is {}; it must hold real numbers", operation, name, array.dtype());
  if (!(array.shape() == shape))
    fail<ValueError>("{}: {} has the shape {}; it must be {}", operation, name, array.shape(), shape);
  if (array.device() != device) detail::refuse_mixed_devices(operation, device, array.device());
}

void require_integers(std::string_view operation, std::string_view name, const Array& array, Device device,
                      const Shape& shape) {
  if (array.dtype().kind() >= Kind::real && array.size() > 0)
    fail<TypeError>("{}: {} is {}; it must hold integers", operation, name, array.dtype());
  require_reals(operation, name, array, device, shape);
}

int64_t require_points(std::string_view operation, std::string_view name, const Array& points, Device device,
                       int dimensions) {
  if (points.ndim() != 2 || points.shape(1) != dimensions)
    fail<ValueError>("{}: {} has the shape {}; it must be (n, {})", operation, name, points.shape(), dimensions);
  if (points.shape(0) > most_items)
    fail<ValueError>("{}: {} has {} rows; the limit is {}", operation, name, points.shape(0), most_items);
  require_reals(operation, name, points, device, points.shape());
  return points.shape(0);
}

Array dense(const Array& array, DType dtype) {
  return ascontiguousarray(array.dtype() == dtype ? array : array.astype(dtype)).evaluate();
}

std::optional<int64_t> first_failure(int64_t count, Device device, const std::function<Value(const Value&)>& passes) {
  const Array first = asarray({static_cast<int32_t>(count)}, device);
  for_each(count, [&](Value i) { if_(!passes(i), [&] { atomic_min(first[0], cast(i, int32)); }); });
  const auto found = first.item<int64_t>();
  return found < count ? std::optional(found) : std::nullopt;
}

}  // namespace treadle::tree

#include "fmm/pair_code.hpp"
#include "array/passing.hpp"

namespace treadle::detail::multipole {
namespace {

Batch narrowed(const PairSum& sum) {
  Batch batch = sum.batch;
  if (sum.sources.frames) batch.has_charges = true, batch.has_dipoles = false;
  if (sum.targets.frames) batch.has_gradient = false;
  return batch;
}

}  // namespace

PairCode::PairCode(Call& call, const PairSum& sum)
    : real(sum.targets.points.dtype()),
      call_(call),
      kernel_(sum.kernel.state()),
      batch_(narrowed(sum)),
      targets_(side_of(sum.targets)),
      sources_(side_of(sum.sources)),
      boxes_(argument(sum.boxes, "boxes")),
      list_starts_(argument(sum.lists.starts, "list_starts")),
      lists_(argument(sum.lists.lists, "lists")),
      row_stride_(call.integer(sum.row_stride)),
      far_(call, kernel_, batch_.dimensions, real, batch_.has_dipoles + batch_.has_gradient) {
  for (const int number : std::initializer_list<int>{batch_.lanes, batch_.has_charges, batch_.has_dipoles,
                                                     batch_.has_gradient, sum.near != nullptr, kernel_.is_complex})
    call.mix(number);
  if (sum.constants) constants_ = argument(*sum.constants, "constants");
  if (sum.near == nullptr) return;
  near_square_ = call.scalar(Scalar(sum.near->radius * sum.near->radius).astype(real));
  near_.emplace(call, sum.near->kernel.state(), batch_.dimensions, real, batch_.has_dipoles + batch_.has_gradient);
}

Call::ArrayArgument PairCode::argument(const Array& array, const char* name) {
  return pass_array(call_, array, name, Pass::view);
}

PairCode::Side PairCode::side_of(const Clusters& clusters) {
  Side side{argument(clusters.points, "points"), argument(clusters.starts, "starts"),
            argument(clusters.counts, "counts"), argument(clusters.values, "values")};
  if (clusters.frames) {
    side.axes = argument(clusters.frames->axes, "axes");
    side.offsets = argument(clusters.frames->offsets, "offsets");
    side.is_nodes = true;
    side.is_fitted = clusters.frames->is_fitted && kernel_.is_logarithm(batch_.dimensions);
  }
  call_.mix(2 * side.is_nodes + side.is_fitted);
  return side;
}

PairCode::Box PairCode::box_of(const Side& side, const Value& number) const {
  Box box{number, side.starts()[number], side.counts()[number]};
  if (!side.is_nodes) return box;
  box.offset = side.offsets()[number] * (batch_.lanes / kernel_.parts());
  const Value first = cast(number, int64) * (3 * dimensions());
  for (int axis = 0; axis < dimensions(); ++axis) {
    box.centre.push_back(side.axes()[first + axis]);
    box.remainder.push_back(side.axes()[first + (dimensions() + axis)]);
    box.half_width.push_back(side.axes()[first + (2 * dimensions() + axis)]);
  }
  return box;
}

Value PairCode::node_slot(const Box& box, const Value& node, int lane) const {
  const int parts = kernel_.parts();
  return box.offset + ((box.count * (lane / parts) + node) * parts + lane % parts);
}

void PairCode::for_each_source_box(const Value& row, const std::function<void(const Box&)>& body) const {
  for_(Loop::rolled, list_starts_()[row], list_starts_()[row + 1],
       [&](Value k) { body(box_of(sources_, lists_()[k])); });
}

Values PairCode::target(const Box& to, const Value& i) const {
  Values point;
  for (int axis = 0; axis < dimensions(); ++axis) {
    const Value coordinate = targets_.points()(axis, to.start + i);
    point.push_back(targets_.is_nodes ? coordinate * to.half_width[axis] : coordinate);
  }
  return point;
}

Values PairCode::as_seen_from(const Box& from, Values target) const {
  for (size_t axis = 0; axis < from.centre.size(); ++axis)
    target[axis] = target[axis] - from.centre[axis] - from.remainder[axis];
  return target;
}

Values PairCode::source(const Box& from, const Value& j, const Box& to) const {
  const Value own = minimum(j, from.count - 1);
  Values numbers;
  for (int axis = 0; axis < dimensions(); ++axis) {
    const Value coordinate = sources_.points()(axis, from.start + own);
    numbers.push_back(sources_.is_nodes ? coordinate * from.half_width[axis] : coordinate);
  }
  numbers = as_seen_from(to, numbers);
  const int weights = source_width() - dimensions();
  for (int k = 0; k < weights; ++k) {
    const Value weight =
        sources_.values()[sources_.is_nodes ? node_slot(from, own, k) : cast(from.start + own, int64) * weights + k];
    const bool is_scaled = sources_.is_nodes && kernel_.is_homogeneous(dimensions());
    numbers.push_back(where(j == own, is_scaled ? weight * abs(from.half_width[0]) : weight, 0));
  }
  return numbers;
}

Terms PairCode::terms_at(const Value& square, const Box& to, const Box& from) const {
  if (targets_.is_fitted || sources_.is_fitted)
    return far_(square, false, (targets_.is_fitted ? to : from).half_width[0] * logarithm_unit);
  Terms terms = far_(square, !targets_.is_nodes && !sources_.is_nodes);
  if (!near_) return terms;
  const Terms near = (*near_)(square, true);
  const Value ratio = near_->constant() / far_.constant(), is_near = square < near_square_();
  for (int order = 0; order <= batch_.has_dipoles + batch_.has_gradient; ++order)
    terms.of_order[order] = choose(is_near, near.of_order[order] * ratio, terms.of_order[order]);
  return terms;
}

/// With d = x - y, a charge q and a dipole v give u = q G - (v·d) G'/r, and
/// ∇u = (q G'/r - (v·d) (G'' - G'/r) / r²) d - v G'/r.
Values PairCode::add(Values sums, const Values& target, const Values& source, const Box& to, const Box& from) const {
  Values difference;
  Value square;
  for (int axis = 0; axis < dimensions(); ++axis) {
    const Value step = difference.emplace_back(target[axis] - source[axis]);
    square = axis == 0 ? step * step : square + step * step;
  }
  const Terms terms = terms_at(square, to, from);
  const auto& [value, slope, bend] = terms.of_order;

  for (int lane = 0; lane < batch_.lanes; lane += kernel_.parts()) {
    const auto number_at = [&](const Values& numbers, int k) {
      return Parts{numbers[k + lane], kernel_.is_complex ? numbers[k + lane + 1] : Value()};
    };
    const auto weight = [&](int channel) { return number_at(source, dimensions() + channel * batch_.lanes); };
    const auto add_to = [&](int channel, const Parts& a, const Parts& b) {
      const Parts sum = add_product(number_at(sums, channel * batch_.lanes), a, b);
      sums[channel * batch_.lanes + lane] = sum.re;
      if (kernel_.is_complex) sums[channel * batch_.lanes + lane + 1] = sum.im;
    };
    Parts along, outward;
    if (batch_.has_charges) add_to(0, weight(0), value);
    if (batch_.has_dipoles) {
      along = weight(batch_.has_charges) * difference[0];
      for (int axis = 1; axis < dimensions(); ++axis)
        along = along + weight(batch_.has_charges + axis) * difference[axis];
      add_to(0, -along, slope);
    }
    if (!batch_.has_gradient) continue;
    if (batch_.has_dipoles) outward = -(along * terms.inverse * terms.inverse) * bend;
    if (batch_.has_charges) outward = batch_.has_dipoles ? add_product(outward, weight(0), slope) : weight(0) * slope;
    for (int axis = 0; axis < dimensions(); ++axis) {
      add_to(1 + axis, outward, Parts{difference[axis]});
      if (batch_.has_dipoles) add_to(1 + axis, -weight(batch_.has_charges + axis), slope);
    }
  }
  return sums;
}

void PairCode::write(const Value& row, const Box& to, const Value& i, const Values& sums) const {
  for (int k = 0; k < sum_count(); ++k) {
    if (targets_.is_nodes) {
      targets_.values()[node_slot(to, i, k)] += sums[k] * (k % kernel_.parts() == 0 ? 1 : -1) * far_.constant();
      continue;
    }
    Value sum = sums[k] * far_.constant();
    if (constants_ && k < batch_.lanes) sum = sum + (*constants_)()[cast(to.number, int64) * batch_.lanes + k];
    targets_.values()[(row * row_stride_() + (to.start + i)) * sum_count() + k] += sum;
  }
}

}  // namespace treadle::detail::multipole

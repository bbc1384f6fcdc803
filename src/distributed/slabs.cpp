// A slab holds whole planes, so all axes but the first are transformed where they are. For that one, the array is cut
// along its second axis instead.

#include "array/call.hpp"
#include "distributed/route.hpp"
#include "treadle/distributed/fft.hpp"

namespace treadle {
namespace detail {
namespace {

using distributed::FftOptions;

/// The two ways to cut a spectrum: into rows, along its first axis, and into columns, along its second.
class Slabs {
 public:
  Slabs(Collective& call, Stretches rows, Stretches columns)
      : call_(call), rows_(std::move(rows)), columns_(std::move(columns)) {}

  /// Each of these lets go of its argument before the result takes memory.
  Array to_columns(Array slab) const {
    Shape shape = slab.shape();
    Array packed = empty(slab.size(), slab.dtype(), slab.device());
    const Routing route = route_for(shape);
    for_each_piece(slab, packed, route.sent, [](const Array& part, const Array& piece) { piece.assign(part); });
    slab = {};
    shape[0] = rows_.back().end(), shape[1] = columns_[call_.rank].count;
    return route.deliver(call_, packed).reshape(shape);
  }

  Array to_rows(Array columns) const {
    Shape shape = columns.shape();
    shape[0] = rows_[call_.rank].count, shape[1] = columns_.back().end();
    const Routing there = route_for(shape), back{there.received, there.sent};
    const Array packed = back.deliver(call_, dense(columns).reshape(columns.size()));
    columns = {};
    Array slab = empty(shape, packed.dtype(), packed.device());
    for_each_piece(slab, packed, back.received, [](const Array& part, const Array& piece) { part.assign(piece); });
    return slab;
  }

 private:
  /// From packed rows to columns, in elements. What arrives from each rank is whole rows of the columns.
  Routing route_for(const Shape& shape) const {
    const int64_t depth = element_count(Shape(shape.begin() + 2, shape.end()));
    std::vector<int64_t> sent, received;
    for (int peer = 0; peer < call_.size; ++peer) {
      sent.push_back(rows_[call_.rank].count * columns_[peer].count * depth);
      received.push_back(rows_[peer].count * columns_[call_.rank].count * depth);
    }
    return {end_to_end(sent), end_to_end(received)};
  }

  /// Pairs each rank's part of a slab with its piece of the packed elements.
  void for_each_piece(const Array& slab, const Array& packed, const Stretches& pieces,
                      void (*move)(const Array& part, const Array& piece)) const {
    for (int peer = 0; peer < call_.size; ++peer) {
      if (pieces[peer].count == 0) continue;
      const Array part = slab.slice({columns_[peer].first, columns_[peer].end()}, 1);
      move(part, packed.slice({pieces[peer].first, pieces[peer].end()}).reshape(part.shape()));
    }
  }

  Collective& call_;
  Stretches rows_, columns_;
};

/// One of the four transforms, on one device.
using LocalTransform = Array (*)(const Source& values, const fft::OptionsN& options);

/// The options for the axes from `first` on.
fft::OptionsN along_axes(int first, const Shape& shape, const FftOptions& options) {
  std::vector<int> axes;
  Shape lengths;
  for (int axis = first; axis < shape.size(); ++axis) {
    axes.push_back(axis);
    if (options.n) lengths.push_back(axis + 1 < shape.size() ? shape[axis] : *options.n);
  }
  return {lengths, axes, options.norm};
}

/// Checks the arguments, and finds the ranks' blocks along the axis that is cut.
Stretches blocks_along(int axis, Collective& call, const Source& slab, const FftOptions& options) {
  Shape shape = slab.shape();
  if (shape.size() < 2)
    fail<ValueError>("{}: the slab has the shape {}, but needs two or more axes to be shared", call.label, shape);
  if (options.n && call.label != "irfftn")
    fail<ValueError>("{}: n is {}, but only irfftn takes it", call.label, *options.n);
  call.works_on(device_for(*slab.code()));
  const int64_t own = std::exchange(shape[axis], -1);
  Stretches blocks = end_to_end(call.numbers(
      own, fmt::format("{} slabs of shape {}, norm {}, n {}{}", slab.dtype(), shape, static_cast<int>(options.norm),
                       options.n.value_or(0), options.transposed ? ", transposed" : "")));
  shape[axis] = blocks.back().end();
  if (element_count(shape) == 0)
    fail<ValueError>("{}: the whole array has the shape {}, but each axis needs a point", call.label, shape);
  return blocks;
}

Array to_spectrum(Collective& call, LocalTransform transform, const Source& slab, const FftOptions& options) {
  const Stretches rows = blocks_along(0, call, slab, options);
  if (call.size == 1) return transform(slab, along_axes(0, slab.shape(), options));
  Array planes = transform(slab, along_axes(1, slab.shape(), options));
  const Slabs slabs(call, rows, even_blocks(planes.shape(1), call.size));
  Array columns = slabs.to_columns(std::move(planes));
  fft::fft(columns, columns, {.axis = 0, .norm = options.norm});
  return options.transposed ? columns : slabs.to_rows(std::move(columns));
}

Array from_spectrum(Collective& call, LocalTransform transform, const Source& slab, const FftOptions& options) {
  const Stretches given = blocks_along(options.transposed ? 1 : 0, call, slab, options);
  const Shape& shape = slab.shape();
  if (call.size == 1) return transform(slab, along_axes(0, shape, options));
  const Slabs slabs(call, options.transposed ? even_blocks(shape[0], call.size) : given,
                    options.transposed ? given : even_blocks(shape[1], call.size));
  Array columns =
      fft::ifft(options.transposed ? slab : Source(slabs.to_columns(dense(slab))), {.axis = 0, .norm = options.norm});
  const Array planes = slabs.to_rows(std::move(columns));
  return transform(planes, along_axes(1, planes.shape(), options));
}

}  // namespace
}  // namespace detail

namespace distributed {

using detail::Collective;

Array fftn(const Source& slab, const Communicator& ranks, const FftOptions& options) {
  return Collective::run(ranks, "fftn",
                         [&](Collective& call) { return detail::to_spectrum(call, fft::fftn, slab, options); });
}

Array rfftn(const Source& slab, const Communicator& ranks, const FftOptions& options) {
  return Collective::run(ranks, "rfftn",
                         [&](Collective& call) { return detail::to_spectrum(call, fft::rfftn, slab, options); });
}

Array ifftn(const Source& slab, const Communicator& ranks, const FftOptions& options) {
  return Collective::run(ranks, "ifftn",
                         [&](Collective& call) { return detail::from_spectrum(call, fft::ifftn, slab, options); });
}

Array irfftn(const Source& slab, const Communicator& ranks, const FftOptions& options) {
  return Collective::run(ranks, "irfftn",
                         [&](Collective& call) { return detail::from_spectrum(call, fft::irfftn, slab, options); });
}

}  // namespace distributed
}  // namespace treadle

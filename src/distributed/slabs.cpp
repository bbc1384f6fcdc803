// A slab holds whole planes, so all axes but the first are transformed where they are. For that one, the array is cut
// along its second axis instead.

#include "array/call.hpp"
#include "core/layout.hpp"
#include "distributed/route.hpp"
#include "distributed/settings.hpp"
#include "treadle/distributed/fft.hpp"

namespace treadle {
namespace detail {
namespace {

using distributed::FftOptions;

/// The work on some planes, which gives a contiguous array.
using Stage = std::function<Array(const Source& planes)>;

/// The elements in one row and column.
int64_t depth_of(const Shape& shape) { return element_count(Shape(shape.begin() + 2, shape.end())); }

/// How the rows `taken` of each rank's slab move between the two ways to cut a spectrum: into rows, along
/// its first axis, and into columns, along its second.
class Batch {
 public:
  /// `shape` is that of any block of the spectrum.
  Batch(int rank, const Stretches& rows, const Stretches& columns, Stretch taken, Shape shape)
      : columns_(columns), shape_(std::move(shape)) {
    const auto count_of = [&](size_t peer) {
      return std::clamp<int64_t>(rows[peer].count - taken.first, 0, taken.count);
    };
    const int64_t depth = depth_of(shape_), width = columns[rank].count * depth;
    shape_[0] = count_of(rank), shape_[1] = columns.back().end();
    for (size_t peer = 0; peer < rows.size(); ++peer) {
      there.sent.push_back({shape_[0] * columns[peer].first * depth, shape_[0] * columns[peer].count * depth});
      there.received.push_back({(rows[peer].first + taken.first) * width, count_of(peer) * width});
    }
  }

  /// Puts each rank's part of the planes together. That of a single plane already is.
  Array pack(const Array& planes) const {
    if (shape_[0] <= 1) return planes.reshape(planes.size());
    Array packed = empty(planes.size(), planes.dtype(), planes.device());
    for_each_piece(planes, packed, [](const Array& part, const Array& piece) { piece.assign(part); });
    return packed;
  }

  Array unpack(const Array& packed) const {
    if (shape_[0] <= 1) return packed.reshape(shape_);
    Array planes = empty(shape_, packed.dtype(), packed.device());
    for_each_piece(planes, packed, [](const Array& part, const Array& piece) { part.assign(piece); });
    return planes;
  }

  /// From the packed planes to the columns, in elements.
  Routing there;

 private:
  void for_each_piece(const Array& planes, const Array& packed,
                      void (*move)(const Array& part, const Array& piece)) const {
    for (size_t peer = 0; peer < columns_.size(); ++peer) {
      const Stretch piece = there.sent[peer];
      if (piece.count == 0) continue;
      const Array part = planes.slice({columns_[peer].first, columns_[peer].end()}, 1);
      move(part, packed.slice({piece.first, piece.end()}).reshape(part.shape()));
    }
  }

  const Stretches& columns_;
  Shape shape_;
};

/// Changes the cut of an array, a batch of planes at a time. Memory is taken as late, and let go as early, as can be.
class Slabs {
 public:
  /// `given` is this rank's block, in either cut, of an array with `width` columns. If it is not stored, or the device
  /// is a GPU, there is one batch.
  Slabs(Collective& call, Stretches rows, const Source& given, int64_t width)
      : call_(call), rows_(std::move(rows)), thickest_(std::ranges::max(rows_, {}, &Stretch::count).count) {
    const DistributedSettings& tuning = distributed_settings();
    const Capabilities& device = device_for(*given.code()).capabilities();
    const int64_t bytes = std::max(tuning.batch_bytes * device.compute_units, tuning.least_message_bytes * call.size);
    const int64_t step = divide_up(bytes, width * depth_of(given.shape()) * given.dtype().size());
    const bool pays = !device.prefers_tiles && step * tuning.least_batches <= thickest_;
    step_ = std::ranges::max(call.numbers(pays && given.code()->form == Code::Form::stored ? step : thickest_));
  }

  /// Gives this rank's even block of the columns of `stage(slab)`.
  Array to_columns(const Source& slab, const Stage& stage) const {
    Array columns;
    for (int64_t first = 0; first < thickest_; first += step_) {
      Array planes = stage(step_ == thickest_ ? slab : Source(Array(slab.code()).slice({first, first + step_})));
      Shape shape = planes.shape();
      const Stretches blocks = even_blocks(shape[1], call_.size);
      const Batch batch(call_.rank, rows_, blocks, {first, step_}, shape);
      planes = batch.pack(planes);
      shape[0] = rows_.back().end(), shape[1] = blocks[call_.rank].count;
      if (first == 0) columns = empty(shape, planes.dtype(), planes.device());
      batch.there.deliver(call_, planes, columns.reshape(columns.size()));
    }
    return columns;
  }

  /// Gives `stage(slab)`, from contiguous columns.
  Array to_rows(Array columns, const Stretches& blocks, const Stage& stage) const {
    Array slab;
    for (int64_t first = 0; first < thickest_; first += step_) {
      const Batch batch(call_.rank, rows_, blocks, {first, step_}, columns.shape());
      Array planes = Routing{batch.there.received, batch.there.sent}.deliver(call_, columns.reshape(columns.size()));
      if (first + step_ >= thickest_) columns = {};
      planes = batch.unpack(planes);
      planes = stage(planes);
      if (step_ == thickest_) return planes;
      if (first == 0) slab = empty_rows(rows_[call_.rank].count, planes);
      slab.slice({first, first + step_}).assign(planes);
    }
    return slab;
  }

 private:
  Collective& call_;
  Stretches rows_;
  /// The most rows of any slab, and those of a batch.
  int64_t thickest_, step_;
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

/// Transforms all axes but the first.
Stage within_planes(LocalTransform transform, const FftOptions& options) {
  return [=](const Source& planes) { return transform(planes, along_axes(1, planes.shape(), options)); };
}

Array to_spectrum(Collective& call, LocalTransform transform, const Source& slab, const FftOptions& options) {
  const Stretches rows = blocks_along(0, call, slab, options);
  if (call.size == 1) return transform(slab, along_axes(0, slab.shape(), options));
  const Slabs slabs(call, rows, slab, slab.shape()[1]);
  Array columns = slabs.to_columns(slab, within_planes(transform, options));
  fft::fft(columns, columns, {.axis = 0, .norm = options.norm});
  if (options.transposed) return columns;
  const Stretches blocks = end_to_end(call.numbers(columns.shape(1)));
  return slabs.to_rows(std::move(columns), blocks, dense);
}

Array from_spectrum(Collective& call, LocalTransform transform, const Source& slab, const FftOptions& options) {
  const Stretches given = blocks_along(options.transposed ? 1 : 0, call, slab, options);
  const Shape& shape = slab.shape();
  if (call.size == 1) return transform(slab, along_axes(0, shape, options));
  const Stretches blocks = options.transposed ? given : even_blocks(shape[1], call.size);
  const Slabs slabs(call, options.transposed ? even_blocks(shape[0], call.size) : given, slab, blocks.back().end());
  Array columns =
      fft::ifft(options.transposed ? slab : Source(slabs.to_columns(slab, dense)), {.axis = 0, .norm = options.norm});
  return slabs.to_rows(std::move(columns), blocks, within_planes(transform, options));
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

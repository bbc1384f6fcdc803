#include "io/frames.hpp"

#include "core/fail.hpp"

namespace treadle::detail {

FrameChooser::FrameChooser(const File& file, const io::ReadOptions& options) : file_(file), wanted_(options.frame) {
  require_real_dtype(file, options.dtype);
}

void FrameChooser::add(HostFrame frame) {
  ++count_;
  latest_.push_back(std::move(frame));
  const int64_t from_back = std::min<int64_t>(wanted_.value_or(-1), -1);
  if (std::ssize(latest_) + from_back > 0) latest_.pop_front();
}

HostFrame FrameChooser::chosen() && {
  if (count_ == 0) file_.fail("it holds no atoms");
  if (!wanted_ && count_ > 1) {
    file_.fail(fmt::format("it holds {} frames; choose one with `frame`: 0 is the first, -1 the last", count_));
  }
  if (wanted_ && (*wanted_ >= count_ || *wanted_ < -count_)) {
    file_.fail(fmt::format("there is no frame {}; it holds {}, counted from 0", *wanted_, count_));
  }
  return std::move(latest_.front());
}

void require_real_dtype(const File& file, DType dtype) {
  if (dtype == float64 || dtype == float32) return;
  fail<TypeError>("{}: cannot read it as {}; the dtype must be float64 or float32", file.label(), dtype);
}

}  // namespace treadle::detail

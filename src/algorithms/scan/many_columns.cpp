// The scan of columns for GPUs where there are enough to fill the device: each work-item walks down one by itself.

#include "algorithms/axes/teams.hpp"
#include "algorithms/scan_job.hpp"

namespace treadle::detail {

void scan_many_columns(const ScanJob& job) {
  Call& call = job.call;
  const int threads = std::min(line_settings().group_size, call.device().capabilities().max_group_size);
  const int batch = batch_size(job.dtype, call.is_heavy());
  const LineStarts starts(call, job.lines);
  const auto length = call.integer(job.lines.length);
  call.mix(batch);
  call.launch({"scan_many_columns", divide_up(job.lines.count(), threads), threads}, [&] {
    if_(index() >= starts.count(), [] { return_(); });
    Var flat = starts[index()], row = cast(0, int64), running(job.dtype);
    const auto scan_batches = [&](int size, bool is_bounded) {
      for_(Loop::rolled, row, is_bounded ? length() : length() - (size - 1), size, [&](Value) {
        std::vector<Value> is_inside, indices, values;
        for (int k = 0; k < size; ++k) {
          is_inside.push_back(is_bounded && k > 0 ? row + k < length() : Value(true));
          indices.push_back(k == 0 ? Value(flat) : where(is_inside[k], flat, indices[0]));
          values.push_back(job.read(indices[k]));
          flat += starts.inner();
        }
        for (int k = 0; k < size; ++k) {
          const Value previous = running, is_first = k == 0 ? row == 0 : Value(false);
          running = where(is_first, values[k], job(previous, values[k]));
          if_(is_inside[k], [&] { job.write(call.index(indices[k]), running, previous, is_first); });
        }
        row += size;
      });
    };
    constexpr int last_batch = 4;
    if (batch > last_batch) scan_batches(batch, false);
    scan_batches(std::min(batch, last_batch), true);
  });
}

}  // namespace treadle::detail

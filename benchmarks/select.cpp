// Selections that keep about half of their input, and lists of 1.5 items for each object.

#include "select_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

constexpr uint32_t middle = 1U << 31;

/// Whether `kept` has those of the values that `keeps` marks, in their order. A scan says where each belongs.
bool is_selection(const tr::Array& kept, const tr::Array& values, const tr::Array& keeps) {
  const tr::Array ends = tr::cumsum(keeps);
  return kept.size() == ends.select(-1).item<int64_t>() && holds_for_all(values.size(), [&](tr::Value i) {
           return (!keeps[i]) | (kept[tr::maximum(ends[i] - 1, 0)] == values[i]);
         });
}

/// The outputs are full-length values and their count.
Work selection_of(const tr::Array& x, const tr::Array& keeps) {
  Work work{.inputs = {x}, .outputs = {tr::zeros(x.size(), tr::uint32), tr::zeros({}, tr::int64)}};
  work.is_right = [=](const Arrays& out) { return is_selection(tr::Selection{out[0], out[1]}.trimmed(), x, keeps); };
  return work;
}

Work select_half(int64_t size) {
  const tr::Array x = random_array(size, tr::uint32, 1);
  Work work = selection_of(x, x < middle);
  work.ours = [](const Arrays& in, Arrays& out) { out[1] = tr::copy_if(in[0], in[0] < middle, out[0]); };
  work.peers = {{"NumPy", Field::cpu, "selection.numpy_half"},
                {"PyOpenCL", Field::opencl_cpu, "selection.pyopencl_half"}};
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::select_below(middle, pointer_to<uint32_t>(in[0]), pointer_to<uint32_t>(out[0]),
                                pointer_to<int64_t>(out[1]), size);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

Work unique_consecutive(int64_t size) {
  const tr::Array x = (random_array(size, tr::uint32, 2) >> 31).evaluate();
  const tr::Source differs(size, [&](tr::Value i) { return (i == 0) | (x[i] != x[tr::maximum(i - 1, 0)]); });
  Work work = selection_of(x, tr::evaluate(differs));
  work.ours = [](const Arrays& in, Arrays& out) {
    out[1] = tr::unique_consecutive(in[0], tr::Predicate::equal(), out[0]);
  };
  work.peers = {{"NumPy", Field::cpu, "selection.numpy_unique_consecutive"},
                {"PyOpenCL", Field::opencl_cpu, "selection.pyopencl_unique_consecutive"}};
  if constexpr (cuda::is_built) {
    const auto cub = [=](const Arrays& in, const Arrays& out) {
      return cuda::unique_consecutive(pointer_to<uint32_t>(in[0]), pointer_to<uint32_t>(out[0]),
                                      pointer_to<int64_t>(out[1]), size);
    };
    work.peers.push_back({.name = "CUB", .field = Field::cuda, .prepare = cub});
  }
  return work;
}

/// `a[a > b]`, or `a[mask]` with that mask stored. It includes the allocation, and the wait for the size.
Work extract(int64_t size, bool has_stored_mask) {
  const tr::Array a = random_array(size, tr::float32, 3), b = random_array(size, tr::float32, 4);
  const std::string name = has_stored_mask ? "masked" : "greater";
  Work work{
      .inputs = {a, has_stored_mask ? (a > b).evaluate() : b},
      .outputs = {tr::zeros(0, tr::float32)},
      .peers = {{"NumPy", Field::cpu, "selection.numpy_" + name}, {"PyTorch", Field::cuda, "selection.torch_" + name}}};
  work.ours = [=](const Arrays& in, Arrays& out) {
    out[0] = tr::extract(has_stored_mask ? in[1] : in[0] > in[1], in[0]);
  };
  work.is_right = [=](const Arrays& out) { return is_selection(out[0], a, a > b); };
  return work;
}

/// Object `i` appends `i % 4` that many times. Starts are int32, as are the peers'.
Work lists(int64_t size, bool as_snippet) {
  const tr::ListBuilder builder({.lists = {{"items", tr::int32}}, .source = R"(
      void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {
        for (int j = 0; j < i % 4; ++j) APPEND_items(i % 4);
      })"});
  const auto generate = [](tr::Value i, tr::Appender append) {
    const tr::Value count = tr::cast(i % 4, tr::int32);
    tr::for_(count, [&](tr::Value) { append("items", count); });
  };
  Work work{.inputs = {tr::full({}, size, tr::int64)},
            .outputs = {tr::zeros(0, tr::int32), tr::zeros(0, tr::int32)},
            .peers = {{"NumPy", Field::cpu, "selection.numpy_lists"},
                      {"PyTorch", Field::cuda, "selection.torch_lists"},
                      {"PyOpenCL", Field::opencl_cpu, "selection.pyopencl_lists"}}};
  work.ours = [=](const Arrays& in, Arrays& out) {
    const tr::Use device(in[0].device());
    const tr::ListOptions options{.index_type = tr::int32};
    const tr::Lists built =
        as_snippet ? builder.over(size, options)() : tr::build_lists(size, {{"items", tr::int32}}, generate, options);
    out = {built.at("items").lists, built.at("items").starts};
  };
  work.is_right = [=](const Arrays& out) {
    const tr::Array &items = out[0], &starts = out[1];
    if (starts.size() != size + 1 || starts.select(-1).item<int64_t>() != items.size()) return false;
    // Each four objects make the items 1, 2, 2, 3, 3, 3.
    const auto item = [](const tr::Value& k) { return tr::where(k == 0, 1, tr::where(k < 3, 2, 3)); };
    return holds_for_all(size + 1, [&](tr::Value i) { return starts[i] == i / 4 * 6 + i % 4 * (i % 4 - 1) / 2; }) &&
           holds_for_all(items.size(), [&](tr::Value k) { return items[k] == item(k % 6); });
  };
  return work;
}

void measure_select(Run& run) {
  run.measure("select half u32", usual_sizes(), select_half);
  run.measure("select unique_consecutive u32", usual_sizes(), unique_consecutive);
  run.measure("select a[a>b] f32", usual_sizes(), [](int64_t size) { return extract(size, false); });
  run.measure("select a[mask] f32", usual_sizes(), [](int64_t size) { return extract(size, true); });
  run.measure("lists, snippet", usual_sizes(), [](int64_t size) { return lists(size, true); });
  run.measure("lists, lambda", usual_sizes(), [](int64_t size) { return lists(size, false); });
}

const Suite select_suite("select", measure_select);

}  // namespace
}  // namespace bench

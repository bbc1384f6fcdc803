// Selections that keep about half of their input, and lists of 1.5 items for each object.

#include <algorithm>

#include "select_peers.hpp"
#include "work.hpp"

namespace bench {
namespace {

constexpr uint32_t middle = 1U << 31;

/// The outputs are full-length values and their count.
Work selection_of(const tr::Array& x, std::vector<uint32_t> expected) {
  Work work{.inputs = {x}, .outputs = {tr::zeros(x.size(), tr::uint32), tr::zeros({}, tr::int64)}};
  work.is_right = [expected = std::move(expected)](const Arrays& out) {
    return tr::Selection{out[0], out[1]}.trimmed().to_vector<uint32_t>() == expected;
  };
  return work;
}

Work select_half(int64_t size) {
  const tr::Array x = random_array(size, tr::uint32, 1);
  std::vector<uint32_t> expected = x.to_vector<uint32_t>();
  std::erase_if(expected, [](uint32_t value) { return value >= middle; });
  Work work = selection_of(x, std::move(expected));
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
  std::vector<uint32_t> expected = x.to_vector<uint32_t>();
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  Work work = selection_of(x, std::move(expected));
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
  work.is_right = [=](const Arrays& out) {
    const std::vector<float> as = a.to_vector<float>(), bs = b.to_vector<float>();
    std::vector<float> expected;
    for (int64_t i = 0; i < size; ++i) {
      if (as[i] > bs[i]) expected.push_back(as[i]);
    }
    return out[0].to_vector<float>() == expected;
  };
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
    std::vector<int> items, starts = {0};
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < i % 4; ++j) items.push_back(i % 4);
      starts.push_back(static_cast<int>(items.size()));
    }
    return out[0].to_vector<int>() == items && out[1].to_vector<int>() == starts;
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

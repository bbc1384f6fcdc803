#include "lang/c/builtins.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "lang/c/types.hpp"

namespace treadle::detail::c {
namespace {

constexpr std::string_view in_math_h =
    "acos acosh as_double as_float as_int as_long as_uint as_ulong asin asinh atan atan2 atanh cbrt ceil clz copysign "
    "cos cosh cospi erf erfc exp exp10 exp2 expm1 fabs floor fma fmax fmin fmod hypot isfinite isinf isnan ldexp "
    "lgamma log log10 log1p log2 mul_hi nextafter popcount pow remainder rint round rsqrt signbit sin sinh sinpi sqrt "
    "tan tanh tgamma trunc";
constexpr std::string_view in_builtins_h =
    "abs abs_diff acospi add_sat all any asinpi async_work_group_copy atan2pi atanpi barrier bitselect clamp cross "
    "degrees distance dot "
    "fast_distance fast_length fast_normalize fdim fract frexp hadd ilogb isequal isgreater isgreaterequal isless "
    "islessequal islessgreater isnormal isnotequal isordered isunordered length logb mad mad24 mad_hi max maxmag "
    "mem_fence min minmag mix modf mul24 nan normalize pown powr prefetch radians read_mem_fence rhadd rootn rotate "
    "select "
    "shuffle shuffle2 sign sincos smoothstep step sub_sat tanpi upsample wait_group_events write_mem_fence";
constexpr std::string_view atomic_operations = "add sub xchg inc dec cmpxchg min max and or xor";
constexpr std::string_view inexact_functions = "cos divide exp exp10 exp2 log log10 log2 powr recip rsqrt sin sqrt tan";
constexpr std::string_view work_item_functions =
    "get_global_id get_local_id get_group_id get_global_size get_local_size get_num_groups get_work_dim "
    "get_global_offset async_work_group_copy";

/// Removes `prefix` if `word` has it.
bool consume(std::string_view& word, std::string_view prefix) {
  if (!word.starts_with(prefix)) return false;
  word.remove_prefix(prefix.size());
  return true;
}

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

/// A built-in function whose name has parts.
struct Family {
  /// Empty for any other name.
  std::string spelling;
  DType result;
  bool needs_vectors = false;
};

Family conversion(std::string_view rest) {
  const DType result = type_named(rest.substr(0, rest.find('_')));
  if (!result) return {};
  rest.remove_prefix(result.c_name().size());
  const bool saturates = consume(rest, "_sat");
  if (!rest.empty() && !is_among(rest, "_rte _rtz _rtp _rtn")) return {};
  return {fmt::format("tr_convert<{}, {}, tr{}>", result.c_name(), saturates, rest.empty() ? "_usual_rounding" : rest),
          result};
}

Family family_of(std::string_view name) {
  if (consume(name, "convert_")) return conversion(name);
  if (consume(name, "as_"))
    return type_named(name) ? Family{fmt::format("tr_as<{}>", name), type_named(name)} : Family();
  const auto member = [&](std::string_view members, std::string_view open, std::string_view close = "") {
    return is_among(name, members) ? Family{fmt::format("{}{}{}", open, name, close), {}, !close.empty()} : Family();
  };
  if (consume(name, "vload")) return member("2 3 4 8 16", "tr_vload<", ">");
  if (consume(name, "vstore")) return member("2 3 4 8 16", "tr_vstore<", ">");
  if (consume(name, "atomic_") || consume(name, "atom_")) return member(atomic_operations, "atomic_");
  if (consume(name, "native_") || consume(name, "half_")) return member(inexact_functions, "native_");
  return {};
}

void note_type(DType dtype, CNeeds& needs) {
  if (!dtype) return;
  needs.float64 |= dtype == float64;
  needs.vectors |= dtype.kind() == Kind::vector;
  needs.complex |= dtype.kind() == Kind::complex;
  needs.math |= needs.vectors || needs.complex;
  note_type(dtype.element(), needs);
  for (const Field& field : dtype.fields()) note_type(field.dtype, needs);
}

}  // namespace

void note_call(std::string_view function, CNeeds& needs) {
  const Family family = family_of(function);
  note_type(family.result, needs);
  if (function.starts_with("cfloat_")) note_type(complex64, needs);
  if (function.starts_with("cdouble_")) note_type(complex128, needs);
  const bool is_math = is_among(function, in_math_h);
  needs.builtins |= !is_math && (!family.spelling.empty() || is_among(function, in_builtins_h));
  needs.vectors |= family.needs_vectors;
  needs.math |= is_math || needs.builtins;
  needs.barriers |= is_among(function, "barrier async_work_group_copy wait_group_events");
  needs.work_item |= is_among(function, work_item_functions);
}

void note_word(std::string_view word, CNeeds& needs) {
  const DType dtype = type_named(word);
  note_type(dtype, needs);
  if (dtype && dtype.kind() == Kind::record && std::ranges::count(needs.structs, dtype) == 0)
    needs.structs.push_back(dtype);
  needs.builtins |= is_among(word, "CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE cl_mem_fence_flags");
  needs.math |= needs.builtins || is_among(word, "INFINITY NAN");
}

std::string cxx_spelling(const std::string& function) {
  const Family family = family_of(function);
  return family.spelling.empty() ? function : family.spelling;
}

std::string_view why_unsupported(std::string_view word, bool is_called) {
  const auto calls = [&](std::initializer_list<std::string_view> prefixes) {
    return is_called && starts_with_any(word, prefixes);
  };
  if ((starts_with_any(word, {"image1d_", "image2d_", "image3d_"}) && word.ends_with("_t")) || word == "sampler_t" ||
      calls({"read_image", "write_image", "get_image_"})) {
    return "images and samplers are not supported; use an array";
  }
  if (is_among(word, "half half2 half3 half4 half8 half16") ||
      calls({"vload_half", "vloada_half", "vstore_half", "vstorea_half", "convert_half", "as_half"})) {
    return "half precision is not supported; use float";
  }
  if (word == "reserve_id_t" || calls({"read_pipe", "write_pipe", "reserve_read_pipe", "reserve_write_pipe"})) {
    return "pipes are not supported; use an array";
  }
  if (calls({"async_work_group_strided_copy"})) {
    return "strided copies are not supported; copy in a loop, then call barrier";
  }
  if (calls({"sub_group_", "work_group_", "get_sub_group_", "get_num_sub_groups", "get_max_sub_group_size"})) {
    return "sub-group and work-group functions are not supported; use __local memory and barrier, or a traced kernel";
  }
  if (is_among(word, "atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double atomic_flag") ||
      calls({"atomic_fetch_", "atomic_load", "atomic_store", "atomic_exchange", "atomic_compare_exchange"})) {
    return "OpenCL 2's atomics are not supported; use atomic_add and its kin";
  }
  if (is_among(word, "__generic queue_t ndrange_t") ||
      calls({"enqueue_kernel", "get_global_linear_id", "get_local_linear_id", "get_enqueued_local_size"})) {
    return "this part of OpenCL 2 is not supported; keep to OpenCL C 1.2";
  }
  if (is_called && is_among(word, "typeof __typeof __typeof__ ext_vector_type vector_size vec_step")) {
    return "computed types are not supported; name the type";
  }
  if (is_called && is_among(word, "mad_sat remquo lgamma_r")) return "this built-in is not supported; write it out";
  return {};
}

}  // namespace treadle::detail::c

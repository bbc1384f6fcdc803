#include "lang/print/print.hpp"

#include "core/fail.hpp"
#include "core/names.hpp"
#include "lang/prelude.hpp"
#include "lang/print/body.hpp"
#include "lang/print/spelling.hpp"
#include "lang/snippet.hpp"

namespace treadle::detail {
namespace {

void append_to_list(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }

class ProgramPrinter {
 public:
  ProgramPrinter(const Routine& kernel, const KernelTraits& traits, Dialect dialect)
      : kernel_(kernel), traits_(traits), context_{dialect} {}

  KernelText print() {
    const Needs& needs = kernel_.needs;
    result_.entry = "treadle_" + kernel_.name;
    result_.group_size = traits_.group_size;
    result_.uses_local_memory = needs.local_memory;
    result_.synchronizes = needs.barriers || needs.subgroups;
    result_.contracts = traits_.contracts && !needs.forbids_contraction;
    result_.fast_math = needs.fast_math && traits_.contracts;

    collect(kernel_);
    std::string code;
    for (const CUnit* unit : units_) code += user_unit(*unit);
    for (const Routine* routine : routines_) {
      if (routine->c.body) code += c_function(*routine);
    }
    if (!code.empty()) code += "\n#line 1 \"generated\"\n";
    for (const Routine* routine : routines_) {
      if (!routine->c.body) code += traced_function(*routine);
    }
    code += entry_point();

    result_.is_brief = !needs.loops && !result_.synchronizes && result_.user_texts.empty();
    result_.source = preludes();
    for (const DType type : types_) result_.source += "\n" + define_type(type);
    for (const std::string& helper : context_.helpers) result_.source += helper;
    result_.source += code + (is_opencl(dialect()) ? "" : "}\n");
    if (dialect() == Dialect::sim) result_.sites = std::move(context_.sites);
    return std::move(result_);
  }

 private:
  Dialect dialect() const { return context_.dialect; }

  /// Lists a struct or fixed array after those that it holds.
  void collect(DType type) {
    if (!type || type.kind() < Kind::array || std::find(types_.begin(), types_.end(), type) != types_.end()) return;
    collect(type.element());
    for (const Field& field : type.fields()) collect(field.dtype);
    types_.push_back(type);
    if (type.kind() == Kind::record) structs_.push_back(type);
  }

  void collect(const CUnit& unit) {
    const auto is_same = [&](const CUnit* other) { return other->key() == unit.key(); };
    if (std::none_of(units_.begin(), units_.end(), is_same)) units_.push_back(&unit);
    for (const DType type : unit.needs().structs) collect(type);
    // The whole unit is compiled, also what this kernel does not call.
    if (unit.needs().work_item) collect(grid_point_type());
    prelude_needs_.add(unit.needs());
  }

  /// Lists each routine after those that it calls. Equal routines share one definition.
  void collect(const Routine& routine) {
    if (context_.names.contains(&routine)) return;
    for (const Routine* other : routines_) {
      if (other->key != routine.key) continue;
      context_.names[&routine] = context_.names[other];
      return;
    }
    collect(routine.result);
    for (size_t id = 0; id < routine.nodes.size(); ++id) {
      if (!routine.is_live[id]) continue;
      collect(routine.nodes[id].type);
      if (routine.nodes[id].callee) collect(*routine.nodes[id].callee);
    }
    if (routine.program) collect(*routine.program);
    if (routine.c.body) {
      collect(*routine.c.body->preamble());
      for (const DType type : routine.c.body->needs().structs) collect(type);
    }
    if (&routine == &kernel_) return;
    context_.names[&routine] = fmt::format("tr_{}_{}", routine.name, routines_.size());
    routines_.push_back(&routine);
  }

  std::string preludes() {
    Needs needs = kernel_.needs;
    needs.add(prelude_needs_);
    std::string text;
    const auto include = [&](bool is_needed, std::string_view name) { text += is_needed ? prelude(name) : ""; };
    if (dialect() == Dialect::opencl_ptx) text += "#define TR_PTX\n";
    if (dialect() == Dialect::sim) text += fmt::format("#define TR_SIM\n#define TR_LANES {}\n", traits_.subgroup_size);
    include(is_opencl(dialect()), "opencl");
    include(dialect() == Dialect::cuda, "cuda");
    include(!is_host(dialect()), "loops");
    include(is_host(dialect()), "host_interface");
    include(is_host(dialect()), "host");
    include(dialect() == Dialect::sim, "sim");
    include(needs.subgroups, "votes");
    const bool is_cxx = !is_opencl(dialect());
    text += is_cxx ? "\nnamespace tr_code {\n" : result_.contracts ? "" : "#pragma OPENCL FP_CONTRACT OFF\n";
    include(is_cxx && (needs.math || needs.vectors || needs.complex || needs.builtins), "math");
    include(is_cxx && needs.vectors, "vector");
    include(needs.complex, "complex");
    include(is_cxx && needs.builtins, "builtins");
    include(is_cxx && needs.builtins && needs.vectors, "vector_builtins");
    return text;
  }

  /// The file name under which compilers will report on a user's text.
  std::string add_user_text(std::string role, const std::string& text) {
    result_.user_texts.push_back({fmt::format("snippet_{}", result_.user_texts.size()), std::move(role), text});
    return result_.user_texts.back().file;
  }

  std::string user_unit(const CUnit& unit) {
    if (unit.text().empty()) return "";
    const std::string file = add_user_text(unit.kernels().empty() ? "the preamble" : "the program", unit.text());
    return "\n" + unit.translate(dialect(), file, structs_) + "\n";
  }

  static std::string parameter_type(const Routine& routine, size_t position) {
    const Node& node = routine.nodes[routine.parameters[position]];
    return node.space == Space::none ? value_type(node.type)
                                     : pointer_type(node.type, node.space, !routine.uses[position].is_written);
  }

  std::string header(const Routine& routine) {
    std::string parameters;
    for (size_t k = 0; k < routine.parameters.size(); ++k) {
      if (!routine.uses[k].is_used) continue;
      const std::string name = routine.c.body ? c_identifier(routine.nodes[k].text) : parameter_name(routine, k);
      append_to_list(parameters, parameter_type(routine, k) + " " + name);
    }
    return fmt::format("\nTR_FUNCTION {} {}({}) {{\n", routine.result ? value_type(routine.result) : "void",
                       context_.names.at(&routine), parameters.empty() ? "void" : parameters);
  }

  std::string c_function(const Routine& routine) {
    const CFunction& c = routine.c;
    const std::string file = add_user_text(c.role, c.body->text());
    return header(routine) +
           c.body->translate(dialect(), file, structs_, static_cast<bool>(routine.result), c.elements) + "\n}\n";
  }

  std::string traced_function(const Routine& routine) {
    return header(routine) + print_body(routine, context_) + "}\n";
  }

  /// The kernel's parameters as the entry point takes them, and the statements that give them their final form.
  struct Interface {
    std::string parameters, prologue;
    /// On a host: statements that unpack the argument block, and the names that they define.
    std::string unpacking, names;
  };

  void add_pointer(Interface& interface, size_t position) {
    const std::string name = parameter_name(kernel_, position), type = parameter_type(kernel_, position);
    const KernelTraits::Pointer& pointer = traits_.pointers[position];
    // Under restrict, compilers assume that not even a barrier changes the memory.
    const bool is_restricted =
        pointer.is_exclusive && !(kernel_.needs.shares_memory && kernel_.uses[position].is_written);
    const char* restriction = is_restricted ? " TR_RESTRICT" : "";
    if (is_opencl(dialect())) {
      append_to_list(interface.parameters,
                     fmt::format("__global char*{} {}_memory, long {}_offset", restriction, name, name));
      interface.prologue += fmt::format("  {0} const {1} = ({0})({1}_memory + {1}_offset);\n", type, name);
    } else {
      append_to_list(interface.parameters, fmt::format("{}{} {}", type, restriction, name));
    }
    if (pointer.alignment > 0 && !is_opencl(dialect())) {
      interface.prologue += fmt::format("  {0} = tr_aligned({1}, {0}, {2});\n", name, type, pointer.alignment);
    }
  }

  Interface interface() {
    Interface interface;
    for (size_t k = 0; k < kernel_.parameters.size(); ++k) {
      if (!kernel_.uses[k].is_used) continue;
      const Node& node = kernel_.nodes[kernel_.parameters[k]];
      const bool is_pointer = node.space != Space::none;
      const std::string name = parameter_name(kernel_, k);
      const std::string type = is_pointer ? parameter_type(kernel_, k) : stored_type(node.type);
      if (is_pointer) {
        add_pointer(interface, k);
      } else {
        append_to_list(interface.parameters, type + " " + name);
      }
      interface.unpacking += fmt::format("  {0} {1};\n  __builtin_memcpy(&{1}, tr_arguments[{2}], sizeof {1});\n", type,
                                         name, result_.parameters.size());
      append_to_list(interface.names, name);
      result_.parameters.push_back({node.text, is_pointer, is_pointer ? 0 : node.type.size()});
    }
    return interface;
  }

  std::string entry_point() {
    Interface interface = this->interface();
    for (const Node& node : kernel_.nodes) {
      if (node.op != Op::c_kernel) continue;
      interface.prologue += kernel_.program->declare_locals(dialect(), kernel_.program->kernels()[node.number]);
    }
    const std::string body = interface.prologue + print_body(kernel_, context_);
    if (is_host(dialect())) return host_entry_point(interface, body);
    if (dialect() == Dialect::cuda) {
      const std::string residents = traits_.resident_groups > 0 ? fmt::format(", {}", traits_.resident_groups) : "";
      return fmt::format("\nextern \"C\" __global__ void __launch_bounds__({}{}) {}({}) {{\n{}}}\n", traits_.group_size,
                         residents, result_.entry, interface.parameters, body);
    }
    // The widest type gives the block the alignment of any other.
    const bool has_local = result_.uses_local_memory;
    if (has_local) append_to_list(interface.parameters, "__local ulong16* tr_local_block");
    return fmt::format("\n__kernel __attribute__((reqd_work_group_size({}, 1, 1))) void {}({}) {{\n{}{}}}\n",
                       traits_.group_size, result_.entry, interface.parameters,
                       has_local ? "  __local uchar* const tr_local_memory = (__local uchar*)tr_local_block;\n" : "",
                       body);
  }

  std::string host_entry_point(Interface& interface, const std::string& body) const {
    append_to_list(interface.parameters, "long tr_group, int tr_item, uchar* tr_local_memory");
    append_to_list(interface.names, "group, item, (uchar*)work.local_memory");
    return fmt::format(R"(
TR_FUNCTION void tr_kernel({}) {{
{}}}

extern "C" __attribute__((visibility("default"))) void {}(const void* const* tr_arguments, const tr_work* tr_range) {{
{}  const tr_work work = *tr_range;
  for (long group = work.first_group; group < work.end_group; ++group) {{
    for (int item = {}; ++item) tr_kernel({});
  }}
}}
)",
                       interface.parameters, body, result_.entry, interface.unpacking,
                       traits_.group_size == 1 ? "0; item < 1" : "work.first_item; item < (int)work.end_item",
                       interface.names);
  }

  const Routine& kernel_;
  const KernelTraits& traits_;
  PrintContext context_;
  KernelText result_;
  Needs prelude_needs_;
  std::vector<DType> types_, structs_;
  std::vector<const CUnit*> units_;
  std::vector<const Routine*> routines_;
};

}  // namespace

KernelText print_kernel(const Routine& kernel, const KernelTraits& traits, Dialect dialect) {
  return ProgramPrinter(kernel, traits, dialect).print();
}

}  // namespace treadle::detail

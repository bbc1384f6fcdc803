#include "lang/print/body.hpp"

#include "core/fail.hpp"
#include "lang/print/placement.hpp"
#include "lang/print/spelling.hpp"

namespace treadle::detail {
namespace {

/// Text, and whether it needs parentheses to be an operand.
struct Expression {
  std::string text;
  bool is_compound = false;

  std::string operand() const { return is_compound ? "(" + text + ")" : text; }
};

class BodyPrinter {
 public:
  BodyPrinter(const Routine& routine, PrintContext& context)
      : routine_(routine), context_(context), inlined_(find_inlined(routine)) {}

  std::string print() {
    block(0);
    return std::move(text_);
  }

 private:
  const Node& node_at(int id) const { return routine_.nodes[id]; }
  static std::string name(int id) { return "v" + std::to_string(id); }

  /// A value, or an address as a pointer.
  Expression value(int id) {
    if (node_at(id).op == Op::variable) return {"&" + name(id), true};
    return inlined_[id] ? compute(node_at(id)) : Expression{name(id)};
  }
  std::string operand(const Node& node, int k) { return value(node.operands[k]).operand(); }
  std::string argument(const Node& node, int k) { return value(node.operands[k]).text; }

  std::string arguments(const Node& node, int first = 0) {
    std::string text;
    for (int k = first; k < node.operands.size(); ++k) {
      if (node.op != Op::call || node.callee->uses[k].is_used) text += (text.empty() ? "" : ", ") + argument(node, k);
    }
    return text;
  }

  /// What an address points to.
  std::string place(int id) {
    const Node& node = node_at(id);
    if (node.op == Op::variable) return name(id);
    if (node.op == Op::offset) return fmt::format("{}[{}]", operand(node, 0), argument(node, 1));
    if (node.op != Op::part_address) return "(*" + value(id).operand() + ")";

    const DType whole = node_at(node.operands[0]).type;
    const std::string base = place(node.operands[0]);
    if (whole.kind() == Kind::array) return fmt::format("{}[{}]", base, argument(node, 1));
    if (whole.kind() != Kind::vector) {
      return base + part_suffix(whole, node_at(node.operands[1]).constant.as<int>(), context_.dialect);
    }
    if (!is_opencl(context_.dialect)) return fmt::format("{}.s[{}]", base, argument(node, 1));
    return fmt::format("(({})&{})[{}]", pointer_type(node.type, node.space, false), base, argument(node, 1));
  }

  /// Memory holds a boolean as any byte.
  static Expression from_stored(DType type, const std::string& text) {
    return type == bool_ ? Expression{text + " != 0", true} : Expression{text};
  }

  /// C computes narrow integers as int.
  static Expression narrowed(DType type, const std::string& text) {
    if (!type.is_integer() || type.size() >= 4) return {text, true};
    return {fmt::format("({})({})", type.c_name(), text), true};
  }

  Expression compute(const Node& node) {
    switch (node.op) {
      case Op::constant: {
        const std::string text = spell(node.constant);
        return {text, text[0] == '-' || text[0] == '('};
      }
      case Op::parameter: return {parameter_name(routine_, node.number)};
      case Op::group: return {is_host(context_.dialect) ? "tr_group" : "tr_group()"};
      case Op::item: return {is_host(context_.dialect) ? "tr_item" : "tr_item()"};
      case Op::local_memory: return {"tr_local_memory"};
      case Op::offset:
      case Op::part_address: return {"&" + place(static_cast<int>(&node - routine_.nodes.data())), true};
      case Op::reinterpreted:
        return {fmt::format("({}){}", pointer_type(node.type, node.space, false), operand(node, 0)), true};
      case Op::checked:
        if (context_.dialect != Dialect::sim) return value(node.operands[0]);
        return {fmt::format("(tr_checked({}, {}, {}), {})", argument(node, 1), argument(node, 2), site(node),
                            argument(node, 0))};
      case Op::infix:
        return narrowed(node.type, fmt::format("{} {} {}", operand(node, 0), node.text, operand(node, 1)));
      case Op::prefix: return narrowed(node.type, node.text + operand(node, 0));
      case Op::select:
        return narrowed(node.type, fmt::format("{} ? {} : {}", operand(node, 0), operand(node, 1), operand(node, 2)));
      case Op::convert: return {fmt::format("({}){}", value_type(node.type), operand(node, 0)), true};
      case Op::make: return make(node);
      case Op::part: return part(node);
      case Op::load: {
        Expression loaded = from_stored(node.type, place(node.operands[0]));
        if (node.operands.size() == 1) return loaded;
        return narrowed(node.type, fmt::format("{} ? {} : {}", operand(node, 1), loaded.operand(), operand(node, 2)));
      }
      case Op::atomic: return {atomic(node)};
      case Op::print:
        return {fmt::format("printf(\"{}\"{}{})", node.text, node.operands.empty() ? "" : ", ", arguments(node))};
      case Op::call: return {fmt::format("{}({})", context_.names.at(node.callee.get()), arguments(node))};
      default: {
        const std::string call = fmt::format("{}({})", node.text, arguments(node));
        return node.type && node.type.is_integer() ? Expression{fmt::format("({}){}", node.type.c_name(), call), true}
                                                   : from_stored(node.type, call);
      }
    }
  }

  /// A fixed array can only be initialised from a list.
  std::string initializer(int id) {
    const Node& node = node_at(id);
    // C computes `a & b` as an int, which C++ will not narrow within braces.
    if (node.type == bool_) return "(uchar)" + value(id).operand();
    if (node.type.kind() != Kind::array) return value(id).text;
    return list(node);
  }

  std::string list(const Node& make) {
    std::string text;
    for (const int part : make.operands) text += (text.empty() ? "" : ", ") + initializer(part);
    return make.type.kind() == Kind::vector && is_opencl(context_.dialect) ? "(" + text + ")" : "{" + text + "}";
  }

  Expression make(const Node& node) {
    const std::string type = value_type(node.type);
    // Parentheses also keep its commas from splitting the arguments of a macro.
    return {(is_opencl(context_.dialect) ? "(" + type + ")" : type) + list(node), true};
  }

  Expression part(const Node& node) {
    const Node& whole = node_at(node.operands[0]);
    if (whole.op == Op::make && whole.type.kind() == Kind::array) return value(whole.operands[node.number]);
    return from_stored(node.type,
                       operand(node, 0) + part_suffix(whole.type, static_cast<int>(node.number), context_.dialect));
  }

  std::string atomic(const Node& node) {
    if (!is_opencl(context_.dialect)) return fmt::format("tr_atomic_{}({})", node.text, arguments(node));
    const Node& address = node_at(node.operands[0]);
    const char* prefix = address.type.size() == 8 ? "atom" : "atomic";
    if (address.type.kind() == Kind::real) {
      const char* space = address.space == Space::local_memory ? "__local" : "__global";
      context_.helpers.insert(fmt::format("TR_ATOMIC_ADD_REAL({}, {}, {}, {}_cmpxchg)\n", address.type.c_name(),
                                          address.type.size() == 8 ? "ulong" : "uint", space, prefix));
      return fmt::format("tr_atomic_add_{}{}({})", address.type.c_name(), space, arguments(node));
    }
    const std::string target =
        fmt::format("(volatile {}){}", pointer_type(address.type, address.space, false), operand(node, 0));
    if (node.text == "load") return "(*" + target + ")";
    if (node.text == "store") return fmt::format("*{} = {}", target, argument(node, 1));
    return fmt::format("{}_{}({}, {})", prefix, node.text, target, arguments(node, 1));
  }

  int site(const Node& node) {
    std::vector<std::string>& sites = context_.sites;
    const std::string text = fmt::format("{}:{}", node.where.file, node.where.line);
    const auto found = std::find(sites.begin(), sites.end(), text) - sites.begin();
    if (found == sites.size()) sites.push_back(text);
    return static_cast<int>(found);
  }

  void line(const std::string& text) { text_ += std::string(2 * depth_, ' ') + text + "\n"; }

  void block(int index) {
    ++depth_;
    for (const int id : routine_.blocks[index]) {
      if (routine_.is_live[id] && !inlined_[id]) statement(id);
    }
    --depth_;
  }

  void statement(int id) {
    const Node& node = node_at(id);
    // A prefetch may point past the end of its array, so sim must not check its index.
    if (context_.dialect == Dialect::sim && node.op == Op::intrinsic && node.text == "tr_prefetch") return;
    if (context_.dialect == Dialect::sim && node.op >= Op::load && node.op <= Op::c_kernel) {
      line(fmt::format("tr_site = {};", site(node)));
    }
    switch (node.op) {
      case Op::variable:
        return line(fmt::format("{} {}{};", stored_type(node.type), name(id),
                                node.operands.empty() ? "" : " = " + initializer(node.operands[0])));
      case Op::reinterpreted:
        return line(
            fmt::format("{} const {} = {};", pointer_type(node.type, node.space, false), name(id), compute(node).text));
      case Op::store: return line(fmt::format("{} = {};", place(node.operands[0]), argument(node, 1)));
      case Op::c_kernel: return c_kernel(node);
      case Op::branch:
        line(fmt::format("if ({}) {{", argument(node, 0)));
        block(node.body);
        if (node.otherwise != 0) {
          line("} else {");
          block(node.otherwise);
        }
        return line("}");
      case Op::counted:
      case Op::forever:
        line(node.op == Op::counted ? loop_header(id) : "for (;;) {");
        block(node.body);
        return line("}");
      case Op::jump: return line(node.text + ";");
      case Op::leave: return line(node.operands.empty() ? "return;" : "return " + argument(node, 0) + ";");
      default:
        return line((node.type ? fmt::format("const {} {} = ", value_type(node.type), name(id)) : "") +
                    compute(node).text + ";");
    }
  }

  std::string loop_header(int id) {
    const Node& node = node_at(id);
    const std::string counter = name(id), stop = operand(node, 1), step = operand(node, 2);
    const Scalar& fixed_step = node_at(node.operands[2]).constant;
    const std::string condition = fixed_step.dtype()
                                      ? fmt::format("{} {} {}", counter, fixed_step.as<double>() > 0 ? '<' : '>', stop)
                                      : fmt::format("{2} > 0 ? {0} < {1} : {2} < 0 && {0} > {1}", counter, stop, step);
    return fmt::format("{}for ({} {} = {}; {}; {} += {}) {{", loop_hint(node), value_type(node.type), counter,
                       argument(node, 0), condition, counter, step);
  }

  std::string loop_hint(const Node& node) const {
    const auto hint = static_cast<Loop>(node.number);
    if (node.number < 0 && context_.dialect == Dialect::cpu)  // See simd_loop.
      return fmt::format("_Pragma(\"omp simd simdlen({})\") ", -node.number);
    return hint == Loop::plain ? "" : hint == Loop::unrolled ? "TR_UNROLL " : "TR_NO_UNROLL ";
  }

  void c_kernel(const Node& node) {
    std::vector<std::string> passed;
    for (int k = 1; k < node.operands.size(); ++k) passed.push_back(operand(node, k));
    const CKernel& kernel = routine_.program->kernels()[node.number];
    line(routine_.program->call(context_.dialect, kernel, operand(node, 0), passed));
  }

  const Routine& routine_;
  PrintContext& context_;
  std::vector<bool> inlined_;
  std::string text_;
  int depth_ = 0;
};

}  // namespace

std::string parameter_name(const Routine& routine, size_t position) {
  // The number keeps a user's name apart from the others and from the built-in functions.
  const std::string& hint = routine.nodes[routine.parameters[position]].text;
  return fmt::format("{}_{}", hint.empty() ? "value" : hint, position);
}

std::string print_body(const Routine& routine, PrintContext& context) { return BodyPrinter(routine, context).print(); }

}  // namespace treadle::detail

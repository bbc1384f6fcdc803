// In `y += dt * f(y)`, the right side is a lazy array that reads y. While it lives, a write to y must compute it first,
// which would double the work. So an array that only the running statement refers to is taken from its Python object.

#include <bitset>

#include "array.hpp"
#include "array/code.hpp"

namespace treadle::python {
namespace {

/// The bytecodes of `a += b` and `a[k] = b`, which drop `b` once they are done.
const std::bitset<256>& dropping_bytecodes() {
  static std::bitset<256> bytecodes;
  if (bytecodes.any()) return bytecodes;
  std::bitset<256> found;
  for (const auto [name, number] : nb::cast<nb::dict>(imported<"opcode", "opmap">())) {
    const auto text = nb::cast<std::string_view>(name);
    if (text == "BINARY_OP" || text == "STORE_SUBSCR" || text == "STORE_SLICE" || text.starts_with("INPLACE_")) {
      found.set(nb::cast<size_t>(number));
    }
  }
  return bytecodes = found;
}

/// Compiled callers, such as `functools.partial`, may hold the only reference to an object and still use it later.
bool is_called_by_a_statement() {
  const nb::handle frame(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  if (!frame) return false;
  const auto code = nb::cast<nb::bytes>(frame.attr("f_code").attr("co_code"));
  const auto position = nb::cast<int64_t>(frame.attr("f_lasti"));
  return position >= 0 && position < code.size() && dropping_bytecodes()[static_cast<uint8_t>(code.c_str()[position])];
}

bool has_one_reference(nb::handle object) {
#if PY_VERSION_HEX >= 0x030E0000
  // The interpreter borrows the references of local variables.
  return PyUnstable_Object_IsUniqueReferencedTemporary(object.ptr()) != 0;
#else
  return Py_REFCNT(object.ptr()) == 1;
#endif
}

}  // namespace

std::optional<Array> take_temporary(nb::handle object) {
  Array* array = unboxed<Array>(object);
  if (array == nullptr || array->code()->form != detail::Code::Form::lazy) return std::nullopt;
  if (!has_one_reference(object) || !is_called_by_a_statement()) return std::nullopt;
  return std::move(*array);
}

}  // namespace treadle::python

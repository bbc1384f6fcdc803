// NumPy's dtypes as Treadle's. treadle/_dtypes.py reads and builds them; this keeps the answers.

#include <unordered_map>

#include "core.hpp"

namespace treadle::python {
namespace {

/// From NumPy's dtypes and scalar types to Boxed DTypes.
nb::dict known_types() {
  static PyObject* known = PyDict_New();
  return nb::borrow<nb::dict>(known);
}

DType record(std::string_view name, const std::vector<std::string>& names, const std::vector<DType>& dtypes) {
  std::vector<Field> fields;
  for (size_t k = 0; k < names.size(); ++k) fields.push_back({names[k], dtypes.at(k)});
  return DType::record(name, std::move(fields));
}

}  // namespace

DType Convert<DType>::from(nb::handle object) {
  if (object.is_none()) return {};
  if (const DType* boxed = unboxed<DType>(object)) return *boxed;
  const nb::dict known = known_types();
  if (PyObject* found = PyDict_GetItem(known.ptr(), object.ptr())) return *unboxed<DType>(found);
  const nb::object dtype = imported<"treadle._dtypes", "numpy_dtype">()(object);
  if (!known.contains(dtype)) known[dtype] = imported<"treadle._dtypes", "from_numpy">()(dtype);
  const nb::object boxed = known[dtype];

  if (PyType_Check(object.ptr()) && unboxed<DType>(boxed)->is_number()) known[object] = boxed;
  return *unboxed<DType>(boxed);
}

nb::object Convert<DType>::to(DType dtype) {
  if (!dtype) return nb::none();
  static auto& made = *new std::unordered_map<uintptr_t, nb::object>;
  if (const auto found = made.find(dtype.id()); found != made.end()) return found->second;
  nb::object result = imported<"treadle._dtypes", "to_numpy">()(Boxed<DType>{dtype});
  return made.try_emplace(dtype.id(), std::move(result)).first->second;
}

void bind_dtypes(nb::module_& module) {
  using Type = Boxed<DType>;
  nb::enum_<Kind>(module, "Kind")
      .value("boolean", Kind::boolean)
      .value("unsigned_integer", Kind::unsigned_integer)
      .value("signed_integer", Kind::signed_integer)
      .value("real", Kind::real)
      .value("complex", Kind::complex)
      .value("vector", Kind::vector)
      .value("array", Kind::array)
      .value("record", Kind::record);

  const auto boxed = [](DType dtype) { return dtype ? std::optional(Type{dtype}) : std::nullopt; };
  nb::class_<Type>(module, "DType", "A type as the library sees it. It may be passed wherever a dtype is taken.")
      .def_static("of",
                  [](DType dtype) { return dtype ? Type{dtype} : throw TypeError("a dtype is needed, not None"); })
      .def_static("find", [=](std::string_view name) { return boxed(DType::find(name)); })
      .def_static("vector", [](Type lane, int lanes) { return Type{DType::vector(lane.value, lanes)}; })
      .def_static("array", [](Type element, int count) { return Type{DType::array(element.value, count)}; })
      .def_static("record", [](std::string_view name, const std::vector<std::string>& names,
                               const std::vector<DType>& dtypes) { return Type{record(name, names, dtypes)}; })
      .def(
          "claim", [](Type type, nb::handle dtype) { known_types()[dtype] = type; },
          "Makes a NumPy dtype stand for this type from now on.")
      .def_prop_ro("dtype", [](Type type) { return type.value; })
      .def_prop_ro("kind", [](Type type) { return type.value.kind(); })
      .def_prop_ro("size", [](Type type) { return type.value.size(); })
      .def_prop_ro("alignment", [](Type type) { return type.value.alignment(); })
      .def_prop_ro("name", [](Type type) { return type.value.name(); })
      .def_prop_ro("c_name", [](Type type) { return type.value.c_name(); })
      .def_prop_ro("count", [](Type type) { return type.value.count(); })
      .def_prop_ro("element",
                   [](Type type) {
                     return type.value.element() ? Type{type.value.element()}
                                                 : throw TypeError("this type has no elements");
                   })
      .def_prop_ro(
          "fields",
          [](Type type) {
            std::vector<std::pair<std::string, std::pair<Type, int64_t>>> fields;
            for (const Field& field : type.value.fields())
              fields.push_back({field.name, {{field.dtype}, field.offset}});
            return fields;
          },
          "The name, type and offset of each.")
      .def(
          "__eq__",
          [](Type type, nb::handle other) {
            const DType* boxed = unboxed<DType>(other);
            return boxed != nullptr && *boxed == type.value;
          },
          nb::arg().none())
      .def("__hash__", [](Type type) { return type.value.id(); });
}

}  // namespace treadle::python

#include "plan/computations/signature.hpp"

#include "array/portal.hpp"
#include "core/layout.hpp"
#include "core/names.hpp"

namespace treadle {
namespace detail {
namespace {

using computations::Role;

std::string names_of(const Signature& signature) {
  std::string names;
  for (const Parameter& parameter : signature) names += (names.empty() ? "" : ", ") + parameter.name;
  return names.empty() ? "none" : names;
}

Scalar cast_for(const Parameter& parameter, const Scalar& value, std::string_view label) {
  return convert_argument(value, parameter.type.dtype, [&] { return fmt::format("{}: '{}'", label, parameter.name); });
}

Argument checked_argument(const Parameter& parameter, const Argument& argument, std::string_view label) {
  const ArrayType& type = parameter.type;
  if (parameter.role == Role::scalar) {
    if (argument.role == Argument::Role::scalar) return cast_for(parameter, argument.scalar, label);
    fail<TypeError>("{}: '{}' is a scalar, but got an array", label, parameter.name);
  }
  if (!argument.code || !argument.code->dtype) {
    fail<TypeError>("{}: '{}' is an array of {}, but got {}", label, parameter.name,
                    describe_type(type.dtype, type.shape), argument.code ? "a Sink of no type" : "a scalar");
  }
  if (argument.code->dtype != type.dtype)
    fail<TypeError>("{}: '{}' is of {}, but got {}", label, parameter.name, type.dtype, argument.code->dtype);
  if (!(argument.code->shape == type.shape))
    fail<ValueError>("{}: '{}' has the shape {}, but got {}", label, parameter.name, type.shape, argument.code->shape);
  return argument;
}

}  // namespace

void require_identifier(std::string_view name, std::string_view label) {
  if (!is_identifier(name)) fail<ValueError>("{}: the name '{}' is no identifier", label, name);
}

Signature checked_signature(Signature signature, std::string_view label) {
  for (size_t k = 0; k < signature.size(); ++k) {
    Parameter& parameter = signature[k];
    require_identifier(parameter.name, label);
    if (position_in(signature, parameter.name, label) != k)
      fail<ValueError>("{}: two parameters are named '{}'", label, parameter.name);
    const ArrayType& type = parameter.type;
    parameter.type = ArrayType(type.shape, type.dtype, type.strides, type.offset);
    if (!parameter.default_value) continue;
    if (parameter.role != Role::scalar)
      fail<TypeError>("{}: '{}' is an array, but only a scalar can have a default", label, parameter.name);
    parameter.default_value = cast_for(parameter, *parameter.default_value, label);
  }
  return signature;
}

size_t position_in(const Signature& signature, std::string_view name, std::string_view label) {
  const auto found = std::ranges::find(signature, name, &Parameter::name);
  if (found == signature.end())
    fail<ValueError>("{}: there is no parameter '{}'; there are {}", label, name, names_of(signature));
  return found - signature.begin();
}

std::string describe_type(DType dtype, const Shape& shape) { return fmt::format("{} {}", dtype, shape); }

std::string_view describe_role(Role role) {
  constexpr std::string_view words[] = {"an input", "an output", "in-out", "a scalar"};
  return words[static_cast<int>(role)];
}

Scalar example_for(const Parameter& parameter) {
  const DType dtype = parameter.type.dtype;
  return parameter.default_value.value_or(dtype.is_number() ? Scalar(1).astype(dtype) : Scalar(dtype, nullptr));
}

std::vector<Argument> match_arguments(const Signature& signature, std::span<const Named> given,
                                      std::string_view label) {
  SmallVector<const Argument*, 8> found;
  for (size_t k = 0; k < signature.size(); ++k) found.push_back(nullptr);
  bool has_names = false;
  for (size_t k = 0; k < given.size(); ++k) {
    const std::string& name = given[k].name;
    if (name.empty() && has_names)
      fail<TypeError>("{}: argument {} follows a named one, so it needs a name too", label, k + 1);
    has_names = !name.empty();
    const size_t position = has_names ? std::ranges::find(signature, name, &Parameter::name) - signature.begin() : k;
    if (position >= signature.size()) {
      fail<TypeError>("{}: no parameter takes the argument {}; there are {}", label,
                      has_names ? "'" + name + "'" : std::to_string(k + 1), names_of(signature));
    }
    if (found[position] != nullptr) fail<TypeError>("{}: '{}' got two arguments", label, name);
    found[position] = &given[k].value;
  }

  std::vector<Argument> arguments;
  arguments.reserve(signature.size());
  for (size_t k = 0; k < signature.size(); ++k) {
    const Parameter& parameter = signature[k];
    if (found[k] != nullptr) {
      arguments.push_back(checked_argument(parameter, *found[k], label));
    } else if (parameter.default_value) {
      arguments.emplace_back(*parameter.default_value);
    } else {
      fail<TypeError>("{}: '{}' got no argument", label, parameter.name);
    }
  }
  return arguments;
}

Connection connection_for(const Parameter& parameter, const Argument& argument, std::string_view label) {
  if (parameter.role == Role::scalar) return {.scalar = argument.scalar};
  Connection offered;
  if (const auto* portal = dynamic_cast<const Portal*>(argument.code.get())) {
    offered = {portal->source, portal->sink};
  } else if (argument.role == Argument::Role::array && parameter.is_output()) {
    const StoredPointer array = stored(argument.code);
    if (!array->is_writeable) refuse_write(fmt::format("{}: '{}'", label, parameter.name), *array);
    offered = {array, array};
  } else {
    (argument.role == Argument::Role::sink ? offered.sink : offered.source) = argument.code;
  }
  if ((parameter.is_input() && !offered.source) || (parameter.is_output() && !offered.sink)) {
    fail<TypeError>("{}: '{}' is {}, but its argument can only be {}", label, parameter.name,
                    describe_role(parameter.role), offered.source ? "read" : "written");
  }
  return {parameter.is_input() ? offered.source : nullptr, parameter.is_output() ? offered.sink : nullptr};
}

}  // namespace detail

namespace computations {

using detail::fail;

ArrayType::ArrayType(Shape shape, DType dtype, Strides strides, std::optional<int64_t> offset)
    : shape(std::move(shape)), dtype(dtype), strides(std::move(strides)), offset(offset) {
  if (!dtype) fail<TypeError>("ArrayType: it needs a dtype");
  element_count(this->shape);
  if (this->strides.empty()) this->strides = detail::row_major_strides(this->shape);
  if (this->strides.size() != this->shape.size())
    fail<ValueError>("ArrayType: the strides {} do not fit the shape {}", this->strides, this->shape);
  double reach = static_cast<double>(offset.value_or(0)), behind = 0;
  for (size_t axis = 0; axis < this->shape.size(); ++axis) {
    const double bytes = static_cast<double>(this->strides[axis]) * static_cast<double>(dtype.size()) *
                         static_cast<double>(std::max<int64_t>(this->shape[axis] - 1, 0));
    reach += std::abs(bytes), behind -= std::min(bytes, 0.0);
  }
  if (reach >= 0x1p62) fail<ValueError>("ArrayType: the shape {} and its strides span too many bytes", this->shape);
  if (offset && (static_cast<double>(*offset) < behind || *offset % dtype.alignment() != 0)) {
    fail<ValueError>("ArrayType: the offset is {}, but must be a multiple of {} that keeps all elements in memory",
                     *offset, dtype.alignment());
  }
}

ArrayType::ArrayType(const Array& example) : ArrayType(example.shape(), example.dtype(), example.strides()) {}

namespace {

template <class Side>
const Side& side_of(const Side& side, bool is_there, const Parameter& parameter, std::string_view wanted) {
  if (is_there) return side;
  fail<TypeError>("Arguments: '{}' is {}, so it has no {}", parameter.name, detail::describe_role(parameter.role),
                  wanted);
}

}  // namespace

Source Arguments::source(std::string_view name) const {
  const size_t k = detail::position_in(signature_, name, "Arguments");
  return Source(side_of(connections_[k].source, signature_[k].is_input(), signature_[k], "Source"));
}

Sink Arguments::sink(std::string_view name) const {
  const size_t k = detail::position_in(signature_, name, "Arguments");
  return Sink(side_of(connections_[k].sink, signature_[k].is_output(), signature_[k], "Sink"));
}

Scalar Arguments::scalar(std::string_view name) const {
  const size_t k = detail::position_in(signature_, name, "Arguments");
  return side_of(connections_[k].scalar, signature_[k].role == Role::scalar, signature_[k], "Scalar");
}

Argument Arguments::operator[](std::string_view name) const {
  const auto& [source, sink, scalar] = connections_[detail::position_in(signature_, name, "Arguments")];
  if (!source && !sink) return scalar;
  if (source == sink) return Array(source);
  detail::CodePointer code = source ? source : sink;
  if (code->form != detail::Code::Form::stored || (source && sink))
    code = std::make_shared<const detail::Portal>(std::string(name), source, sink);
  return sink ? Argument(Sink(code)) : Argument(Source(code));
}

}  // namespace computations
}  // namespace treadle

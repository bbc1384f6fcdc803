#include "lang/probe.hpp"

#include <cmath>

#include "core/layout.hpp"
#include "core/promotion.hpp"

namespace treadle::test {
namespace {

constexpr int64_t capacity = 1 << 22;

bool agree(const Scalar& actual, const Scalar& expected, double ulps) {
  const DType type = expected.dtype();
  if (type.is_floating() && ulps > 0 && std::isfinite(std::abs(expected.as<std::complex<double>>()))) {
    const auto got = actual.as<std::complex<double>>(), wanted = expected.as<std::complex<double>>();
    const double epsilon = detail::real_type(type) == float32 ? 0x1p-23 : 0x1p-52;
    return std::abs(got - wanted) <= ulps * epsilon * std::abs(wanted);
  }
  for (int part = 0; part < type.count(); ++part) {
    if (!agree(actual[part], expected[part], ulps)) return false;
  }
  if (type.kind() == Kind::real && std::isnan(expected.as<double>())) return std::isnan(actual.as<double>());
  return type.count() > 0 || std::memcmp(actual.data(), expected.data(), type.size()) == 0;
}

}  // namespace

void Probe::run(int rows, const std::function<void(Probe&)>& body, const Shape& group) {
  Probe probe(rows);
  const Kernel kernel = [&](View inputs, View outputs, Value has_inputs) {
    probe = Probe(rows);
    probe.inputs_ = &inputs, probe.outputs_ = &outputs;
    if_(has_inputs, [&] { body(probe); });
  };
  // Only tracing tells what the inputs are, so the first launch does nothing.
  const Array outputs = filled<uint64_t>(capacity / 8, 0xa5a5a5a5a5a5a5a5);
  kernel.over(rows, group)(empty(1, uint8), outputs, false);
  probe.input_bytes_.push_back(0);
  kernel.over(rows, group)(asarray(probe.input_bytes_), outputs, true);

  ASSERT_FALSE(probe.expectations_.empty());
  ASSERT_LE(probe.output_bytes_, capacity);
  std::vector<uint8_t> bytes(capacity);
  outputs.read(bytes.data());
  for (const Expectation& expected : probe.expectations_) {
    for (int row = 0; row < rows; ++row) {
      const DType type = expected.rows[row].dtype();
      const Scalar actual(type, &bytes[expected.offset + row * type.size()]);
      if (agree(actual, expected.rows[row], expected.ulps)) continue;
      ADD_FAILURE_AT(expected.where.file, expected.where.line)
          << expected.label << " in row " << row << " is the " << type.name() << " " << to_string(actual) << ", not "
          << to_string(expected.rows[row]);
      break;
    }
  }
}

Value Probe::input(const Column& column) {
  const DType type = column(0).dtype();
  const int64_t offset = detail::round_up(static_cast<int64_t>(input_bytes_.size()), type.size());
  input_bytes_.resize(offset + rows_ * type.size());
  for (int row = 0; row < rows_; ++row) {
    std::memcpy(&input_bytes_[offset + row * type.size()], column(row).data(), type.size());
  }
  return inputs_->reinterpret(type)[index() + offset / type.size()];
}

void Probe::expect(const std::string& label, const Operand& actual, const Column& expected, double ulps) {
  const DType type = expected(0).dtype();
  if (actual.value.dtype() != type) {
    ADD_FAILURE_AT(actual.where.file, actual.where.line)
        << label << " is " << actual.value.dtype().name() << ", not " << type.name();
    return;
  }
  const int64_t offset = detail::round_up(output_bytes_, type.size());
  output_bytes_ = offset + rows_ * type.size();
  outputs_->reinterpret(type)[index() + offset / type.size()] = actual;
  expectations_.push_back({label, actual.where, offset, {}, ulps});
  for (int row = 0; row < rows_; ++row) expectations_.back().rows.push_back(expected(row));
}

}  // namespace treadle::test

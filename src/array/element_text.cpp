#include "array/element_text.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace treadle::detail {
namespace {

using Texts = std::vector<std::string>;

/// The text of a finite real, in pieces.
struct Digits {
  explicit Digits(std::string_view text) {
    const size_t e = std::min(text.find('e'), text.size()), point = std::min(text.find('.'), e);
    whole = text.substr(0, point);
    if (point < e) fraction = text.substr(point + 1, e - point - 1);
    if (e < text.size()) exponent = text.substr(e + 1);
  }

  /// `whole` and `exponent` begin with their signs.
  std::string whole, fraction, exponent;
};

/// The fewest digits that give the number back.
Digits shortest(const Scalar& real, bool is_scientific) {
  const std::chars_format format = is_scientific ? std::chars_format::scientific : std::chars_format::fixed;
  char text[400];
  char* end = real.dtype() == float32 ? std::to_chars(text, std::end(text), real.as<float>(), format).ptr
                                      : std::to_chars(text, std::end(text), real.as<double>(), format).ptr;
  return Digits({text, end});
}

Digits rounded(const Scalar& real, bool is_scientific, int precision) {
  const auto value = real.as<double>();
  return Digits(is_scientific ? fmt::format("{:.{}e}", value, precision) : fmt::format("{:.{}f}", value, precision));
}

Digits at_most(const Scalar& real, bool is_scientific, int precision) {
  Digits digits = shortest(real, is_scientific);
  if (digits.fraction.size() <= precision) return digits;
  digits = rounded(real, is_scientific, precision);
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  return digits;
}

std::string non_finite_text(double value) { return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf"; }

std::string with_sign(const std::string& text) { return text.starts_with('-') ? text : '+' + text; }

bool needs_exponents(const std::vector<Scalar>& reals, const PrintOptions& options) {
  double smallest = INFINITY, largest = 0;
  for (const Scalar& real : reals) {
    const double size = std::abs(real.as<double>());
    if (size != 0 && std::isfinite(size)) smallest = std::min(smallest, size), largest = std::max(largest, size);
  }
  const bool is_single = reals[0].dtype() == float32;
  const auto in_type = [&](double value) { return is_single ? static_cast<float>(value) : value; };
  return largest >= (is_single ? 1e6 : 1e8) ||
         (!options.suppress && (smallest < in_type(1e-4) || in_type(largest / smallest) > 1000));
}

Texts aligned_reals(const std::vector<Scalar>& reals, const PrintOptions& options, bool shows_plus) {
  const auto signed_text = [&](const std::string& text) { return shows_plus ? with_sign(text) : text; };
  const bool is_scientific = needs_exponents(reals, options);
  size_t whole = 0, fraction = 0, exponent = 0, least_width = 0;
  for (const Scalar& real : reals) {
    if (const auto value = real.as<double>(); !std::isfinite(value)) {
      least_width = std::max(least_width, signed_text(non_finite_text(value)).size());
      continue;
    }
    const Digits digits = at_most(real, is_scientific, options.precision);
    whole = std::max(whole, signed_text(digits.whole).size());
    fraction = std::max(fraction, digits.fraction.size());
    exponent = std::max(exponent, digits.exponent.size());
  }
  const size_t width = std::max(whole + 1 + fraction + (is_scientific ? 1 + exponent : 0), least_width);

  Texts texts;
  for (const Scalar& real : reals) {
    std::string text;
    if (const auto value = real.as<double>(); !std::isfinite(value)) {
      text = non_finite_text(value);
    } else if (is_scientific) {
      const Digits digits = rounded(real, true, static_cast<int>(fraction));
      text = fmt::format("{}.{}e{}{:0>{}}", digits.whole, digits.fraction, digits.exponent[0],
                         digits.exponent.substr(1), exponent - 1);
    } else {
      const Digits digits = at_most(real, false, options.precision);
      text = fmt::format("{}.{:<{}}", digits.whole, digits.fraction, fraction);
    }
    texts.push_back(fmt::format("{:>{}}", signed_text(text), width));
  }
  return texts;
}

std::string lone_real(const Scalar& real, std::string_view after_whole_number) {
  const auto value = real.as<double>(), size = std::abs(value);
  if (!std::isfinite(value)) return non_finite_text(value);
  const bool is_scientific = size != 0 && (size < 1e-4 || size >= (real.dtype() == float32 ? 1e6 : 1e16));
  const Digits digits = shortest(real, is_scientific);
  const std::string text = digits.fraction.empty() ? digits.whole : digits.whole + '.' + digits.fraction;
  if (is_scientific) return text + 'e' + digits.exponent;
  return digits.fraction.empty() ? text + std::string(after_whole_number) : text;
}

/// A struct is written as a tuple, and a vector or fixed array as a list.
std::string enclose(DType dtype, const Texts& parts) {
  if (dtype.kind() != Kind::record) return fmt::format("[{}]", fmt::join(parts, ", "));
  return fmt::format("({}{})", fmt::join(parts, ", "), parts.size() == 1 ? "," : "");
}

std::vector<Scalar> parts_at(const std::vector<Scalar>& elements, int begin, int end) {
  std::vector<Scalar> parts;
  for (int position = begin; position < end; ++position) {
    for (const Scalar& element : elements) parts.push_back(element[position]);
  }
  return parts;
}

/// Each field of a struct has its own notation, and the lanes of a vector or fixed array share one.
Texts aligned_composites(const std::vector<Scalar>& elements, const PrintOptions& options) {
  const DType dtype = elements[0].dtype();
  const int sharing = dtype.kind() == Kind::record ? 1 : dtype.count();
  std::vector<Texts> parts(elements.size());
  for (int position = 0; position < dtype.count(); position += sharing) {
    const Texts texts = aligned_texts(parts_at(elements, position, position + sharing), options);
    for (size_t k = 0; k < texts.size(); ++k) parts[k % elements.size()].push_back(texts[k]);
  }
  Texts texts;
  for (const Texts& own : parts) texts.push_back(enclose(dtype, own));
  return texts;
}

}  // namespace

Texts aligned_texts(const std::vector<Scalar>& elements, const PrintOptions& options) {
  const DType dtype = elements[0].dtype();
  if (!dtype.is_number()) return aligned_composites(elements, options);
  if (dtype.kind() == Kind::real) return aligned_reals(elements, options, false);
  if (dtype.kind() == Kind::complex) {
    Texts texts = aligned_reals(parts_at(elements, 0, 1), options, false);
    Texts imaginary = aligned_reals(parts_at(elements, 1, 2), options, true);
    for (size_t k = 0; k < texts.size(); ++k)
      texts[k] += imaginary[k].insert(imaginary[k].find_last_not_of(' ') + 1, "j");
    return texts;
  }
  Texts texts;
  size_t width = dtype == bool_ ? 5 : 0;
  for (const Scalar& element : elements) width = std::max(width, texts.emplace_back(lone_text(element)).size());
  for (std::string& text : texts) text.insert(0, width - text.size(), ' ');
  return texts;
}

std::string lone_text(const Scalar& element) {
  const DType dtype = element.dtype();
  if (dtype == bool_) return element.as<bool>() ? "True" : "False";
  if (dtype.is_integer()) return to_string(element);
  if (dtype.kind() == Kind::real) return lone_real(element, ".0");
  if (dtype.kind() == Kind::complex) {
    const std::string real = lone_real(element[0], ""), imaginary = lone_real(element[1], "") + 'j';
    return real == "0" ? imaginary : '(' + real + with_sign(imaginary) + ')';
  }
  Texts parts;
  for (int position = 0; position < dtype.count(); ++position) parts.push_back(lone_text(element[position]));
  return enclose(dtype, parts);
}

}  // namespace treadle::detail

#pragma once

#include "treadle/lang.hpp"

namespace treadle::detail::multipole {

/// A real or complex number in traced code. Its parts stay apart, so that loops over them vectorise.
struct Parts {
  bool is_complex() const { return static_cast<bool>(im.dtype()); }

  Value re, im;
};

inline Parts operator*(const Parts& a, const Value& factor) {
  return {a.re * factor, a.is_complex() ? a.im * factor : Value()};
}

inline Parts operator+(const Parts& a, const Parts& b) {
  return {a.re + b.re, a.is_complex() && b.is_complex() ? a.im + b.im : a.is_complex() ? a.im : b.im};
}

inline Parts operator-(const Parts& a) { return {-a.re, a.is_complex() ? -a.im : Value()}; }

inline Parts operator*(const Parts& a, const Parts& b) {
  if (!b.is_complex()) return a * b.re;
  if (!a.is_complex()) return b * a.re;
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// sum + a · b, in an order that contracts wholly to multiply-adds.
inline Parts add_product(const Parts& sum, const Parts& a, const Parts& b) {
  if (!a.is_complex() || !b.is_complex()) return sum + a * b;
  return sum + a * b.re + Parts{-a.im, a.re} * b.im;
}

inline Parts choose(const Value& condition, const Parts& a, const Parts& b) {
  const auto imaginary = [](const Parts& number) { return number.is_complex() ? number.im : Value(0); };
  return {where(condition, a.re, b.re),
          a.is_complex() || b.is_complex() ? where(condition, imaginary(a), imaginary(b)) : Value()};
}

}  // namespace treadle::detail::multipole

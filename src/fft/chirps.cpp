#include "fft/chirps.hpp"

#include <bit>

#include "array/expression.hpp"
#include "fft/job.hpp"
#include "fft/pass.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::detail::fourier {
namespace {

/// Stockham's stages, one for each prime factor.
Numbers transform_on_host(Numbers points) {
  const int64_t n = std::ssize(points);
  const Numbers roots = powers_of_root(n, 1, n);
  for (int64_t done = 1; done < n;) {
    const int64_t radix = least_factor(n / done), span = done * radix;
    Numbers next(n);
    for (int64_t k = 0; k < n; ++k) {
      for (int64_t q = 0; q < radix; ++q)
        next[k] += points[k / span * done + k % done + q * (n / radix)] * roots[q * k % span * (n / span)];
    }
    points = std::move(next), done = span;
  }
  return points;
}

Numbers chirp(int64_t n) {
  Numbers numbers;
  for (int64_t j = 0, square = 0; j < n; square = (square + 2 * j + 1) % (2 * n), ++j)
    numbers.push_back(root_of_unity(square, 2 * n));
  return numbers;
}

Numbers conjugates_of(Numbers numbers) {
  for (auto& number : numbers) number = std::conj(number);
  return numbers;
}

Key response_key(int64_t n) { return Key().add("response").add(n); }

/// The transform of the wrapped conj c, divided by the period.
Numbers chirp_response(int64_t n) {
  Numbers wrapped = conjugates_of(chirp(n));
  wrapped.resize(chirp_period(n));
  for (int64_t j = 1; j < n; ++j) wrapped[wrapped.size() - j] = wrapped[j];
  Numbers response = transform_on_host(wrapped);
  for (auto& bin : response) bin /= static_cast<long double>(response.size());
  return response;
}

class WrappedChirp final : public Code {
 public:
  WrappedChirp(int64_t length, int64_t period, int64_t count, DType dtype, Device device)
      : Code(Form::other, dtype, count), length_(length), period_(period), roots_(2 * length, dtype, device) {}

  void bind(Call& call, const Binding&) const override {
    call.mix(tag_of(*this));
    call.use_integer(length_), call.use_integer(period_);
    roots_.use(call);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value>) const override {
    const Value length = cursor.scalar(), j = minimum(index.flat, cursor.scalar() - index.flat);
    const Point root = roots_.from(cursor, cast(cast(j, uint64) * cast(j, uint64) % cast(2 * length, uint64), int64));
    return complex(where(j < length, root.re, 0), where(j < length, -root.im, 0));
  }

 private:
  int64_t length_, period_;
  Roots roots_;
};

/// The first `count` numbers of conj c, wrapped around a period, as the device computes them.
Array wrapped_chirp(int64_t n, int64_t period, int64_t count, DType dtype, Device device) {
  Array made = empty(count, dtype, device);
  evaluate(Source(std::make_shared<WrappedChirp>(n, period, count, dtype, device)), made);
  return made;
}

}  // namespace

int64_t chirp_period(int64_t n) {
  const auto power = static_cast<int64_t>(std::bit_ceil<uint64_t>(2 * n - 1));
  for (const int eighths : {5, 6}) {
    if (power / 8 * eighths >= 2 * n - 1) return power / 8 * eighths;
  }
  return power;
}

LongChirps::LongChirps(std::string_view label, int64_t n, DType dtype, Device device) {
  // The host is quick enough for what would fit the chip if it were dense, and the device would have to compile.
  if (fits_one_pass(n, false, dtype, device.capabilities())) {
    conjugate =
        Array(uploaded(Key().add("conjugate chirp").add(n), dtype, device, [&] { return conjugates_of(chirp(n)); }));
    response = Array(uploaded(response_key(n), dtype, device, [&] { return chirp_response(n); }));
    return;
  }
  const int64_t period = chirp_period(n);
  conjugate = Array(remembered(Key().add("long chirp").add(n), dtype, device,
                               [&] { return wrapped_chirp(n, period, n, dtype, device); }));
  // Filtering an impulse gives the inverse transform of the response, and needs no kernels but those of a dense line's
  // convolution. The wrapped chirp is even, so that is also its forward transform.
  response = Array(remembered(Key().add("long response").add(n), dtype, device, [&] {
    Array impulse = wrapped_chirp(1, period, period, dtype, device);
    const Array wrapped = wrapped_chirp(n, period, period, dtype, device);
    const Job filter{label, period, {0}, dtype, dtype, true, 1 / static_cast<double>(period), wrapped.code().get()};
    filter.run(*impulse.code(), *impulse.code());
    return impulse;
  }));
}

Chirps::Chirps(Call& call, int64_t length, DType dtype)
    : length_(static_cast<int>(length)),
      chirp_(call, Key().add("chirp").add(length), dtype, [&] { return chirp(length); }),
      response_(call, response_key(length), dtype, [&] { return chirp_response(length); }) {}

Hooks Chirps::around(const Hooks& inner) const {
  return {[=, this](const Comb& comb) { return load(inner, comb); },
          [this](int, const Comb& comb, Points& points) {
            for (int q = 0; q < comb.count; ++q) points[q] = (points[q] * response_[comb[q]]).conjugate();
          },
          [=, this](const Comb& comb, Points& points) { store(inner, comb, points); },
          [=, this](const Value& position) { inner.prefetch_load(minimum(position, length_ - 1)); },
          [=, this](const Value& position) { inner.prefetch_store(minimum(position, length_ - 1)); }};
}

Points Chirps::load(const Hooks& inner, const Comb& comb) const {
  const int count = certain(comb);
  Points points = count > 0 ? inner.load({comb.first, comb.step, count}) : Points();
  for (int q = 0; q < count; ++q) points[q] = points[q] * chirp_[comb[q]];
  const Value position = minimum(comb[count], length_ - 1), is_inside = comb[count] < length_;
  const Point last = inner.load({position, length_, 1})[0] * chirp_[position];
  points.push_back({where(is_inside, last.re, 0), where(is_inside, last.im, 0)});
  const Value zero = cast(0, last.re.dtype());
  points.resize(comb.count, {zero, zero});
  return points;
}

void Chirps::store(const Hooks& inner, const Comb& comb, const Points& points) const {
  const int count = certain(comb);
  Points bins;
  for (int q = 0; q < count; ++q) bins.push_back(points[q].conjugate() * chirp_[comb[q]]);
  if (count > 0) inner.store({comb.first, comb.step, count}, bins);
  if_(comb[count] < length_, [&] {
    Points last = {points[count].conjugate() * chirp_[comb[count]]};
    inner.store({comb[count], length_, 1}, last);
  });
}

}  // namespace treadle::detail::fourier

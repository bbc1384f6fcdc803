#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "treadle/array/source.hpp"
#include "treadle/random/distributions.hpp"

namespace treadle::random {

/// What makes the random bits. The digit of RANLUX is its luxury level.
enum class Engine : uint8_t {
  philox4x32,
  philox4x64,
  threefry4x32,
  threefry4x64,
  ranlux0,
  ranlux1,
  ranlux2,
  ranlux3,
  ranlux4,
};

/// All that decides a generator's next values.
struct State {
  bool operator==(const State&) const = default;

  Engine engine = Engine::philox4x32;
  uint64_t seed = 0;
  /// Which of the seed's independent sequences this follows. Give each process its own.
  uint32_t subsequence = 0;
  /// How many of the engine's blocks have been used.
  uint64_t position = 0;
};

/// Random values that take no memory: each is computed where it is read, and is the same each time.
class Stream : public Source {
 public:
  /// In traced code, the element at a position in row-major order. The position is not checked, and the
  /// parameters of the distribution must be numbers.
  Value operator()(const Operand& flat) const;

 private:
  friend class Generator;
  explicit Stream(detail::CodePointer code) : Source(std::move(code)) {}
};

/// A place in a sequence of random bits. Each call takes the next stretch, unless it throws. The values depend on the
/// state, the distribution and the type, and never on the device or the launch. Copies go on independently, and so
/// repeat each other. Threads must not share one without a lock.
class Generator {
 public:
  /// Seeded by the system.
  Generator();
  /// At the start of the seed's first sequence, or at any place.
  explicit Generator(uint64_t seed) : Generator(State{.seed = seed}) {}
  explicit Generator(const State& state);
  Generator(const Generator& other) : Generator(other.state()) {}
  Generator& operator=(const Generator& other);

  /// A new array. By default it is on the device of the arrays among the parameters, or else on the current one.
  [[nodiscard]] Array draw(const Distribution& distribution, const Shape& shape, DType dtype,
                           std::optional<Device> device = {});
  /// Writes what `draw` would give, whatever the strides.
  void fill(const Distribution& distribution, const Array& array);
  /// What `draw` would give, as a Stream.
  [[nodiscard]] Stream stream(const Distribution& distribution, const Shape& shape, DType dtype);

  // `draw` under NumPy's names.
  [[nodiscard]] Array uniform(Source low, Source high, const Shape& size, DType dtype = float64) {
    return draw(Uniform{std::move(low), std::move(high)}, size, dtype);
  }
  [[nodiscard]] Array integers(Source low, Source high, const Shape& size, DType dtype = int64) {
    return draw(Integers{std::move(low), std::move(high)}, size, dtype);
  }
  [[nodiscard]] Array normal(Source loc, Source scale, const Shape& size, DType dtype = float64) {
    return draw(Normal{std::move(loc), std::move(scale)}, size, dtype);
  }
  [[nodiscard]] Array gamma(Source shape, Source scale, const Shape& size, DType dtype = float64) {
    return draw(Gamma{std::move(shape), std::move(scale)}, size, dtype);
  }
  [[nodiscard]] Array vonmises(Source mu, Source kappa, const Shape& size, DType dtype = float64) {
    return draw(VonMises{std::move(mu), std::move(kappa)}, size, dtype);
  }

  /// The integers below `count` in a random order, as int64.
  [[nodiscard]] Array permutation(int64_t count, Device device = Device::current());
  /// Puts the slices along an axis in a random order, in place.
  void shuffle(const Array& array, int axis = 0);

  /// Where it is now.
  const State& state() const { return *state_; }
  /// The state as one line of text, which starts with the version of its format and ends with a checksum.
  std::string save() const;
  /// Throws ValueError unless `save` could have written the text.
  static Generator restore(std::string_view text);

 private:
  /// It is shared with the plans that have recorded draws from this object.
  std::shared_ptr<State> state_;
};

}  // namespace treadle::random

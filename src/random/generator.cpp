#include "treadle/random/generator.hpp"

#include <random>
#include <sstream>

#include "array/call.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/text.hpp"
#include "lang/access.hpp"
#include "random/draws.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/algorithms/sort.hpp"

namespace treadle::random {

using detail::Draws;
using detail::fail;

namespace {

constexpr std::string_view format_name = "treadle.random";
constexpr int format_version = 1;

/// The CRC-32 of zlib and PNG.
uint32_t crc32_of(std::string_view text) {
  uint32_t sum = UINT32_MAX;
  for (const char letter : text) {
    sum ^= static_cast<uint8_t>(letter);
    for (int bit = 0; bit < 8; ++bit) sum = sum >> 1 ^ (sum % 2 * 0xEDB88320);
  }
  return ~sum;
}

/// Puts the state back if the action throws.
template <class Action>
auto all_or_nothing(State& state, const Action& action) {
  const State before = state;
  try {
    return action();
  } catch (...) {
    state = before;
    throw;
  }
}

}  // namespace

Value Stream::operator()(const Operand& flat) const {
  const auto& draws = dynamic_cast<const Draws&>(*code());
  if (draws.pairs) {
    detail::misuse(flat.where, "a Stream can be called only if its parameters are numbers; pass this one as a Source");
  }
  return detail::drawn_element(draws.draw_form, detail::Words(draws.arguments.begin(), draws.arguments.end()), flat);
}

Generator::Generator() : Generator(0) {
  std::random_device entropy;
  state_->seed = std::uniform_int_distribution<uint64_t>()(entropy);
}

Generator::Generator(const State& state) : state_(std::make_shared<State>(state)) {
  if (static_cast<size_t>(state.engine) >= detail::engine_names.size()) {
    fail<ValueError>("Generator: there is no engine {}", static_cast<int>(state.engine));
  }
}

Generator& Generator::operator=(const Generator& other) {
  if (this != &other) *state_ = other.state();
  return *this;
}

Array Generator::draw(const Distribution& distribution, const Shape& shape, DType dtype, std::optional<Device> device) {
  const Draws draws(state_, distribution, shape, dtype);
  if (!device) device = draws.pairs ? detail::device_for(*draws.pairs) : Device::current();
  Array array = empty(shape, dtype, *device);
  draws.fill(array);
  draws.advance(*state_);
  return array;
}

void Generator::fill(const Distribution& distribution, const Array& array) {
  const Draws draws(state_, distribution, array.shape(), array.dtype());
  draws.fill(array);
  draws.advance(*state_);
}

Stream Generator::stream(const Distribution& distribution, const Shape& shape, DType dtype) {
  auto draws = std::make_shared<const Draws>(state_, distribution, shape, dtype);
  draws->advance(*state_);
  return Stream(std::move(draws));
}

Array Generator::permutation(int64_t count, Device device) {
  if (count < 0) fail<ValueError>("permutation: count is {}, but must not be negative", count);
  // Two given keys tie, and keep their order, once in 2^64 times.
  return all_or_nothing(*state_, [&] {
    return argsort(draw(Integers{0, UINT64_MAX, Endpoint::included}, count, uint64, device));
  });
}

void Generator::shuffle(const Array& array, int axis) {
  axis = detail::checked_axis(axis, array.shape(), "shuffle");
  all_or_nothing(*state_, [&] { array.assign(take(array, permutation(array.shape(axis), array.device()), axis)); });
}

std::string Generator::save() const {
  const std::string fields = fmt::format("{} {} {} {} {} {}", format_name, format_version,
                                         detail::engine_names[static_cast<int>(state_->engine)], state_->seed,
                                         state_->subsequence, state_->position);
  return fmt::format("{} {:08x}", fields, crc32_of(fields));
}

Generator Generator::restore(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  std::istringstream fields{std::string(text)};
  fields.imbue(std::locale::classic());
  std::string name, engine;
  int version = 0;
  if (!(fields >> name) || name != format_name) {
    fail<ValueError>("restore: {} is not the state of a Generator", detail::excerpt(text));
  }
  if (fields >> version && version > format_version) {
    fail<ValueError>("restore: the state has version {}, but this Treadle reads only up to {}; use a newer one",
                     version, format_version);
  }
  Generator generator(0);
  State& state = *generator.state_;
  fields >> engine >> state.seed >> state.subsequence >> state.position;
  if (const auto* known = std::ranges::find(detail::engine_names, engine); known != detail::engine_names.end()) {
    state.engine = static_cast<Engine>(known - detail::engine_names.begin());
    if (generator.save() == text) return generator;
  }
  fail<ValueError>("restore: the state {} is damaged or cut short; use another copy", detail::excerpt(text));
}

}  // namespace treadle::random

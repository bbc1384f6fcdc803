// Random numbers. Python keeps each generator's state under a lock, since these calls let other threads run.

#include "treadle/random.hpp"

#include "array.hpp"
#include "lang/builder.hpp"
#include "random/draws.hpp"

namespace treadle::python {
namespace {

using random::Generator;
using Distribution = Boxed<random::Distribution>;

template <class Family>
Distribution distribution_of(const Source& first, const Source& second) {
  return {Family{first, second}};
}

void bind_distributions(nb::module_& module) {
  nb::class_<Distribution>(module, "Distribution")
      .def_static("uniform", &distribution_of<random::Uniform>)
      .def_static(
          "integers",
          [](const Source& low, const Source& high, bool is_closed) {
            return Distribution{random::Integers{low, high, is_closed ? Endpoint::included : Endpoint::excluded}};
          })
      .def_static("normal", &distribution_of<random::Normal>)
      .def_static("gamma", &distribution_of<random::Gamma>)
      .def_static("vonmises", &distribution_of<random::VonMises>);
}

/// A stream, its family, and the arguments of `random_element`, of which it has none if its parameters vary.
nb::typed<nb::tuple, nb::any, nb::ellipsis> make_stream(Generator& generator, const Distribution& distribution,
                                                        const Shape& shape, DType dtype) {
  const Source stream = [&] {
    const Unlocked evaluating;
    return generator.stream(distribution.value, shape, dtype);
  }();
  const auto& draws = static_cast<const detail::Draws&>(*stream.code());
  return nb::make_tuple(to_python(stream), static_cast<int>(draws.draw_form.family),
                        to_python(draws.pairs ? std::vector<Scalar>() : draws.arguments));
}

}  // namespace

void bind_random(nb::module_& module) {
  bind_distributions(module);
  nb::class_<Generator>(module, "Generator")
      .def_static("of",
                  [](std::string_view engine, std::optional<uint64_t> seed, uint32_t subsequence, uint64_t position) {
                    return Generator(random::State{detail::engine_named(engine),
                                                   seed ? *seed : Generator().state().seed, subsequence, position});
                  })
      .def_static("restore", &Generator::restore)
      .def("save", &Generator::save)
      .def_prop_ro("engine",
                   [](const Generator& self) { return detail::engine_names[static_cast<int>(self.state().engine)]; })
      .def_prop_ro("seed", [](const Generator& self) { return self.state().seed; })
      .def_prop_ro("subsequence", [](const Generator& self) { return self.state().subsequence; })
      .def_prop_ro("position", [](const Generator& self) { return self.state().position; })
      .def(
          "draw",
          [](Generator& self, const Distribution& distribution, const Shape& shape, DType dtype,
             std::optional<Device> device) { return self.draw(distribution.value, shape, dtype, device); },
          unlocked)
      .def(
          "fill",
          [](Generator& self, const Distribution& distribution, const Output& array) {
            self.fill(distribution.value, array);
          },
          unlocked)
      .def("stream", &make_stream)
      .def(
          "permutation",
          [](Generator& self, int64_t count, DeviceLike device) { return self.permutation(count, device); }, unlocked)
      .def(
          "shuffle", [](Generator& self, const Output& array, int axis) { self.shuffle(array, axis); }, unlocked);

  // The lock that this takes is never held by a thread that waits for the GIL.
  module.def("random_element", [](const Builder& builder, std::string_view engine, int family, DType dtype,
                                  const std::vector<Value>& arguments, const Value& flat) {
    const detail::DrawForm form(detail::engine_named(engine), static_cast<detail::Family>(family), dtype);
    return detail::drawn_element(form, arguments, builder.operand(flat));
  });
}

}  // namespace treadle::python

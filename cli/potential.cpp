#include <fmt/format.h>

#include <complex>

#include "core/fail.hpp"
#include "io/npy_host.hpp"
#include "io/numerals.hpp"
#include "points_file.hpp"
#include "printing.hpp"
#include "result_file.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/array/creation.hpp"
#include "treadle/fmm.hpp"

namespace treadle::cli {
namespace {

using Complexes = std::vector<std::complex<double>>;

struct PotentialRequest {
  PointsFile input;
  Option::Text kernel, tol, charges, targets, output, check;
  Option::List wavenumber, target_columns;
  bool has_unit_charges = false, has_gradient = false;
};

fmm::Kernel chosen_kernel(const PotentialRequest& request) {
  const Option::List& k = request.wavenumber;
  if (request.kernel != "helmholtz") {
    if (!k.empty()) detail::fail<UsageError>("--wavenumber needs --kernel helmholtz");
    return fmm::Laplace();
  }
  if (k.empty() || k.size() > 2)
    detail::fail<UsageError>("--kernel helmholtz needs --wavenumber, with a real part and perhaps an imaginary one");
  const double damping = k.size() == 2 ? real_option("--wavenumber", k[1]) : 0;
  if (damping < 0) detail::fail<UsageError>("--wavenumber has the imaginary part {}; it must not be negative", damping);
  return fmm::Helmholtz({real_option("--wavenumber", k[0]), damping});
}

double chosen_tolerance(const PotentialRequest& request, DType real) {
  const double tol = request.tol ? real_option("--tol", *request.tol) : real == float32 ? 1e-3 : 1e-6;
  if (tol <= 0 || tol >= 1) detail::fail<UsageError>("--tol is {}; it must lie between 0 and 1", tol);
  return tol;
}

int64_t checked_count(const PotentialRequest& request) {
  if (!request.check) return 0;
  const std::optional<int64_t> count = detail::parse_integer(*request.check);
  if (!count || *count < 1)
    detail::fail<UsageError>("--check is \"{}\"; it must be a whole number from 1", *request.check);
  return *count;
}

void refuse_conflicts(const PotentialRequest& request) {
  if (request.charges && request.has_unit_charges)
    detail::fail<UsageError>("give --charges or --unit-charges, not both");
  if (!request.target_columns.empty() && !request.targets) detail::fail<UsageError>("--target-columns needs --targets");
  if (request.has_gradient && !request.output) detail::fail<UsageError>("--gradient needs --output");
  if (!request.output) return;
  protect_input(request.input.path(), *request.output);
  if (request.targets) protect_input(*request.targets, *request.output);
}

Array charges_of(const PotentialRequest& request, const io::Points& points) {
  if (request.has_unit_charges) return ones(points.positions.shape(0), points.positions.dtype());
  if (points.charges) return *points.charges;
  detail::fail<ValueError>("{} has no charges; name their column with --charges, or give --unit-charges",
                           request.input.path().string());
}

/// The options that a message may name are those of the sources.
Array read_targets(const std::string& path, const io::PointsOptions& options) {
  try {
    return io::read_points(path, options).positions;
  } catch (const Error& error) {
    constexpr std::string_view columns = "`columns`";
    std::string message = error.what();
    if (const size_t at = message.find(columns); at != std::string::npos)
      message.replace(at, columns.size(), "--target-columns");
    else if (message.find('`') != std::string::npos)
      message += "; such options are only for the sources, so save the targets as .npy or plain CSV";
    throw FileError(message);
  }
}

template <class Number>
Complexes widened(const Array& array) {
  const std::vector<Number> numbers = array.to_vector<Number>();
  return {numbers.begin(), numbers.end()};
}

Complexes on_host(const Array& array) {
  if (array.dtype().kind() == Kind::real)
    return array.dtype() == float32 ? widened<float>(array) : widened<double>(array);
  return array.dtype() == complex64 ? widened<std::complex<float>>(array) : widened<std::complex<double>>(array);
}

double l2_norm(const Complexes& values) {
  double norm = 0;
  for (const std::complex<double> value : values) norm = std::hypot(norm, std::abs(value));
  return norm;
}

/// A row for each target: the potential, and then the gradient.
void save_fields(ResultFile& file, const fmm::Fields& fields) {
  constexpr size_t piece_bytes = 1 << 22;
  const bool is_complex = fields.potential.dtype().kind() == Kind::complex;
  const int64_t count = fields.potential.size(), axes = fields.gradient ? fields.gradient->shape(1) : 0;
  std::vector<std::string> names;
  for (int64_t column = 0; column <= axes; ++column) {
    const std::string name = column == 0 ? "potential" : fmt::format("gradient_{}", "xyz"[column - 1]);
    names.push_back(is_complex ? fmt::format("{0}_real,{0}_imag", name) : name);
  }
  const Shape shape = axes == 0 ? Shape{count} : Shape{count, 1 + axes};
  file.write(file.is_npy() ? detail::npy_header(is_complex ? complex128 : float64, shape)
                           : fmt::format("{}\n", fmt::join(names, ",")));

  const Complexes potential = on_host(fields.potential), gradient = axes > 0 ? on_host(*fields.gradient) : Complexes();
  RowEncoder rows{file.is_npy(), {}};
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t column = 0; column <= axes; ++column) {
      const std::complex<double> value = column == 0 ? potential[i] : gradient[i * axes + column - 1];
      rows.add(value.real());
      if (is_complex) rows.add(value.imag());
    }
    rows.end_row();
    if (rows.bytes.size() >= piece_bytes) file.write(std::exchange(rows.bytes, {}));
  }
  file.write(rows.bytes);
  file.commit();
}

/// The relative errors at evenly spaced targets.
std::string describe_check(const fmm::Kernel& kernel, const Array& sources, const Array& charges, fmm::Options options,
                           const fmm::Fields& fields, int64_t count) {
  const int64_t all = fields.potential.size();
  std::vector<int64_t> numbers(std::min(count, all));
  for (int64_t k = 0; k < std::ssize(numbers); ++k) numbers[k] = k * all / std::ssize(numbers);
  const Array sample = asarray(numbers);
  options.targets = take(options.targets.value_or(sources), sample, 0);
  const fmm::Fields exact = fmm::direct(kernel, sources, {charges}, options);

  const auto error_of = [&](const Array& field, const Array& exact_field) {
    Complexes errors = on_host(take(field, sample, 0));
    const Complexes wanted = on_host(exact_field);
    std::ranges::transform(errors, wanted, errors.begin(), std::minus());
    return l2_norm(errors) == 0 ? 0 : l2_norm(errors) / l2_norm(wanted);
  };
  std::string text = fmt::format("{:.1e}", error_of(fields.potential, exact.potential));
  if (fields.gradient && exact.gradient)
    text += fmt::format(", and {:.1e} in the gradient,", error_of(*fields.gradient, *exact.gradient));
  return fmt::format("{} beside the direct sum at {} targets", text, numbers.size());
}

std::vector<std::vector<std::string>> potential_summary(const PotentialRequest& request, const io::Points& points,
                                                        const Array& charges, const Array& potential, double tol) {
  const Complexes q = on_host(charges), u = on_host(potential);
  std::complex<double> total, energy;
  for (size_t k = 0; k < q.size(); ++k) total += q[k], energy += request.targets ? 0 : q[k] * u[k] / 2.0;
  const bool is_laplace = request.wavenumber.empty();
  std::vector<std::vector<std::string>> rows = {
      {"sources", fmt::format("{} in {}-D, as {} on {}", q.size(), points.positions.shape(1), charges.dtype(),
                              charges.device().id())},
      {"charge", fmt::format("{:.10g}", total.real())},
      {"targets", request.targets ? std::to_string(u.size()) : "the sources"},
      {"kernel", is_laplace ? "Laplace" : fmt::format("Helmholtz, k = {}", fmt::join(request.wavenumber, ","))},
      {"tol", fmt::format("{}", tol)},
      {"norm", fmt::format("{:.12g}", l2_norm(u))}};
  if (!request.targets) {
    rows.push_back({"energy", is_laplace ? fmt::format("{:.12g}", energy.real())
                                         : fmt::format("{:.12g}{:+.12g}i", energy.real(), energy.imag())});
  }
  if (std::ranges::count(points.pbc, true) > 0) rows.push_back({"cell", "ignored; the sum has no periodic images"});
  return rows;
}

void sum_potential(const PotentialRequest& request) {
  io::PointsOptions reading = request.input.options();
  if (request.charges) reading.charges = column_option(*request.charges);
  const io::PointsOptions target_reading{.columns = coordinates_option("--target-columns", request.target_columns),
                                         .dtype = reading.dtype};
  const fmm::Kernel kernel = chosen_kernel(request);
  const double tol = chosen_tolerance(request, reading.dtype);
  const int64_t checked = checked_count(request);
  refuse_conflicts(request);
  std::optional<ResultFile> output;
  if (request.output) output.emplace(*request.output);

  const io::Points points = io::read_points(request.input.path(), reading);
  const Array charges = charges_of(request, points);
  fmm::Options options{.tol = tol, .gradient = request.has_gradient};
  if (request.targets) options.targets = read_targets(*request.targets, target_reading);
  const fmm::Fields fields = fmm::evaluate(kernel, points.positions, {charges}, options);
  if (output) save_fields(*output, fields);

  const std::string error =
      checked > 0 ? describe_check(kernel, points.positions, charges, options, fields, checked) : "";
  if (request.output == "-") {
    if (checked > 0) fmt::print(stderr, "error  {}\n", error);
    return;
  }
  std::vector<std::vector<std::string>> rows = potential_summary(request, points, charges, fields.potential, tol);
  if (checked > 0) rows.push_back({"error", error});
  print_aligned(rows);
}

}  // namespace

Command potential_command() {
  const auto request = std::make_shared<PotentialRequest>();
  Command command{
      .name = "potential",
      .summary = "Sum the potential of charges by the fast multipole method",
      .notes = "In 3-D the kernels are 1/(4 pi r) and exp(ikr)/(4 pi r); in 2-D, -ln(r)/(2 pi) and i H0(kr)/4.",
      .options = {{"--kernel", "laplace|helmholtz", &request->kernel, "By default laplace"},
                  {"-k,--wavenumber", "RE[,IM]", &request->wavenumber,
                   "Helmholtz's k, in radians for a unit of length"},
                  {"--tol", "T", &request->tol, "The relative error; by default 1e-6, or 1e-3 in float32"},
                  {"--charges", "COLUMN", &request->charges, "The charges, by name or by position from 0"},
                  {"--unit-charges", "", &request->has_unit_charges, "Give each point the charge 1"},
                  {"--targets", "FILE", &request->targets, "Where the potential is wanted; by default at the sources"},
                  {"--target-columns", "X,Y[,Z]", &request->target_columns, "The coordinates in that file"},
                  {"-o,--output", "PATH", &request->output,
                   "Write the potential to .npy or .csv; - prints only the CSV"},
                  {"--gradient", "", &request->has_gradient, "Write the gradient too"},
                  {"--check", "N", &request->check, "Compare with the direct sum at N targets"}},
      .run = [request] { sum_potential(*request); }};
  request->input.declare(command.options);
  return command;
}

}  // namespace treadle::cli

#include "points_file.hpp"

#include <algorithm>
#include <map>

#include "core/fail.hpp"
#include "io/numerals.hpp"

namespace treadle::cli {
namespace {

std::optional<int64_t> integer_option(std::string_view name, const Option::Text& text, bool may_be_negative) {
  if (!text) return std::nullopt;
  const std::optional<int64_t> number = detail::parse_integer(*text);
  if (number && (may_be_negative || *number >= 0)) return number;
  detail::fail<UsageError>("{} is \"{}\"; it must be a whole number{}", name, *text, may_be_negative ? "" : " from 0");
}

std::optional<char> delimiter_option(const Option::Text& text) {
  if (!text) return std::nullopt;
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "blank") return ' ';
  if (text->size() == 1) return text->front();
  detail::fail<UsageError>("--delimiter is \"{}\"; it must be one character, tab or blank", *text);
}

}  // namespace

double real_option(std::string_view name, const std::string& text) {
  const std::optional<double> number = detail::parse_real(text);
  if (!number || !std::isfinite(*number))
    detail::fail<UsageError>("{} has \"{}\"; it needs a finite number, such as 2.5", name, text);
  return *number;
}

io::Column column_option(const std::string& text) {
  const std::optional<int64_t> position = detail::parse_integer(text);
  return position ? io::Column(*position) : io::Column(text);
}

std::vector<io::Column> coordinates_option(std::string_view name, const Option::List& words) {
  if (words.size() == 1 || words.size() > 3)
    detail::fail<UsageError>("{} must name two or three coordinates, not {}", name, words.size());
  std::vector<io::Column> columns;
  std::ranges::transform(words, std::back_inserter(columns), column_option);
  return columns;
}

void PointsFile::declare(std::vector<Option>& options) {
  options.push_back({"FILE", "", &path_, "Points in .npy, XYZ, extended XYZ, PQR or a table", true});
  for (Option option : std::initializer_list<Option>{
           {"--format", "npy|xyz|pqr|table", &format_, "By default, the contents decide"},
           {"--columns", "X,Y[,Z]", &columns_, "The coordinates, by name or by position from 0"},
           {"--frame", "N", &frame_, "The frame or model, from 0; -1 is the last"},
           {"--delimiter", "C", &delimiter_, "What separates a table's cells: a character, tab or blank"},
           {"--decimal", ".|,", &decimal_, "A table's decimal mark"},
           {"--header", "yes|no", &header_, "Whether a table's columns have names"},
           {"--skiprows", "N", &skiprows_, "Lines to pass over before a table"},
           {"--max-rows", "N", &max_rows_, "The most rows of a table to read"},
           {"--dtype", "float64|float32", &dtype_, "By default float64, if the device has it"}}) {
    option.group = "Reading";
    options.push_back(std::move(option));
  }
}

io::PointsOptions PointsFile::options() const {
  const std::map<std::string, io::Format> formats = {
      {"npy", io::Format::npy}, {"xyz", io::Format::xyz}, {"pqr", io::Format::pqr}, {"table", io::Format::table}};
  io::PointsOptions result;
  if (format_) result.format = formats.at(*format_);
  result.columns = coordinates_option("--columns", columns_);
  result.frame = integer_option("--frame", frame_, true);
  result.dialect.delimiter = delimiter_option(delimiter_);
  if (decimal_) result.dialect.decimal = decimal_->front();
  if (header_) result.dialect.header = header_ == "yes";
  result.dialect.skiprows = integer_option("--skiprows", skiprows_, false).value_or(0);
  result.dialect.max_rows = integer_option("--max-rows", max_rows_, false);
  const bool is_double = dtype_ ? dtype_ == "float64" : result.device.capabilities().has_float64;
  result.dtype = is_double ? float64 : float32;
  return result;
}

}  // namespace treadle::cli

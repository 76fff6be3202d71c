// JsonWriter's punctuation, and long arrays of numbers printed on several threads.
#include "rosenblatt/json_writer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/parallel.hpp"
#include "base/pipeline.hpp"
#include "rosenblatt/text.hpp"
#include "text/format_double.hpp"

namespace rosenblatt {

namespace {

char* write_number(char* out, double number) {
  using namespace std::string_view_literals;
  if (!std::isfinite(number)) return std::ranges::copy("null"sv, out).out;
  // Parsers take -0 for the integer 0, and lose the sign.
  if (number == 0 && std::signbit(number)) return std::ranges::copy("-0.0"sv, out).out;
  return write_exact(out, number);
}

/// Separated by commas. `room` must have `exact_room` bytes for each.
std::string_view write_numbers(char* room, std::span<const double> values) {
  ExactPrinter printer(values);
  char* end = room;
  for (std::size_t i = 0; i < values.size(); ++i) {
    end = printer.write_next(end, write_number);
    *end++ = ',';
  }
  return {room, end - 1};
}

}  // namespace

void JsonWriter::start_value() {
  constexpr std::size_t piece = std::size_t{1} << 16U;
  if (output_ != nullptr && text_.size() > piece) {
    output_->write(text_);
    text_.clear();
  }
  if (std::exchange(after_key_, false)) return;
  if (!std::exchange(first_, false)) text_ += ',';
  if (depth_ > 0 && depth_ <= line_depth_) text_.append(1, '\n').append(2 * depth_, ' ');
}

JsonWriter& JsonWriter::open(char bracket) {
  start_value();
  text_ += bracket;
  ++depth_;
  first_ = true;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  --depth_;
  if (!std::exchange(first_, false) && depth_ < line_depth_) {
    text_.append(1, '\n').append(2 * depth_, ' ');
  }
  text_ += bracket;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += depth_ <= line_depth_ ? ": " : ":";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  std::array<char, exact_room> text;
  return raw({text.data(), write_number(text.data(), number)});
}

JsonWriter& JsonWriter::value(std::string_view text) {
  start_value();
  append_json_string(text_, text);
  return *this;
}

void JsonWriter::add_numbers(std::span<const double> values) {
  constexpr std::size_t part_size = 4096;
  constexpr std::size_t work_per_number = 20;
  const auto next_part = [&values](std::size_t most) {
    const auto part = values.first(std::min(values.size(), most));
    values = values.subspan(part.size());
    return part;
  };
  const unsigned threads = threads_for(values.size() * work_per_number, threads_);
  if (threads == 1) {
    std::array<char, simd::DecimalTexts::most * exact_room> room;
    while (!values.empty()) raw(write_numbers(room.data(), next_part(simd::DecimalTexts::most)));
    return;
  }
  struct Part {
    std::span<const double> values;
    std::vector<char> room = std::vector<char>(part_size * exact_room);
    std::string_view text;
  };
  std::vector<Part> parts(threads);
  const auto cut = [&](unsigned worker) {
    return !(parts[worker].values = next_part(part_size)).empty();
  };
  const auto print = [&](unsigned worker) {
    parts[worker].text = write_numbers(parts[worker].room.data(), parts[worker].values);
  };
  run_pipeline({cut, print, [&](unsigned worker) { raw(parts[worker].text); }}, threads);
}

JsonWriter& JsonWriter::matrix(std::span<const double> values, std::size_t rows) {
  begin_array();
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t columns = values.size() / rows;
    value(values.subspan(row * columns, columns));
  }
  return end_array();
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  start_value();
  text_ += json;
  return *this;
}

JsonWriter& JsonWriter::raw(const DeferredText& json) {
  start_value();
  output_->write(take_text());
  json.copy_to(*output_);
  return *this;
}

std::string JsonWriter::finish() {
  text_ += '\n';
  if (output_ != nullptr) output_->write(take_text());
  return take_text();
}

}  // namespace rosenblatt

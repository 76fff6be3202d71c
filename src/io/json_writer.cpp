#include "io/json_writer.hpp"

#include <cmath>
#include <utility>
#include <vector>

#include "core/parallel.hpp"
#include "report/text.hpp"

namespace rosenblatt {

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
  if (!std::isfinite(number)) return null();
  // Parsers take -0 for the integer 0, and lose the sign.
  if (number == 0 && std::signbit(number)) return raw("-0.0");
  start_value();
  append_exact(text_, number);
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  start_value();
  append_json_string(text_, text);
  return *this;
}

JsonWriter& JsonWriter::numbers(std::span<const double> values) {
  constexpr std::size_t work_per_number = 50;
  const unsigned threads = threads_for(values.size() * work_per_number, threads_);
  if (threads == 1) return value(values);
  std::vector<std::string> parts(threads);
  parallel_for(threads, threads, [&](std::size_t part, unsigned /*worker*/) {
    const std::size_t first = values.size() * part / threads;
    const std::size_t end = values.size() * (part + 1) / threads;
    parts[part] = JsonWriter().value(values.subspan(first, end - first)).take_text();
    parts[part].back() = part + 1 == threads ? ']' : ',';
  });
  raw("[");
  for (const std::string& part : parts) {
    const std::string_view items = std::string_view(part).substr(1);
    if (output_ == nullptr) {
      text_ += items;
    } else {
      output_->write(take_text());
      output_->write(items);
    }
  }
  return *this;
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

std::string JsonWriter::finish() {
  text_ += '\n';
  if (output_ != nullptr) output_->write(take_text());
  return take_text();
}

}  // namespace rosenblatt

#include "model/model_outline.hpp"

#include "model/number_list.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"

namespace rosenblatt {
namespace {

[[noreturn]] void cut_off() { throw DataError("the file is cut off"); }

/// With its quotes.
std::string_view string_at(std::string_view text, std::size_t start) {
  for (std::size_t at = start + 1; at < text.size(); ++at) {
    if (text[at] == '"') return text.substr(start, at + 1 - start);
    if (text[at] == '\\') ++at;
  }
  cut_off();
}

bool starts_with_number(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \n\r\t");
  return first != std::string_view::npos &&
         (text[first] == '-' || (text[first] >= '0' && text[first] <= '9'));
}

}  // namespace

ModelOutline outline_model(std::string_view text) {
  ModelOutline outline;
  std::size_t depth = 0;
  std::size_t copied = 0;
  bool in_rule = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      const std::string_view quoted = string_at(text, at);
      if (depth == 1) in_rule = quoted == "\"rule\"";
      at += quoted.size() - 1;
    } else if (c == '[' && in_rule && starts_with_number(text.substr(at + 1))) {
      const std::size_t close = text.find(']', at);
      if (close == std::string_view::npos) cut_off();
      outline.json.append(text, copied, at + 1 - copied) += std::to_string(outline.arrays.size());
      outline.arrays.push_back(read_number_list(text.substr(at + 1, close - at - 1)));
      copied = at = close;
    } else if (c == '[' || c == '{') {
      if (++depth > limits::model_nesting) {
        throw DataError("it is nested more than " + std::to_string(limits::model_nesting) +
                        " deep");
      }
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  if (depth != 0) cut_off();
  outline.json.append(text, copied);
  return outline;
}

}  // namespace rosenblatt

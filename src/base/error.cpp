#include "rosenblatt/error.hpp"

#include <utility>

namespace rosenblatt {
namespace {

std::string with_place(const std::string& cause, const Place& place) {
  std::string text = place.file;
  const auto append = [&text](const char* word, std::size_t number) {
    if (number == 0) return;
    text += (text.empty() ? "" : ", ") + (word + std::to_string(number));
  };
  append("line ", place.line);
  append("column ", place.column);
  return text.empty() ? cause : text + ": " + cause;
}

}  // namespace

Error::Error(const std::string& cause, Place place)
    : std::runtime_error(with_place(cause, place)), place_(std::move(place)), cause_(cause) {}

}  // namespace rosenblatt

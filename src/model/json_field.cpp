// Puts simdjson's failures in the user's words, and reads arrays.
#include "model/json_field.hpp"

#include <algorithm>
#include <iterator>
#include <new>

#include "base/buffer.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {

bool JsonField::has(const char* key) const { return json[key].error() == simdjson::SUCCESS; }

JsonField JsonField::operator[](const char* key) const {
  JsonField member{{}, key};
  member.require(json[key].get(member.json) == simdjson::SUCCESS, "is missing");
  return member;
}

std::size_t JsonField::size() const {
  require(json.is_array(), "is not an array");
  const auto array = get<simdjson::dom::array>();
  // simdjson's own count stops at this.
  if (array.size() < 0xFFFFFF) return array.size();
  return static_cast<std::size_t>(std::distance(array.begin(), array.end()));
}

std::vector<JsonField> JsonField::items() const {
  std::vector<JsonField> found;
  found.reserve(size());
  for (const auto item : get<simdjson::dom::array>()) found.push_back({item, name});
  return found;
}

std::vector<JsonField> JsonField::items(std::size_t count) const {
  require(json.is_array() && size() == count, "should hold " + counted(count, "item"));
  return items();
}

void JsonField::read(std::vector<double>& target) const {
  reserve_in_huge_pages(target, target.size() + size());
  for (const auto item : get<simdjson::dom::array>()) {
    require(item.get(target.emplace_back()) == simdjson::SUCCESS, "is not an array of numbers");
  }
}

JsonDocument::JsonDocument(std::string_view text, bool padded) {
  simdjson::dom::parser parser;
  auto error = parser.allocate(text.size(), limits::model_nesting + 1);
  if (error == simdjson::SUCCESS) error = document_.allocate(text.size());
  if (error == simdjson::SUCCESS) {
    ask_for_huge_pages(document_.tape.get(), text.size() * sizeof(std::uint64_t));
    error = parser.parse_into_document(document_, text.data(), text.size(), !padded).error();
  }
  switch (error) {
    case simdjson::SUCCESS:
      return;
    case simdjson::MEMALLOC:
      throw std::bad_alloc();
    case simdjson::CAPACITY:
      throw DataError("it is larger than the limit of 4 GB");
    case simdjson::DEPTH_ERROR:
      throw DataError("it is nested more than " + std::to_string(limits::model_nesting) + " deep");
    case simdjson::NUMBER_ERROR:
      throw DataError("it holds a number that is malformed or not finite");
    default:
      const bool open = std::ranges::count(text, '{') > std::ranges::count(text, '}');
      throw DataError(open ? "the file is cut off" : "it is not valid JSON");
  }
}

}  // namespace rosenblatt

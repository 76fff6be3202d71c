// Typed access to a parsed JSON document, with errors that name the member.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rosenblatt/error.hpp"
#include "rosenblatt/options.hpp"
#include "rosenblatt/text.hpp"

namespace rosenblatt {

/// A member of a document, which can say by name what is wrong with it.
struct JsonField {
  const nlohmann::json& json;
  std::string_view name;

  void require(bool sound, std::string_view fault) const {
    if (!sound) throw DataError("'" + std::string(name) + "' " + std::string(fault));
  }
  [[nodiscard]] bool has(const char* key) const { return json.contains(key); }
  JsonField operator[](const char* key) const {
    JsonField{json, key}.require(has(key), "is missing");
    return {json[key], key};
  }
  [[nodiscard]] std::vector<JsonField> items() const {
    require(json.is_array(), "is not an array");
    std::vector<JsonField> found;
    for (const nlohmann::json& item : json) found.push_back({item, name});
    return found;
  }
  [[nodiscard]] std::vector<JsonField> items(std::size_t count) const {
    require(json.is_array() && json.size() == count, "should hold " + counted(count, "item"));
    return items();
  }

  template <class T>
  void read(T& target) const {
    if constexpr (std::is_enum_v<T>) {
      target = from_name<T>(name, as<std::string>());
    } else {
      const bool fits = std::is_same_v<T, bool>       ? json.is_boolean()
                        : std::is_integral_v<T>       ? json.is_number_unsigned()
                        : std::is_floating_point_v<T> ? json.is_number()
                                                      : json.is_string();
      require(fits, "has the wrong type");
      if constexpr (std::is_same_v<T, std::uint32_t>) {
        require(std::in_range<T>(json.get<std::uint64_t>()), "is out of range");
      }
      target = json.get<T>();
    }
  }
  template <class T>
  void read(std::optional<T>& target) const {
    target = json.is_null() ? std::nullopt : std::optional(as<T>());
  }
  template <class T>
  void read(std::vector<T>& target) const {
    for (const JsonField& item : items()) item.read(target.emplace_back());
  }
  template <class T>
  [[nodiscard]] T as() const {
    T value{};
    read(value);
    return value;
  }
};

}  // namespace rosenblatt

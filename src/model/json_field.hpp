// Parses JSON with simdjson, and gives typed access with errors that name the member.
#pragma once

#include <simdjson.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "rosenblatt/error.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt {

/// A member of a document, which can say by name what is wrong with it.
struct JsonField {
  simdjson::dom::element json;
  std::string_view name;

  void require(bool sound, std::string_view fault) const {
    if (!sound) throw DataError("'" + std::string(name) + "' " + std::string(fault));
  }
  [[nodiscard]] bool has(const char* key) const;
  JsonField operator[](const char* key) const;
  /// Of an array.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::vector<JsonField> items() const;
  [[nodiscard]] std::vector<JsonField> items(std::size_t count) const;

  template <class T>
  void read(T& target) const {
    if constexpr (std::is_enum_v<T>) {
      target = from_name<T>(name, get<std::string_view>());
    } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double>) {
      target = get<T>();
    } else if constexpr (std::is_integral_v<T>) {
      target = static_cast<T>(get<std::uint64_t>());
      require(static_cast<std::uint64_t>(target) == get<std::uint64_t>(), "is out of range");
    } else if constexpr (std::is_floating_point_v<T>) {
      target = static_cast<T>(get<double>());
    } else {
      target = get<std::string_view>();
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
  void read(std::vector<double>& target) const;
  template <class T>
  [[nodiscard]] T as() const {
    T value{};
    read(value);
    return value;
  }

 private:
  template <class T>
  [[nodiscard]] T get() const {
    T value{};
    require(json.get(value) == simdjson::SUCCESS, "has the wrong type");
    return value;
  }
};

/// Owns what its fields refer to.
class JsonDocument {
 public:
  /// Throws DataError unless the text is JSON. It is copied unless `simdjson::SIMDJSON_PADDING`
  /// bytes after it can be read, which `padded` says.
  explicit JsonDocument(std::string_view text, bool padded = false);

  [[nodiscard]] JsonField root(std::string_view name) const { return {document_.root(), name}; }

 private:
  simdjson::dom::document document_;
};

}  // namespace rosenblatt

// A workbook's container: a zip of XML parts, opened by libarchive and parsed by Expat.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "read/input.hpp"

namespace rosenblatt {

/// An XML element. Names are without their namespace prefix.
struct Element {
  std::string_view name;
  /// Names and values in turn, and then null.
  const char** attributes;

  /// Empty if it is absent.
  [[nodiscard]] std::string_view operator[](std::string_view attribute) const;
};

struct XmlHandlers {
  std::function<void(const Element&)> start;
  /// `text` is what stood in the element after its last child. May be left out.
  std::function<void(std::string_view name, std::string_view text)> end = {};
};

class Package {
 public:
  /// Reads all of the input's bytes, since a zip's directory is at its end.
  explicit Package(Input& input);

  /// Streams a part through the handlers. Returns false if there is no such part.
  bool parse(std::string_view part, const XmlHandlers& handlers) const;

  /// Throws DataError if so much, made from this file, is past `limit` or the limit on expansion.
  void check_size(std::uint64_t bytes, std::uint64_t limit) const;

 private:
  Input& input_;
  std::string bytes_;
};

[[nodiscard]] DataError damaged_workbook(std::string_view cause);

}  // namespace rosenblatt

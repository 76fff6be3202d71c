// Paragraphs and tables that can be written in any of the formats for reading.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rosenblatt/trace_output.hpp"

namespace rosenblatt {

using Cells = std::vector<std::string>;

/// Paragraphs and tables of plain text, which a format escapes and lays out as they come.
class Document {
 public:
  virtual ~Document() = default;

  virtual void paragraph(std::string_view text) = 0;
  /// `alignment` has an `l` or an `r` for each column.
  virtual void begin_table(Cells header, std::string alignment) = 0;
  virtual void row(Cells cells) = 0;
  virtual void end_table() = 0;
};

/// For `text`, `markdown`, `latex` and `html`.
[[nodiscard]] std::unique_ptr<Document> make_document(const TraceOutput& output);

}  // namespace rosenblatt

// An opened file on its way to a format's reader: its bytes, and then its text.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "io/byte_source.hpp"
#include "read/row_source.hpp"

namespace rosenblatt {

/// UTF-8 text whose first lines can be looked at, and to which unused text can be given back.
class TextBuffer final : public ByteSource {
 public:
  /// Reads ahead until it has enough lines to tell the form, below the `skipped` ones. How many
  /// depends on the text alone: not on the threads, the chunks or how a pipe delivers.
  TextBuffer(std::unique_ptr<ByteSource> text, std::uint64_t skipped, const std::string& file);

  /// The whole lines that were read ahead. They last until the first `read`.
  [[nodiscard]] std::string_view head() const;
  void skip(std::size_t bytes) { start_ += bytes; }
  std::size_t read(std::span<char> bytes) override;
  /// Gives back the end of what was read.
  void unread(std::string_view bytes);
  /// How much is left, once that is known.
  [[nodiscard]] std::optional<std::size_t> left() const;

 private:
  std::unique_ptr<ByteSource> text_;
  std::string ahead_;
  std::size_t start_ = 0;
  bool ended_ = false;
};

/// Appends some more text, and returns false if there is none.
using TextMaker = std::function<bool(std::string& out)>;
/// Appends the replacement of a line, without a line end. A DataError from it needs no place.
using LineRewriter = std::function<void(std::string_view line, std::string& out)>;

class Input {
 public:
  /// Opens the file, and undoes its compression. The hints need only last while a format opens it.
  Input(const std::string& path, ReadOptions given, const SnifferHints& known, Observer* observer);

  [[nodiscard]] const std::string& name() const { return file_.name(); }
  /// As stored; 0 where it is not known.
  [[nodiscard]] std::uint64_t size() const { return file_.size(); }
  [[nodiscard]] std::uint64_t position() const { return file_.position(); }

  /// For a binary format, until `decode` is called.
  [[nodiscard]] PeekSource& bytes() { return *bytes_; }
  /// Turns the bytes into `text()`.
  void decode();
  /// Makes `text()` from something else, such as a workbook's cells.
  void make_text(TextMaker maker);
  /// Makes `text()` anew, line for line, from the present one.
  void rewrite_lines(LineRewriter rewriter);
  [[nodiscard]] TextBuffer& text() { return *text_; }

  /// Tells the observer how far reading has come, and throws Interrupted if it has cancelled.
  void report_progress(std::uint64_t position) const;
  /// Ends a wait for a silent pipe, on any thread.
  void stop() { stopped_ = true; }

  /// A format may overrule them.
  ReadOptions options;
  const SnifferHints& hints;

 private:
  Observer* observer_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> stopped_{false};
  FileSource file_;
  std::unique_ptr<PeekSource> bytes_;
  std::shared_ptr<TextBuffer> text_;
};

[[nodiscard]] DataError line_too_long(Place place);

}  // namespace rosenblatt

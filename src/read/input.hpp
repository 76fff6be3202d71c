// An opened file on its way to a format's reader: its bytes, and then its text.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "io/byte_source.hpp"
#include "read/row_source.hpp"

namespace rosenblatt {

/// The least text from which a file's form is told.
inline constexpr std::size_t sample_bytes = std::size_t{64} << 10U;

/// UTF-8 text whose first lines can be looked at, and to which unused text can be given back.
class TextBuffer final : public ByteSource {
 public:
  /// Asked each time that a pipe has given less than was wanted.
  using IsEnough = std::function<bool(TextBuffer&)>;

  /// Reads ahead until it has enough lines to tell the form, below the `skipped` ones. Without
  /// `is_enough`, how many depends on the text alone: not on how a pipe delivers it.
  TextBuffer(std::unique_ptr<ByteSource> text, std::uint64_t skipped, const std::string& file,
             const IsEnough& is_enough = {});

  /// Whether `is_enough` ended the reading ahead.
  [[nodiscard]] bool is_partial() const { return partial_; }
  /// The whole lines that were read ahead. They last until the first `read`.
  [[nodiscard]] std::string_view head() const;
  void skip(std::size_t bytes) { start_ += bytes; }
  /// Turns a line of `head()` into an empty comment.
  void comment_out(std::string_view part);
  std::size_t read_some(std::span<char> bytes, std::size_t least) override;
  /// Gives back the end of what was read.
  void unread(std::string_view bytes);
  /// How much is left, once that is known.
  [[nodiscard]] std::optional<std::size_t> left() const;

 private:
  std::unique_ptr<ByteSource> text_;
  std::string ahead_;
  std::size_t start_ = 0;
  bool ended_ = false;
  bool partial_ = false;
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
  /// Turns the bytes into `text()`. `is_enough` is asked only while a live pipe is silent.
  void decode(const TextBuffer::IsEnough& is_enough);
  /// Makes `text()` from something else, such as a workbook's cells.
  void make_text(TextMaker maker);
  /// Makes `text()` anew, line for line, from the present one.
  void rewrite_lines(LineRewriter rewriter);
  [[nodiscard]] TextBuffer& text() { return *text_; }

  /// For a line that the rewriter refused, and that thus became a bad row, its fault.
  [[nodiscard]] std::optional<DataError> take_rewriter_fault(std::size_t line);

  /// Whether this is a pipe whose rows are answered as they arrive.
  [[nodiscard]] bool is_live() const { return answers_ && size() == 0; }
  [[nodiscard]] bool is_silent_for(std::chrono::milliseconds time) const {
    return file_.is_silent_for(time);
  }

  /// Tells the observer how far reading has come, and throws Interrupted if it has cancelled.
  void report_progress(std::uint64_t position) const;
  /// Ends a wait for a silent pipe, on any thread.
  void stop() { stopped_ = true; }

  /// A format may overrule them.
  ReadOptions options;
  const SnifferHints& hints;

 private:
  class RewrittenText;

  [[nodiscard]] TextBuffer::IsEnough when_silent(const TextBuffer::IsEnough& is_enough) const;

  bool answers_;
  Observer* observer_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> stopped_{false};
  FileSource file_;
  std::unique_ptr<PeekSource> bytes_;
  std::shared_ptr<TextBuffer> text_;
  std::mutex faults_mutex_;
  std::map<std::size_t, DataError> rewriter_faults_;
};

[[nodiscard]] DataError line_too_long(Place place);

}  // namespace rosenblatt

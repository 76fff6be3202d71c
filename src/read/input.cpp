// An opened file on its way to a format's reader: its bytes, and then its text.

#include "read/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "read/csv/dialect_detection.hpp"
#include "read/csv/records.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t first_bytes = std::size_t{64} << 10U;

class MadeText final : public ByteSource {
 public:
  explicit MadeText(TextMaker maker) : maker_(std::move(maker)) {}

  std::size_t read(std::span<char> bytes) override {
    std::size_t filled = 0;
    while (filled < bytes.size()) {
      if (start_ == made_.size()) {
        made_.clear();
        start_ = 0;
        if (!maker_(made_)) break;
      }
      const std::size_t copied = made_.copy(&bytes[filled], bytes.size() - filled, start_);
      start_ += copied;
      filled += copied;
    }
    return filled;
  }

 private:
  TextMaker maker_;
  std::string made_;
  std::size_t start_ = 0;
};

/// A TextMaker that rewrites one line of another text at each call.
struct Rewriting {
  std::shared_ptr<TextBuffer> from;
  LineRewriter rewriter;
  std::string file;
  std::size_t line = 0;
  /// Whole lines, and how much of them is done.
  std::string lines;
  std::size_t done = 0;

  bool operator()(std::string& out) {
    if (done == lines.size()) refill();
    if (lines.empty()) return false;
    std::string_view rest = std::string_view(lines).substr(done);
    ++line;
    try {
      rewriter(take_line(rest), out);
    } catch (const DataError& error) {
      throw DataError(error.cause(), {file, line});
    }
    out += '\n';
    done = lines.size() - rest.size();
    return true;
  }

  void refill() {
    lines.clear();
    done = 0;
    for (std::size_t whole = 0; whole == 0;) {
      const std::size_t have = lines.size();
      if (have > limits::line_bytes) throw line_too_long({file, line + 1});
      const std::size_t wanted = std::max(have, first_bytes);
      lines.resize(have + wanted);
      lines.resize(have + from->read(std::span(lines).subspan(have)));
      if (lines.size() < have + wanted) return;
      whole = whole_lines(lines);
      if (whole == 0) continue;
      from->unread(std::string_view(lines).substr(whole));
      lines.resize(whole);
    }
  }
};

}  // namespace

DataError line_too_long(Place place) {
  return DataError(fmt::format("a line is longer than the limit of {} MB, or a quote never closes; "
                               "check the line ends and quotes, and that the file is text",
                               limits::line_bytes >> 20U),
                   std::move(place));
}

TextBuffer::TextBuffer(std::unique_ptr<ByteSource> text, std::uint64_t skipped,
                       const std::string& file)
    : text_(std::move(text)) {
  constexpr std::size_t plenty = std::size_t{4} << 20U;
  constexpr std::size_t enough_lines = 64;
  skipped = std::min<std::uint64_t>(skipped, plenty);
  std::size_t lines = 0;
  std::size_t line_start = 0;
  while (!ended_ && lines < skipped + (ahead_.size() < plenty ? enough_lines : 3)) {
    const std::size_t have = ahead_.size();
    const std::size_t wanted = std::clamp(have, first_bytes, plenty);
    ahead_.resize(have + wanted);
    ahead_.resize(have + text_->read(std::span(ahead_).subspan(have)));
    ended_ = ahead_.size() < have + wanted;
    for (std::size_t at = have; at < ahead_.size() && lines < skipped + enough_lines; ++at) {
      if (!is_line_end(ahead_[at])) continue;
      if (at - line_start > limits::line_bytes) break;
      const bool tells =
          at > line_start && !may_open_comment(std::string_view(ahead_).substr(line_start));
      lines += static_cast<std::size_t>(tells || ahead_.size() > plenty || lines < skipped);
      line_start = at + 1;
    }
    if (ahead_.size() - line_start > limits::line_bytes) throw line_too_long({file, lines + 1});
  }
}

std::string_view TextBuffer::head() const {
  return std::string_view(ahead_).substr(0, ended_ ? ahead_.size() : whole_lines(ahead_));
}

std::size_t TextBuffer::read(std::span<char> bytes) {
  std::size_t filled = ahead_.copy(bytes.data(), bytes.size(), start_);
  start_ += filled;
  if (filled < bytes.size() && !ended_) {
    filled += text_->read(bytes.subspan(filled));
    ended_ = filled < bytes.size();
  }
  return filled;
}

void TextBuffer::unread(std::string_view bytes) {
  if (start_ < ahead_.size()) {
    start_ -= bytes.size();
  } else {
    ahead_.assign(bytes);
    start_ = 0;
  }
}

std::optional<std::size_t> TextBuffer::left() const {
  return ended_ ? std::optional(ahead_.size() - start_) : std::nullopt;
}

Input::Input(const std::string& path, ReadOptions given, const SnifferHints& known,
             Observer* observer)
    : options(std::move(given)),
      hints(known),
      observer_(observer),
      file_(path, [this] { report_progress(0); }),
      bytes_(open_bytes(file_)) {}

void Input::decode() {
  text_ = std::make_shared<TextBuffer>(as_text(std::move(bytes_), options.encoding, name()),
                                       options.skip_lines.value_or(0), name());
  const std::string_view head = text_->head();
  if (head.empty()) throw DataError("the file is empty; check the step that made it");
  constexpr std::size_t telling_bytes = 64;
  const std::size_t nul = head.substr(0, telling_bytes).find('\0');
  if (nul != std::string_view::npos) check_text(head.substr(nul, 1));
}

void Input::make_text(TextMaker maker) {
  text_ = std::make_shared<TextBuffer>(std::make_unique<MadeText>(std::move(maker)),
                                       options.skip_lines.value_or(0), name());
}

void Input::rewrite_lines(LineRewriter rewriter) {
  make_text(Rewriting{text_, std::move(rewriter), name()});
}

void Input::report_progress(std::uint64_t position) const {
  if (stopped_) throw Interrupted();
  if (observer_ == nullptr || std::this_thread::get_id() != caller_) return;
  if (position != 0) observer_->on_progress("reading", position, size());
  if (observer_->cancelled()) throw Interrupted();
}

}  // namespace rosenblatt

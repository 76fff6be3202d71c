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

/// Text that is made a little at a time.
class MadeText : public ByteSource {
 public:
  std::size_t read_some(std::span<char> bytes, std::size_t least) final {
    std::size_t filled = 0;
    while (filled < bytes.size()) {
      if (start_ == made_.size()) {
        made_.clear();
        start_ = 0;
        if (!make(made_, filled < least)) break;
      }
      const std::size_t copied = made_.copy(&bytes[filled], bytes.size() - filled, start_);
      start_ += copied;
      filled += copied;
    }
    return filled;
  }

 private:
  /// As a TextMaker. Unless it may wait, it also returns false where a pipe is silent.
  virtual bool make(std::string& out, bool may_wait) = 0;

  std::string made_;
  std::size_t start_ = 0;
};

class TextOfMaker final : public MadeText {
 public:
  explicit TextOfMaker(TextMaker maker) : maker_(std::move(maker)) {}

 private:
  bool make(std::string& out, bool /*may_wait*/) override { return maker_(out); }

  TextMaker maker_;
};

}  // namespace

/// The input's present text, with each line rewritten.
class Input::RewrittenText final : public MadeText {
 public:
  RewrittenText(Input& input, LineRewriter rewriter)
      : input_(input), from_(input.text_), rewriter_(std::move(rewriter)) {}

 private:
  bool make(std::string& out, bool may_wait) override {
    if (lines_.empty()) refill(may_wait);
    if (lines_.empty()) return false;
    ++line_;
    try {
      rewriter_(take_line(lines_), out);
    } catch (const DataError& error) {
      const DataError fault(error.cause(), {input_.name(), line_});
      if (!input_.answers_) throw DataError(fault);
      // No parser takes this byte, so the line becomes a bad row in its place.
      out.assign(1, '\xFF');
      const std::lock_guard lock(input_.faults_mutex_);
      input_.rewriter_faults_.emplace(line_, fault);
    }
    out += '\n';
    return true;
  }

  void refill(bool may_wait) {
    read_.erase(0, std::exchange(whole_, 0));
    for (std::size_t got = 1; whole_ == 0 && got > 0;) {
      const std::size_t have = read_.size();
      if (have > limits::line_bytes) throw line_too_long({input_.name(), line_ + 1});
      read_.resize(have + std::max(have, sample_bytes));
      got = from_->read_some(std::span(read_).subspan(have), may_wait ? 1 : 0);
      read_.resize(have + got);
      whole_ = got == 0 && may_wait ? have : whole_lines(read_);
    }
    lines_ = std::string_view(read_).substr(0, whole_);
  }

  Input& input_;
  std::shared_ptr<TextBuffer> from_;
  LineRewriter rewriter_;
  std::size_t line_ = 0;
  std::string read_;
  /// The length of the whole lines in `read_`, and those of them that are still to do.
  std::size_t whole_ = 0;
  std::string_view lines_;
};

DataError line_too_long(Place place) {
  return DataError(fmt::format("a line is longer than the limit of {} MB, or a quote never closes; "
                               "check the line ends and quotes, and that the file is text",
                               limits::line_bytes >> 20U),
                   std::move(place));
}

TextBuffer::TextBuffer(std::unique_ptr<ByteSource> text, std::uint64_t skipped,
                       const std::string& file, const IsEnough& is_enough)
    : text_(std::move(text)) {
  constexpr std::size_t plenty = std::size_t{4} << 20U;
  constexpr std::size_t enough_lines = 64;
  skipped = std::min<std::uint64_t>(skipped, plenty);
  std::size_t lines = 0;
  std::size_t line_start = 0;
  // The length at which the lines are next counted.
  std::size_t goal = 0;
  while (!ended_ && !partial_ &&
         (ahead_.size() < goal || lines < skipped + (ahead_.size() < plenty ? enough_lines : 3))) {
    const std::size_t have = ahead_.size();
    if (have == goal) goal += std::clamp(have, sample_bytes, plenty);
    const std::size_t least = is_enough ? 1 : goal - have;
    ahead_.resize(goal);
    ahead_.resize(have + text_->read_some(std::span(ahead_).subspan(have), least));
    ended_ = ahead_.size() < have + least;
    for (std::size_t at = have; at < ahead_.size() && lines < skipped + enough_lines; ++at) {
      if (!is_line_end(ahead_[at])) continue;
      if (at - line_start > limits::line_bytes) break;
      const bool tells =
          at > line_start && !may_open_comment(std::string_view(ahead_).substr(line_start));
      lines += static_cast<std::size_t>(tells || ahead_.size() > plenty || lines < skipped);
      line_start = at + 1;
    }
    if (ahead_.size() - line_start > limits::line_bytes) throw line_too_long({file, lines + 1});
    partial_ = !ended_ && ahead_.size() < goal && is_enough(*this);
  }
}

std::string_view TextBuffer::head() const {
  return std::string_view(ahead_).substr(0, ended_ ? ahead_.size() : whole_lines(ahead_));
}

void TextBuffer::comment_out(std::string_view part) {
  std::fill_n(ahead_.begin() + (part.data() - ahead_.data()), part.size(), ' ');
  ahead_[static_cast<std::size_t>(part.data() - ahead_.data())] = '#';
}

std::size_t TextBuffer::read_some(std::span<char> bytes, std::size_t least) {
  std::size_t filled = ahead_.copy(bytes.data(), bytes.size(), start_);
  start_ += filled;
  if (filled < bytes.size() && !ended_) {
    filled += text_->read_some(bytes.subspan(filled), least - std::min(least, filled));
    ended_ = filled < least;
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
      answers_(known.answering != nullptr),
      observer_(observer),
      file_(path, [this] { report_progress(0); }),
      bytes_(open_bytes(file_)) {}

TextBuffer::IsEnough Input::when_silent(const TextBuffer::IsEnough& is_enough) const {
  if (!is_live()) return {};
  return [this, is_enough](TextBuffer& text) { return is_silent_for({}) && is_enough(text); };
}

void Input::decode(const TextBuffer::IsEnough& is_enough) {
  text_ =
      std::make_shared<TextBuffer>(as_text(std::move(bytes_), options.encoding, name()),
                                   options.skip_lines.value_or(0), name(), when_silent(is_enough));
  const std::string_view head = text_->head();
  if (head.empty()) throw DataError("the file is empty; check the step that made it");
  constexpr std::size_t telling_bytes = 64;
  // A NUL below the first line is left to the parser, which names its row.
  const std::size_t first_line = std::min(head.find_first_of("\r\n"), telling_bytes);
  const std::size_t nul = head.substr(0, first_line + 2).find('\0');
  if (nul != std::string_view::npos) check_text(head.substr(nul, 1));
}

void Input::make_text(TextMaker maker) {
  text_ = std::make_shared<TextBuffer>(std::make_unique<TextOfMaker>(std::move(maker)),
                                       options.skip_lines.value_or(0), name());
}

void Input::rewrite_lines(LineRewriter rewriter) {
  const auto has_row = [](TextBuffer& text) {
    return text.head().find_first_not_of('\n') != std::string_view::npos;
  };
  text_ = std::make_shared<TextBuffer>(std::make_unique<RewrittenText>(*this, std::move(rewriter)),
                                       0, name(), when_silent(has_row));
}

std::optional<DataError> Input::take_rewriter_fault(std::size_t line) {
  const std::lock_guard lock(faults_mutex_);
  const auto found = rewriter_faults_.extract(line);
  return found ? std::optional(found.mapped()) : std::nullopt;
}

void Input::report_progress(std::uint64_t position) const {
  if (stopped_) throw Interrupted();
  if (observer_ == nullptr || std::this_thread::get_id() != caller_) return;
  if (position != 0) observer_->on_progress("reading", position, size());
  if (observer_->cancelled()) throw Interrupted();
}

}  // namespace rosenblatt

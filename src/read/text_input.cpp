#include "read/text_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "base/pipeline.hpp"
#include "read/csv/dialect.hpp"
#include "read/csv/errors.hpp"
#include "read/csv/parser.hpp"
#include "read/csv/records.hpp"
#include "read/libsvm/parser.hpp"
#include "read/tokens_simd.hpp"
#include "rosenblatt/schema.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using simd::token_padding;

/// Past this, the file cannot be read quickly enough to keep the threads busy.
constexpr unsigned most_threads = 12;

DataError line_too_long(Place place) {
  return DataError(fmt::format("a line is longer than the limit of {} MB, or a quote never closes; "
                               "check the line ends and quotes, and that the file is text",
                               limits::line_bytes >> 20U),
                   std::move(place));
}

/// A totals row is the last one, and the only one with its heading.
class TotalsWatch {
 public:
  void see(const Chunk& chunk) {
    if (!chunk.last_heading) return;
    heading_ = chunk.last_heading->first;
    place_ = {chunk.start.file, chunk.start.line + chunk.last_heading->second, 1};
  }

  void check(const FileSample& sample) const {
    const auto shares_heading = [this](const Record& row) {
      return row.line != place_.line && row.cells[0] == heading_;
    };
    if (sample.rows.size() > 2 && means_total(heading_) &&
        std::ranges::none_of(sample.rows, shares_heading)) {
      throw DataError(totals_row(heading_) + ", or pass --verbatim", place_);
    }
  }

 private:
  std::string heading_;
  Place place_;
};

}  // namespace

struct alignas(cache_line) TextInput::Piece {
  GrowingArray<char> buffer;
  /// Whole records inside `buffer`. Empty if one is too long.
  std::string_view text;
  std::uint64_t file_position = 0;
  Tokens tokens;
  Chunk chunk;
};

TextInput::TextInput(const std::string& path, const ReadOptions& options, const SnifferHints& hints,
                     Observer* observer)
    : options_(options),
      observer_(observer),
      file_(path, [this] { check_cancelled(); }),
      text_(open_text(file_, options.encoding)) {
  read_head();
  if (pending_.empty()) throw DataError("the file is empty; check the step that made it", {name()});
  const std::string_view head(pending_.data(), ended_ ? pending_.size() : whole_lines(pending_));
  in_file(name(), [&] {
    constexpr std::size_t telling_bytes = 64;
    const std::size_t nul = head.substr(0, telling_bytes).find('\0');
    if (nul != std::string_view::npos) check_text(head.substr(nul, 1));
    sample_ = sniff_with_dialect(head, options, hints);
    if (!hints.is_header) dialect_ = dialect_of(head, options, sample_);
  });
  pending_start_ = sample_.data_offset;
}

void TextInput::check_cancelled() const {
  if (stopped_) throw Interrupted();
  if (std::this_thread::get_id() == caller_ && observer_ != nullptr && observer_->cancelled()) {
    throw Interrupted();
  }
}

/// The sample depends on the text alone: not on the threads, the pieces or how a pipe delivers.
void TextInput::read_head() {
  constexpr std::size_t first_bytes = std::size_t{64} << 10U;
  constexpr std::size_t plenty = std::size_t{4} << 20U;
  constexpr std::size_t enough_lines = 64;
  const std::size_t skipped = std::min<std::uint64_t>(options_.skip_lines.value_or(0), plenty);
  std::size_t lines = 0;
  std::size_t line_start = 0;
  while (!ended_ && lines < skipped + (pending_.size() < plenty ? enough_lines : 3)) {
    const std::size_t have = pending_.size();
    const std::size_t wanted = std::clamp(have, first_bytes, plenty);
    pending_.resize(have + wanted);
    pending_.resize(have + text_->read(std::span(pending_).subspan(have)));
    ended_ = pending_.size() < have + wanted;
    for (std::size_t at = have; at < pending_.size() && lines < skipped + enough_lines; ++at) {
      if (!is_line_end(pending_[at])) continue;
      if (at - line_start > limits::line_bytes) break;
      lines += static_cast<std::size_t>(at > line_start || pending_.size() > plenty || skipped > 0);
      line_start = at + 1;
    }
    if (pending_.size() - line_start > limits::line_bytes) throw line_too_long({name(), lines + 1});
  }
}

bool TextInput::read_piece(Piece& piece) {
  std::size_t size = 0;
  std::size_t whole = 0;
  char* start = nullptr;
  bool last = false;
  const std::size_t step = std::clamp<std::size_t>(options_.chunk_bytes, 1, limits::line_bytes);
  for (std::size_t wanted = step; whole == 0 && !last && size <= limits::line_bytes; wanted *= 2) {
    wanted = std::min(wanted, limits::line_bytes + 2);
    if (ended_) wanted = std::min(wanted, size + pending_.size() - pending_start_ + 1);
    piece.buffer.resize(wanted + (2 * token_padding));
    start = &piece.buffer[token_padding];
    const std::size_t copied = pending_.copy(start + size, wanted - size, pending_start_);
    pending_start_ += copied;
    size += copied;
    if (size < wanted && !ended_) size += text_->read({start + size, wanted - size});
    last = size < wanted;
    ended_ = ended_ || last;
    whole = last                              ? size
            : sample_.format == Format::table ? whole_records({start, size}, sample_.separator)
                                              : whole_lines({start, size});
  }
  if (pending_start_ == pending_.size()) {
    pending_.assign(start + whole, size - whole);
    pending_start_ = 0;
  } else {
    pending_start_ -= size - whole;
  }
  if (whole > 0 && !is_line_end(start[whole - 1])) start[whole++] = '\n';
  piece.text = {start, whole};
  piece.file_position = file_.position();
  if (whole == 0 && size > 0) {
    pending_.clear();
    pending_start_ = 0;
    ended_ = true;
  }
  return size > 0;
}

void TextInput::parse_piece(Piece& piece, const ParsePlan& plan) const {
  piece.chunk.clear();
  if (piece.text.empty()) {
    piece.chunk.fault = line_too_long({});
  } else if (sample_.format == Format::libsvm) {
    parse_libsvm(piece.text, plan, piece.tokens, piece.chunk);
  } else {
    parse_csv(piece.text, sample_, plan, options_.missing, piece.tokens, piece.chunk);
  }
}

void TextInput::parse(const ParsePlan& plan, const std::function<void(Chunk&)>& take,
                      const std::function<void()>& chore) {
  const std::uint64_t bytes = ended_ ? pending_.size() : file_.size();
  const bool is_small = bytes != 0 && bytes <= options_.chunk_bytes;
  const unsigned threads = is_small ? 1 : std::min(thread_limit(options_.threads), most_threads);
  std::vector<Piece> pieces(threads);
  std::size_t line = sample_.lines_before_data + 1;
  std::atomic<std::uint64_t> position{0};
  TotalsWatch totals;

  const auto take_piece = [&](unsigned worker) {
    Chunk& chunk = pieces[worker].chunk;
    chunk.start = {name(), line};
    // The rows before a fault come first, since one of them may hold an earlier fault.
    if (!pieces[worker].text.empty()) take(chunk);
    if (const auto& fault = chunk.fault) {
      throw DataError(fault->cause(), {name(), line + fault->place().line, fault->place().column});
    }
    line += chunk.lines;
    totals.see(chunk);
    position = pieces[worker].file_position;
  };
  const auto poll = [&] {
    if (observer_ != nullptr && position != 0)
      observer_->on_progress("reading", position, file_.size());
    check_cancelled();
  };
  run_pipeline({.read = [&](unsigned worker) { return read_piece(pieces[worker]); },
                .work = [&](unsigned worker) { parse_piece(pieces[worker], plan); },
                .take = take_piece,
                .chore = chore,
                .poll = poll,
                .stop = [this] { stopped_ = true; }},
               threads);
  if (!options_.verbatim) totals.check(sample_);
}

}  // namespace rosenblatt

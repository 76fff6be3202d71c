// Cuts text into pieces of whole records, and parses them on several threads.

#include "read/text_source.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "base/pipeline.hpp"
#include "read/csv/errors.hpp"
#include "read/csv/parser.hpp"
#include "read/csv/records.hpp"
#include "read/libsvm/parser.hpp"
#include "read/tokens_simd.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using simd::token_padding;

/// Past this, the file cannot be read quickly enough to keep the threads busy.
constexpr unsigned most_threads = 12;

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
      throw DataError(totals_row(heading_) + ", or pass " + option_on("verbatim"), place_);
    }
  }

 private:
  std::string heading_;
  Place place_;
};

struct alignas(cache_line) Piece {
  GrowingArray<char> buffer;
  /// Whole records inside `buffer`. Empty if one is too long.
  std::string_view text;
  std::uint64_t file_position = 0;
  Tokens tokens;
  Chunk chunk;
};

class TextSource final : public RowSource {
 public:
  TextSource(std::unique_ptr<Input> input, FileSample sample, Dialect dialect)
      : input_(std::move(input)), sample_(std::move(sample)), dialect_(std::move(dialect)) {
    input_->text().skip(sample_.data_offset);
  }

  [[nodiscard]] const std::string& name() const override { return input_->name(); }
  [[nodiscard]] const FileSample& sample() const override { return sample_; }
  [[nodiscard]] Dialect dialect() const override { return dialect_; }
  void parse(const ParsePlan& plan, const std::function<void(Chunk&)>& take,
             const std::function<void()>& after_take) override;

 private:
  [[nodiscard]] std::size_t whole_part(std::string_view text, bool is_last) const;
  bool read_piece(Piece& piece);
  void parse_piece(Piece& piece, const ParsePlan& plan) const;

  std::unique_ptr<Input> input_;
  FileSample sample_;
  Dialect dialect_;
  bool finished_ = false;
};

/// Blank rows are rows only if others follow them, so a piece never ends in one.
std::size_t TextSource::whole_part(std::string_view text, bool is_last) const {
  const bool is_table = sample_.format == Format::table;
  const Syntax syntax = is_table ? syntax_of(sample_) : Syntax{any_space};
  if (!is_last) text = text.substr(0, is_table ? whole_records(text, syntax) : whole_lines(text));
  return without_blank_end(text, syntax).size();
}

bool TextSource::read_piece(Piece& piece) {
  if (finished_) return false;
  TextBuffer& text = input_->text();
  std::size_t size = 0;
  std::size_t whole = 0;
  char* start = nullptr;
  std::size_t wanted = std::clamp<std::size_t>(input_->options.chunk_bytes, 1, limits::line_bytes);
  for (; whole == 0 && !finished_ && size <= limits::line_bytes; wanted *= 2) {
    wanted = std::min(wanted, limits::line_bytes + 2);
    if (const auto left = text.left()) wanted = std::min(wanted, size + *left + 1);
    piece.buffer.resize(wanted + (2 * token_padding));
    start = &piece.buffer[token_padding];
    size += text.read({start + size, wanted - size});
    finished_ = size < wanted;
    whole = whole_part({start, size}, finished_);
  }
  if (whole == 0 && finished_) return false;
  finished_ = finished_ || whole == 0;
  if (!finished_) text.unread({start + whole, size - whole});
  if (whole > 0 && !is_line_end(start[whole - 1])) start[whole++] = '\n';
  piece.text = {start, whole};
  piece.file_position = input_->position();
  return true;
}

void TextSource::parse_piece(Piece& piece, const ParsePlan& plan) const {
  piece.chunk.clear();
  if (piece.text.empty()) {
    piece.chunk.fault = line_too_long({});
  } else if (sample_.format == Format::libsvm) {
    parse_libsvm(piece.text, sample_, plan, piece.tokens, piece.chunk);
  } else {
    parse_csv(piece.text, sample_, plan, input_->options.missing, piece.tokens, piece.chunk);
  }
}

void TextSource::parse(const ParsePlan& plan, const std::function<void(Chunk&)>& take,
                       const std::function<void()>& after_take) {
  const ReadOptions& options = input_->options;
  const std::uint64_t bytes = input_->text().left().value_or(input_->size());
  const bool is_small = bytes != 0 && bytes <= options.chunk_bytes;
  const unsigned threads = is_small ? 1 : std::min(thread_limit(options.threads), most_threads);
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
  run_pipeline({.read = [&](unsigned worker) { return read_piece(pieces[worker]); },
                .work = [&](unsigned worker) { parse_piece(pieces[worker], plan); },
                .take = take_piece,
                .after_take = after_take,
                .poll = [&] { input_->report_progress(position); },
                .stop = [this] { input_->stop(); }},
               threads);
  if (!options.verbatim) totals.check(sample_);
}

}  // namespace

std::unique_ptr<RowSource> text_source(std::unique_ptr<Input> input, FileSample sample,
                                       Dialect dialect) {
  return std::make_unique<TextSource>(std::move(input), std::move(sample), std::move(dialect));
}

}  // namespace rosenblatt

// Cuts text into pieces of whole records, and parses them on several threads.

#include "read/text_source.hpp"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "base/pipeline.hpp"
#include "read/csv/errors.hpp"
#include "read/csv/parser.hpp"
#include "read/csv/records.hpp"
#include "read/libsvm/parser.hpp"
#include "read/pipe_sample.hpp"
#include "read/tokens_simd.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::chrono_literals;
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

  /// The fault, if the last row that was seen is one. It is given once.
  std::optional<DataError> take_fault(const FileSample& sample) {
    const std::string heading = std::exchange(heading_, {});
    const auto shares_heading = [&](const Record& row) {
      return row.line != place_.line && row.cells[0] == heading;
    };
    if (sample.rows.size() <= 2 || !means_total(heading) ||
        std::ranges::any_of(sample.rows, shares_heading)) {
      return std::nullopt;
    }
    return DataError(totals_row(heading) + ", or pass " + option_on("verbatim"), place_);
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
  bool is_last = false;
  Tokens tokens;
  Chunk chunk;
};

class TextSource final : public RowSource {
 public:
  TextSource(std::unique_ptr<Input> input, FileSample sample, Dialect dialect)
      : input_(std::move(input)), sample_(std::move(sample)), dialect_(std::move(dialect)) {
    sample_.partial = input_->text().is_partial();
    input_->text().skip(sample_.data_offset);
  }

  [[nodiscard]] const std::string& name() const override { return input_->name(); }
  [[nodiscard]] const FileSample& sample() const override { return sample_; }
  [[nodiscard]] Dialect dialect() const override { return dialect_; }
  void parse(const ParsePlan& plan, const std::function<void(Chunk&)>& take,
             const std::function<void()>& after_take) override;

 private:
  [[nodiscard]] std::size_t whole_part(std::string_view text, bool is_last) const;
  [[nodiscard]] std::size_t overdue_part(std::string_view text, const ParsePlan& plan) const;
  bool read_piece(Piece& piece, const ParsePlan& plan);
  void parse_piece(Piece& piece, const ParsePlan& plan) const;
  void take_piece(Piece& piece, const ParsePlan& plan, const std::function<void(Chunk&)>& take);

  std::unique_ptr<Input> input_;
  FileSample sample_;
  Dialect dialect_;
  bool finished_ = false;
  std::size_t piece_bytes_ =
      std::clamp<std::size_t>(input_->options.chunk_bytes, 1, limits::line_bytes);
  /// Where the next piece to be taken starts.
  std::size_t line_ = sample_.lines_before_data + 1;
  TotalsWatch totals_;
};

/// Blank rows are rows only if others follow them, so a piece never ends in one.
std::size_t TextSource::whole_part(std::string_view text, bool is_last) const {
  const bool is_table = sample_.format == Format::table;
  const Syntax syntax = is_table ? syntax_of(sample_) : Syntax{any_space};
  if (!is_last) text = text.substr(0, is_table ? whole_records(text, syntax) : whole_lines(text));
  return without_blank_end(text, syntax).size();
}

/// Of text without a whole part, what must not wait for more where each row is answered: blank
/// rows in a silent pipe, or a line whose quote is stray.
std::size_t TextSource::overdue_part(std::string_view text, const ParsePlan& plan) const {
  const std::string_view lines = text.substr(0, whole_lines(text));
  if (!plan.lists_bad_rows || lines.empty()) return 0;
  // The end of the input, which would make the blank rows none, follows them sooner than this.
  const auto is_silent = [this] { return input_->is_live() && input_->is_silent_for(100ms); };
  const Syntax syntax = sample_.format == Format::table ? syntax_of(sample_) : Syntax{any_space};
  if (without_blank_end(lines, syntax).empty()) return is_silent() ? lines.size() : 0;

  std::string_view rest = lines;
  while (trim(rest.substr(0, rest.find_first_of("\r\n"))).empty() && !rest.empty()) take_line(rest);
  std::string_view record = rest;
  take_line(rest);
  RecordReader reader(syntax);
  const bool closed = reader.read(record, limits::columns);
  const std::size_t column = reader.cells().size();
  const bool is_stray =
      text.size() > limits::line_bytes || !reader.ran_out() ||
      (!closed && column < syntax.width && plan.fields[column].role == ColumnPlan::Role::number) ||
      (closed && column == syntax.width && syntax.quoting == Quoting::unknown && is_silent());
  return is_stray ? lines.size() - (closed ? record : rest).size() : 0;
}

bool TextSource::read_piece(Piece& piece, const ParsePlan& plan) {
  if (finished_) return false;
  TextBuffer& text = input_->text();
  std::size_t size = 0;
  std::size_t whole = 0;
  char* start = nullptr;
  std::size_t wanted = piece_bytes_;
  while (whole == 0 && !finished_ && size <= limits::line_bytes) {
    if (size == wanted) wanted = std::min(2 * wanted, limits::line_bytes + 2);
    const std::optional<std::size_t> left = text.left();
    if (left) wanted = std::min(wanted, size + *left + 1);
    piece.buffer.resize(wanted + (2 * token_padding));
    start = &piece.buffer[token_padding];
    const std::size_t least = input_->is_live() && !left ? 1 : wanted - size;
    const std::size_t got = text.read_some({start + size, wanted - size}, least);
    size += got;
    finished_ = got < least;
    // A pipe gives a long line in many parts, which need not each be searched anew.
    if (size < wanted && !finished_ && std::none_of(start + size - got, start + size, is_line_end))
      continue;
    whole = whole_part({start, size}, finished_);
    if (whole == 0 && !finished_) whole = overdue_part({start, size}, plan);
  }
  if (whole == 0 && finished_) return false;
  finished_ = finished_ || whole == 0;
  if (!finished_) text.unread({start + whole, size - whole});
  if (whole > 0 && !is_line_end(start[whole - 1])) start[whole++] = '\n';
  piece.text = {start, whole};
  piece.is_last = finished_;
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

void TextSource::take_piece(Piece& piece, const ParsePlan& plan,
                            const std::function<void(Chunk&)>& take) {
  Chunk& chunk = piece.chunk;
  chunk.start = {name(), line_};
  for (DataError& error : chunk.bad_rows) {
    if (const auto fault = input_->take_rewriter_fault(line_ + error.place().line))
      error = DataError(fault->cause(), {"", error.place().line});
  }
  if (!input_->options.verbatim) totals_.see(chunk);
  if (piece.is_last && plan.lists_bad_rows && chunk.last_heading) {
    if (const auto fault = totals_.take_fault(sample_))
      chunk.bad_rows.emplace_back(fault->cause(), Place{"", chunk.last_heading->second, 1});
  }
  // The rows before a fault come first, since one of them may hold an earlier fault.
  if (!piece.text.empty()) take(chunk);
  if (const auto& fault = chunk.fault) {
    throw DataError(fault->cause(), {name(), line_ + fault->place().line, fault->place().column});
  }
  line_ += chunk.lines;
}

void TextSource::parse(const ParsePlan& plan, const std::function<void(Chunk&)>& take,
                       const std::function<void()>& after_take) {
  const ReadOptions& options = input_->options;
  const std::uint64_t bytes = input_->text().left().value_or(input_->size());
  const bool is_small = bytes != 0 && bytes <= options.chunk_bytes;
  std::vector<Piece> pieces(1);
  // Fresh memory costs a small file more than its parsing does, and small pieces reuse theirs.
  constexpr std::size_t small_piece = std::size_t{16} << 10U;
  if (is_small && piece_bytes_ == ReadOptions().chunk_bytes && !plan.typed_by_model)
    piece_bytes_ = small_piece;

  // While one thread keeps up with a pipe, it answers sooner than several that take turns.
  SampleReviser reviser(*input_, sample_);
  for (Piece& piece = pieces[0]; sample_.partial &&
                                 (reviser.is_open() || piece.text.size() < sample_bytes / 2) &&
                                 read_piece(piece, plan);) {
    parse_piece(piece, plan);
    if (reviser.revise(piece.text, !piece.chunk.bad_rows.empty())) parse_piece(piece, plan);
    take_piece(piece, plan, take);
  }

  const unsigned threads =
      is_small || finished_ ? 1 : std::min(thread_limit(options.threads), most_threads);
  pieces.resize(threads);
  std::atomic<std::uint64_t> position{0};
  run_pipeline({.read = [&](unsigned worker) { return read_piece(pieces[worker], plan); },
                .work = [&](unsigned worker) { parse_piece(pieces[worker], plan); },
                .take =
                    [&](unsigned worker) {
                      take_piece(pieces[worker], plan, take);
                      position = pieces[worker].file_position;
                    },
                .after_take = after_take,
                .poll = [&] { input_->report_progress(position); },
                .stop = [this] { input_->stop(); }},
               threads);
  // In a pipe, the row was answered before it was known to be the last.
  const bool goes_on = plan.lists_bad_rows && input_->hints.answering->skip_bad_rows;
  if (const auto fault = totals_.take_fault(sample_); fault && !goes_on) throw DataError(*fault);
}

}  // namespace

std::unique_ptr<RowSource> text_source(std::unique_ptr<Input> input, FileSample sample,
                                       Dialect dialect) {
  return std::make_unique<TextSource>(std::move(input), std::move(sample), std::move(dialect));
}

}  // namespace rosenblatt

// Joins pieces into segments, one ahead of the trainer, and stores them for later epochs.
#include "workflow/stream/segments.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"

namespace rosenblatt {
namespace {

/// All pieces are encoded, and so have the same form and width.
void append_piece(ParsedRows& rows, const RowArrays& piece) {
  rows.append_starts(piece.starts);
  rows.values.append(piece.values);
  rows.indices.append(piece.indices);
  rows.labels.append(piece.labels);
  rows.weights.append(piece.weights);
  static_cast<RowShape&>(rows) = {rows.labels.size(), piece.width, piece.sparse};
}

Examples examples_in(const ParsedRows& rows) { return RowArrays::of(rows).examples(); }

}  // namespace

Segments::Segments(std::unique_ptr<Spool> spool, std::size_t segment_bytes, bool mixed,
                   unsigned threads)
    : spool_(std::move(spool)),
      size_(static_cast<std::size_t>(
          std::min(std::ceil(spool_->encoded_bytes() / static_cast<double>(segment_bytes)),
                   static_cast<double>(spool_->pieces())))),
      mixed_(mixed),
      threads_(thread_limit(threads)) {
  if (size_ == 1) assemble(0, assembled_[0]);
}

std::vector<std::size_t> Segments::all() const {
  std::vector<std::size_t> numbers(size_);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::vector<std::size_t> Segments::pieces_of(std::size_t segment) const {
  const std::size_t pieces = spool_->pieces();
  const std::size_t first = mixed_ ? segment : segment * pieces / size_;
  const std::size_t end = mixed_ ? pieces : (segment + 1) * pieces / size_;
  std::vector<std::size_t> numbers;
  for (std::size_t piece = first; piece < end; piece += mixed_ ? size_ : 1)
    numbers.push_back(piece);
  return numbers;
}

void Segments::assemble(std::size_t segment, ParsedRows& rows) const {
  rows.clear();
  for (const std::size_t number : pieces_of(segment))
    append_piece(rows, spool_->piece(number).arrays);
}

bool Segments::assemble_each(std::span<const std::size_t> order, const Visit& visit) {
  bool ready = false;
  bool going = true;
  for (std::size_t at = 0; at < order.size() && going; ++at) {
    if (!std::exchange(ready, false)) assemble(order[at], assembled_[at % 2]);
    // The next segment is made while this one is used, if a thread is allowed and can be had.
    run_workers(threads_ > 1 && at + 1 < order.size() ? 2 : 1, [&](unsigned worker) {
      if (worker == 0) {
        going = visit(examples_in(assembled_[at % 2]));
      } else {
        assemble(order[at + 1], assembled_[(at + 1) % 2]);
        ready = true;
      }
    });
  }
  return going;
}

bool Segments::sweep(std::span<const std::size_t> order, const Visit& visit) {
  if (size_ == 1) return order.empty() || visit(examples_in(assembled_[0]));
  if (spool_) return assemble_each(order, visit);
  return std::ranges::all_of(order, [&](std::size_t segment) {
    const std::uint64_t start = starts_[segment];
    const auto bytes = stored_.map(start, starts_[segment + 1] - start);
    return visit(RowArrays::in(bytes.get()).examples());
  });
}

void Segments::store(const std::function<void(const Examples&)>& visit) {
  if (size_ == 1) {
    visit(examples_in(assembled_[0]));
    return;
  }
  // The spool shrinks as the store grows, so the disk holds the rows little more than once.
  constexpr std::size_t segments_between_discards = 64;
  std::vector<bool> done(spool_->pieces());
  assemble_each(all(), [&](const Examples& rows) {
    const std::size_t segment = starts_.size() - 1;
    RowArrays::of(rows).pack([this](std::span<const std::byte> bytes) { stored_.append(bytes); });
    starts_.push_back(stored_.size());
    visit(rows);
    for (const std::size_t piece : pieces_of(segment)) done[piece] = true;
    if ((segment + 1) % segments_between_discards == 0) spool_->discard(done);
    return true;
  });
  spool_.reset();
  assembled_ = {};
}

}  // namespace rosenblatt

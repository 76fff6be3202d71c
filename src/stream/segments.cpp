#include "stream/segments.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>
#include <utility>

#include "core/parallel.hpp"

namespace rosenblatt {

Segments::Segments(std::unique_ptr<Spool> spool, std::size_t segment_bytes, bool mixed,
                   unsigned threads)
    : spool_(std::move(spool)),
      size_(static_cast<std::size_t>(
          std::min(std::ceil(spool_->encoded_bytes() / static_cast<double>(segment_bytes)),
                   static_cast<double>(spool_->pieces())))),
      mixed_(mixed),
      threads_(thread_limit(threads)) {
  if (size_ == 1) only_ = unpack(assemble(0));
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

Buffer<std::byte> Segments::assemble(std::size_t segment) const {
  std::vector<OwnedExamples> pieces;
  for (const std::size_t number : pieces_of(segment)) pieces.push_back(spool_->piece(number));
  return pack(pieces);
}

bool Segments::assemble_each(
    std::span<const std::size_t> order,
    const std::function<bool(std::size_t, Buffer<std::byte>)>& take) const {
  // The next segment is made while this one is used, if a thread is allowed and can be had.
  const auto policy =
      threads_ > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
  std::future<Buffer<std::byte>> next;
  for (std::size_t at = 0; at < order.size(); ++at) {
    Buffer<std::byte> bytes = at == 0 ? assemble(order[0]) : next.get();
    if (at + 1 < order.size()) next = std::async(policy, &Segments::assemble, this, order[at + 1]);
    if (!take(order[at], std::move(bytes))) return false;
  }
  return true;
}

bool Segments::sweep(std::span<const std::size_t> order, const Visit& visit) {
  if (size_ == 1) return order.empty() || visit(only_.examples);
  if (spool_) {
    return assemble_each(order, [&](std::size_t, Buffer<std::byte> bytes) {
      return visit(unpack(std::move(bytes)).examples);
    });
  }
  return std::ranges::all_of(order, [&](std::size_t segment) {
    const std::uint64_t start = starts_[segment];
    return visit(unpack(stored_.map(start, starts_[segment + 1] - start)).examples);
  });
}

void Segments::store(const std::function<void(const Examples&)>& visit) {
  if (size_ == 1) {
    visit(only_.examples);
    return;
  }
  // The spool shrinks as the store grows, so the disk holds the rows little more than once.
  constexpr std::size_t segments_between_discards = 64;
  std::vector<bool> done(spool_->pieces());
  assemble_each(all(), [&](std::size_t segment, Buffer<std::byte> bytes) {
    stored_.append(bytes);
    starts_.push_back(stored_.size());
    visit(unpack(std::move(bytes)).examples);
    for (const std::size_t piece : pieces_of(segment)) done[piece] = true;
    if ((segment + 1) % segments_between_discards == 0) spool_->discard(done);
    return true;
  });
  spool_.reset();
}

}  // namespace rosenblatt

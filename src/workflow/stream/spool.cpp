// Reads the input into the cache, and encodes its pieces as they are read back.
#include "workflow/stream/spool.hpp"

#include <algorithm>
#include <utility>

#include "workflow/stream/decimal_codes.hpp"

namespace rosenblatt {
namespace {

RowArrays arrays_of(const Encoded& rows) {
  return RowArrays::of(Examples{rows.features.view(), rows.labels, rows.weights});
}

}  // namespace

Spool::Spool(const Files& files, const ReadOptions& reading, const Model* from,
             const Listener& listener, Observer* observer) {
  const auto write = [&](std::span<const std::byte> bytes) {
    file_.hold(bytes);
    listener.on_bytes(bytes);
  };
  // Fresh pages of the file cost more than anything else in a single epoch, so few are used.
  DecimalCodes codes;
  const auto keep = [&](const ParsedBatch& batch) {
    if (from == nullptr) listener.on_batch(batch);
    RowArrays arrays = RowArrays::of(*batch.parsed);
    if (codes.encode(arrays.values)) arrays.values = {};
    arrays.pack(write);
    write(std::as_bytes(std::span(&codes.header, 1)));
    write(codes.bytes);
    if (batch.bytes() > largest_.bytes) largest_ = {pieces(), batch.bytes()};
    bytes_ += batch.bytes();
    starts_.push_back(file_.size());
    listener.on_piece();
  };
  scan_.emplace(files, reading, keep, observer, [this] { file_.spill(); }, from);
  contents_ = {scan_->schema(), scan_->classes(), scan_->notes()};
}

double Spool::encoded_bytes() const {
  // The largest piece tells best how much one-hot columns add.
  return static_cast<double>(piece(largest_.number).arrays.padded_bytes()) /
         static_cast<double>(largest_.bytes) * static_cast<double>(bytes_);
}

OwnedRows Spool::piece(std::size_t number) const {
  std::uint64_t offset = starts_[number];
  const auto read = [&](std::span<std::byte> bytes) {
    file_.read(offset, bytes);
    offset += bytes.size();
  };
  auto parsed = std::make_shared<ParsedRows>();
  unpack(read, *parsed);
  DecimalCodes codes;
  read(std::as_writable_bytes(std::span(&codes.header, 1)));
  if (codes.header.count > 0) {
    codes.bytes.resize(codes.header.count * codes.header.code_bytes);
    read(codes.bytes);
    parsed->values.resize(codes.header.count);
    codes.decode(parsed->values.data());
  }
  const auto encoded = std::make_shared<const Encoded>(scan_->encode(std::move(parsed)));
  return {arrays_of(*encoded), encoded};
}

void Spool::discard(const std::vector<bool>& done) const {
  for (auto first = std::find(done.begin(), done.end(), true); first != done.end();) {
    const auto last = std::find(first, done.end(), false);
    const std::uint64_t start = starts_[static_cast<std::size_t>(first - done.begin())];
    file_.discard(start, starts_[static_cast<std::size_t>(last - done.begin())] - start);
    first = std::find(last, done.end(), true);
  }
}

}  // namespace rosenblatt

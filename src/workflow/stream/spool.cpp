// Reads the input into the cache, by a scan or by the schema of a model.
#include "workflow/stream/spool.hpp"

#include <algorithm>
#include <utility>

#include "rosenblatt/error.hpp"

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
  const auto end_piece = [&](std::size_t bytes) {
    if (bytes > largest_.bytes) largest_ = {pieces(), bytes};
    bytes_ += bytes;
    starts_.push_back(file_.size());
    listener.on_piece();
  };
  if (from == nullptr) {
    const auto keep = [&](const ParsedBatch& batch) {
      if (batch.rows() == 0) return;
      listener.on_batch(batch);
      RowArrays::of(*batch.parsed).pack(write);
      end_piece(batch.bytes());
    };
    scan_.emplace(files, reading, keep, observer, [this] { file_.spill(); });
    contents_ = {scan_->schema(), scan_->classes(), scan_->notes()};
  } else {
    const auto keep = [&](const Encoded& batch) {
      if (batch.labels.empty()) return;
      arrays_of(batch).pack(write);
      end_piece(arrays_of(batch).padded_bytes());
      file_.spill();
    };
    Applied applied = read_for_model(*from, files, reading, LabelUse::require, keep, observer);
    contents_ = {from->schema, std::move(applied.classes), std::move(applied.notes)};
  }
  if (pieces() == 0) throw DataError("there is no row with a label to learn from", {files.front()});
}

double Spool::encoded_bytes() const {
  // The largest piece tells best how much one-hot columns add.
  return static_cast<double>(piece(largest_.number).arrays.padded_bytes()) /
         static_cast<double>(largest_.bytes) * static_cast<double>(bytes_);
}

OwnedRows Spool::piece(std::size_t number) const {
  std::uint64_t offset = starts_[number];
  if (!scan_) {
    const auto bytes = std::make_shared<Buffer<std::byte>>(starts_[number + 1] - offset);
    file_.read(offset, *bytes);
    return {RowArrays::in(bytes->data()), bytes};
  }
  const auto read = [&](std::span<std::byte> bytes) {
    file_.read(offset, bytes);
    offset += bytes.size();
  };
  auto parsed = std::make_shared<ParsedRows>();
  unpack(read, *parsed);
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

#include "stream/spool.hpp"

#include <algorithm>
#include <utility>

#include "rosenblatt/error.hpp"

namespace rosenblatt {

Spool::Spool(const Files& files, const ReadOptions& reading, const Model* from,
             const Listener& listener, Observer* observer) {
  const auto write = [&](std::span<const std::byte> bytes) {
    file_.append(bytes);
    listener.on_bytes(bytes);
  };
  const auto end_piece = [&] {
    starts_.push_back(file_.size());
    listener.on_piece();
  };
  if (from == nullptr) {
    const auto keep = [&](const Batch& batch) {
      if (batch.rows() == 0) return;
      listener.on_batch(batch);
      batch.save(write);
      end_piece();
    };
    scan_.emplace(files, reading, keep, observer);
    contents_ = {scan_->schema(), scan_->classes(), scan_->notes()};
  } else {
    const auto keep = [&](const Encoded& batch) {
      if (batch.labels.empty()) return;
      const OwnedExamples piece{{batch.features.view(), batch.labels, batch.weights}};
      write(pack({&piece, 1}));
      end_piece();
    };
    Applied applied = read_for_model(*from, files, reading, LabelUse::require, keep, observer);
    contents_ = {from->schema, std::move(applied.classes), std::move(applied.notes)};
  }
  if (pieces() == 0) throw DataError("there is no row with a label to learn from", {files.front()});
}

double Spool::encoded_bytes() const {
  // The largest piece tells best how much one-hot columns add.
  std::size_t largest = 0;
  const auto length = [&](std::size_t number) { return starts_[number + 1] - starts_[number]; };
  for (std::size_t number = 0; number < pieces(); ++number) {
    if (length(number) > length(largest)) largest = number;
  }
  return static_cast<double>(packed_size(piece(largest).examples)) /
         static_cast<double>(length(largest)) * static_cast<double>(file_.size());
}

OwnedExamples Spool::piece(std::size_t number) const {
  std::uint64_t offset = starts_[number];
  if (!scan_) {
    Buffer<std::byte> bytes;
    bytes.resize(starts_[number + 1] - offset);
    file_.read(offset, bytes);
    return unpack(std::move(bytes));
  }
  return OwnedExamples::of(scan_->encode(Batch::load([&](std::span<std::byte> bytes) {
    file_.read(offset, bytes);
    offset += bytes.size();
  })));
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

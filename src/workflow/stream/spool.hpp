// The parsed input on disk, in pieces that are encoded when they are read back.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "features/packing.hpp"
#include "features/scanner.hpp"
#include "io/scratch_file.hpp"

namespace rosenblatt {

/// Encoded rows, with what keeps them alive.
struct OwnedRows {
  RowArrays arrays;
  std::shared_ptr<const void> owner;
};

/// What one reading of the input found.
struct Contents {
  Schema schema;
  std::vector<std::string> classes;
  Notes notes;
};

/// The input as it was parsed, kept on disk in pieces until the end of the input has settled how
/// rows become features.
class Spool {
 public:
  /// Hears of each piece as it is stored. `on_batch` is only for training from scratch.
  struct Listener {
    std::function<void(const ParsedBatch&)> on_batch;
    std::function<void(std::span<const std::byte>)> on_bytes;
    std::function<void()> on_piece;
  };

  /// Reads all the files. With a model `from`, they are encoded by its schema, extended.
  Spool(const Files& files, const ReadOptions& reading, const Model* from, const Listener& listener,
        Observer* observer);

  [[nodiscard]] const Contents& contents() const { return contents_; }
  [[nodiscard]] const std::optional<Scanner>& scan() const { return scan_; }
  [[nodiscard]] std::size_t pieces() const { return starts_.size() - 1; }
  /// About how many bytes all pieces take once they are encoded.
  [[nodiscard]] double encoded_bytes() const;
  /// Several threads may call this at once.
  [[nodiscard]] OwnedRows piece(std::size_t number) const;
  /// Frees the disk space of the marked pieces.
  void discard(const std::vector<bool>& done) const;

 private:
  ScratchFile file_;
  std::vector<std::uint64_t> starts_{0};
  // As the pieces were in memory.
  std::uint64_t bytes_ = 0;
  struct {
    std::size_t number = 0;
    std::size_t bytes = 0;
  } largest_;
  std::optional<Scanner> scan_;
  Contents contents_;
};

}  // namespace rosenblatt

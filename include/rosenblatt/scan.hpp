// Reads files in bounded memory: a schema needs every row, so rows are parsed first and encoded
// later.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "rosenblatt/table.hpp"

namespace rosenblatt {

struct ParsedRows;
class Scanner;

/// Labelled rows that are parsed but not encoded. They mean something to their own Scan alone.
class Batch {
 public:
  [[nodiscard]] std::size_t rows() const;
  /// What they take in memory.
  [[nodiscard]] std::size_t bytes() const;
  /// Hands over a few runs of bytes, for a temporary file of this process.
  void save(const std::function<void(std::span<const std::byte>)>& write) const;
  /// `read` must fill each span with the next of the bytes that `save` gave.
  [[nodiscard]] static Batch load(const std::function<void(std::span<std::byte>)>& read);

 private:
  friend class Scan;
  explicit Batch(std::shared_ptr<ParsedRows> rows) : rows_(std::move(rows)) {}

  std::shared_ptr<ParsedRows> rows_;
};

/// One reading of the input. Its results have the same bits as those of `read_dataset`.
class Scan {
 public:
  /// `take` gets the batches in order, one at a time but on any thread, while later ones are
  /// parsed. Where they split depends on the text and `chunk_bytes` alone.
  Scan(const Files& files, const ReadOptions& options, const std::function<void(Batch)>& take,
       Observer* observer = nullptr);
  Scan(Scan&& other) noexcept;
  Scan& operator=(Scan&& other) noexcept;
  ~Scan();

  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] const std::vector<std::string>& classes() const;
  [[nodiscard]] const Notes& notes() const;

  /// All batches come out in the same form, dense or sparse, `notes().features` wide. One that is
  /// moved in is encoded in place where that can be done. Several threads may call this at once.
  [[nodiscard]] Encoded encode(Batch batch) const;

 private:
  std::unique_ptr<Scanner> scanner_;
};

}  // namespace rosenblatt

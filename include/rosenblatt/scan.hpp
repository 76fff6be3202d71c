#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rosenblatt/table.hpp"

// Reading for training in bounded memory: a schema needs every row, so rows are parsed first and
// encoded later.

namespace rosenblatt {

struct ParsedRows;

/// A batch as it was parsed, for training before the scan has ended. Nothing is owned.
struct Provisional {
  /// Sparse rows are as wide as their own largest index.
  DataView view;
  /// Positions in `spellings`.
  std::span<const ClassId> labels;
  std::span<const double> weights;
  /// The labels so far, as written, in the order of their first rows. Several may be one class.
  std::span<const std::string> spellings;
};

/// Labelled rows that are parsed but not encoded. They mean something to their own Scan alone.
class Batch {
 public:
  [[nodiscard]] std::size_t rows() const;
  /// What they take in memory.
  [[nodiscard]] std::size_t bytes() const;
  /// Only for use inside the scan's `take`. Empty if the rows hold blanks or categories.
  [[nodiscard]] std::optional<Provisional> provisional() const;
  /// Hands over a few runs of bytes, for a temporary file of this process.
  void save(const std::function<void(std::span<const std::byte>)>& write) const;
  /// `read` must fill each span with the next of the bytes that `save` gave.
  [[nodiscard]] static Batch load(const std::function<void(std::span<std::byte>)>& read);

 private:
  friend class Scan;
  explicit Batch(std::shared_ptr<ParsedRows> rows, std::span<const std::string> spellings = {})
      : rows_(std::move(rows)), spellings_(spellings) {}

  std::shared_ptr<ParsedRows> rows_;
  std::span<const std::string> spellings_;
};

/// One pass over the input. Its results have the same bits as those of `read_dataset`.
class Scan {
 public:
  /// `take` gets the batches in order, one at a time but on any thread, while later ones are
  /// parsed. Where they split depends on the text and `chunk_bytes` alone.
  /// Each thread calls `chore` after its `take`, while others go on taking.
  Scan(const Files& files, const ReadOptions& options, const std::function<void(Batch)>& take,
       Observer* observer = nullptr, const std::function<void()>& chore = {});
  Scan(Scan&& other) noexcept;
  Scan& operator=(Scan&& other) noexcept;
  ~Scan();

  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] const std::vector<std::string>& classes() const;
  [[nodiscard]] const Notes& notes() const;
  /// Whether each batch has a provisional view that equals its encoding, but for the width.
  [[nodiscard]] bool encodes_as_parsed() const;
  /// The class of each of the provisional `spellings`.
  [[nodiscard]] std::span<const ClassId> class_of_spelling() const;

  /// All batches come out in the same form, dense or sparse, `notes().features` wide. One that is
  /// moved in is encoded in place where that can be done. Several threads may call this at once.
  [[nodiscard]] Encoded encode(Batch batch) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rosenblatt

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "io/byte_source.hpp"
#include "read/chunk.hpp"
#include "read/csv/sniffer.hpp"
#include "rosenblatt/observer.hpp"

namespace rosenblatt {

/// One file on its way from bytes to blocks. The options must outlive it.
class TextInput final : public RowSource {
 public:
  /// Opens the file and takes its sample.
  TextInput(const std::string& path, const ReadOptions& options, const SnifferHints& hints,
            Observer* observer);

  [[nodiscard]] const std::string& name() const override { return file_.name(); }
  [[nodiscard]] const FileSample& sample() const override { return sample_; }
  [[nodiscard]] Dialect dialect() const override { return dialect_; }
  void parse(const ParsePlan& plan, const std::function<void(Chunk&)>& take,
             const std::function<void()>& chore) override;

 private:
  struct Piece;

  void check_cancelled() const;
  void read_head();
  bool read_piece(Piece& piece);
  void parse_piece(Piece& piece, const ParsePlan& plan) const;

  const ReadOptions& options_;
  Observer* observer_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> stopped_{false};
  FileSource file_;
  std::unique_ptr<ByteSource> text_;
  /// Text that was read and is in no piece yet, and how much of its start has gone since.
  std::string pending_;
  std::size_t pending_start_ = 0;
  bool ended_ = false;
  FileSample sample_;
  Dialect dialect_;
};

}  // namespace rosenblatt

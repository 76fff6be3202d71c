// Input as a stream of bytes: a file or a pipe, then decompressed, then turned into UTF-8.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace rosenblatt {

/// Compressed input is refused once it has unpacked to more than both of these.
namespace expansion {
inline constexpr std::uint64_t free_bytes = std::uint64_t{128} << 20U;
inline constexpr std::uint64_t most_ratio = 400;
}  // namespace expansion

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Fills `bytes`, or less only at the end. Returns how much that was.
  std::size_t read(std::span<char> bytes) { return read_some(bytes, bytes.size()); }
  /// The same, but waits for a pipe only until it has `least` bytes. Fewer mean the end.
  virtual std::size_t read_some(std::span<char> bytes, std::size_t least) = 0;
};

/// A file or standard input, as the system gives it.
class FileSource final : public ByteSource {
 public:
  /// `on_wait` is called now and then while a pipe is silent. It ends the wait by throwing.
  FileSource(const std::string& path, std::function<void()> on_wait);
  FileSource(const FileSource&) = delete;
  FileSource& operator=(const FileSource&) = delete;
  ~FileSource() override;

  std::size_t read_some(std::span<char> bytes, std::size_t least) override;
  /// Whether this time passes with neither bytes nor the end to read.
  [[nodiscard]] bool is_silent_for(std::chrono::milliseconds time) const;
  /// Copies a pipe to a temporary file. `read_so_far` is all that `read` has given.
  void make_seekable(std::string_view read_so_far);
  void seek(std::uint64_t position);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// 0 where it is not known.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t position() const { return position_; }

 private:
  std::string name_;
  std::function<void()> on_wait_;
  int descriptor_;
  /// Standard input may stand in the middle of a file.
  std::uint64_t start_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
  bool ended_ = false;
};

/// Shows the first bytes of a source before they are read.
class PeekSource final : public ByteSource {
 public:
  explicit PeekSource(ByteSource& inner);
  explicit PeekSource(std::unique_ptr<ByteSource> inner);

  /// Up to 4 KB. Of a pipe, what has come: at least a line, or enough for a format's signature.
  [[nodiscard]] std::string_view head() const { return head_; }
  void skip(std::size_t bytes) { head_.remove_prefix(bytes); }
  std::size_t read_some(std::span<char> bytes, std::size_t least) override;

 private:
  ByteSource& inner_;
  std::unique_ptr<ByteSource> owned_;
  std::array<char, 4096> buffer_;
  std::string_view head_;
};

/// The content of `file`, which must outlive the result, out of any gzip, zstd, bzip2, xz or zip
/// around it. Data that is cut off or damaged is a DataError. A zip file that is a workbook or
/// NumPy's npz comes as it is.
[[nodiscard]] std::unique_ptr<PeekSource> open_bytes(FileSource& file);

/// `bytes` as UTF-8 without a byte-order mark. Bytes that the encoding lacks come out as bytes that
/// UTF-8 lacks, so that the parser reports them with their place. `file` is for errors.
[[nodiscard]] std::unique_ptr<ByteSource> as_text(std::unique_ptr<PeekSource> bytes,
                                                  const std::optional<std::string>& encoding,
                                                  const std::string& file);

}  // namespace rosenblatt

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace rosenblatt {

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Fills `bytes`, or less only at the end. Returns how much that was.
  virtual std::size_t read(std::span<char> bytes) = 0;
};

/// A file or standard input, as the system gives it.
class FileSource final : public ByteSource {
 public:
  /// `on_wait` is called now and then while a pipe is silent. It ends the wait by throwing.
  FileSource(const std::string& path, std::function<void()> on_wait);
  FileSource(const FileSource&) = delete;
  FileSource& operator=(const FileSource&) = delete;
  ~FileSource() override;

  std::size_t read(std::span<char> bytes) override;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// 0 where it is not known.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t position() const { return position_; }

 private:
  void wait_for_bytes() const;

  std::string name_;
  std::function<void()> on_wait_;
  int descriptor_;
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
  bool ended_ = false;
};

/// The text in `file`, which must outlive the result: decompressed, turned into UTF-8, and without
/// a byte-order mark. Bytes that the encoding lacks come out as bytes that UTF-8 lacks, so that the
/// parser reports them with their place.
[[nodiscard]] std::unique_ptr<ByteSource> open_text(FileSource& file,
                                                    const std::optional<std::string>& encoding);

}  // namespace rosenblatt

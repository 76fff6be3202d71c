// A temporary file for data that must not stay in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "base/buffer.hpp"

namespace rosenblatt {

/// A file under TMPDIR that has no name, and so is gone however the process ends. Until it
/// outgrows its buffer, there is no file at all. One thread uses it at a time, but see `spill`.
class ScratchFile {
 public:
  /// What the content is mostly for, which decides the size of the writes.
  enum class Use : std::uint8_t { reading, mapping };

  explicit ScratchFile(Use use = Use::reading) : use_(use) {}
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  [[nodiscard]] std::uint64_t size() const { return size_; }
  void append(std::span<const std::byte> bytes);
  /// The two halves of `append`. Any thread may spill while another holds more bytes.
  void hold(std::span<const std::byte> bytes);
  void spill() { write_out(unit()); }
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  /// The bytes in place, without a copy. They stay valid while the result lives.
  [[nodiscard]] std::shared_ptr<const std::byte> map(std::uint64_t offset, std::size_t length);
  /// Gives back the disk space of bytes that will not be read again.
  void discard(std::uint64_t offset, std::uint64_t length) const;

 private:
  [[nodiscard]] std::size_t unit() const;
  /// Writes what is held, up to a multiple of `unit` in the file.
  void write_out(std::size_t unit);

  Use use_;
  std::string folder_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
  std::mutex holding_;
  Buffer<std::byte> held_;
  std::mutex writing_;
  Buffer<std::byte> outgoing_;
  std::uint64_t written_ = 0;
};

}  // namespace rosenblatt

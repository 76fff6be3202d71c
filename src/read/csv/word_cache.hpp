// A small cache from the raw bytes of a cell to its code.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace rosenblatt {

/// Remembers the codes of short cells by their raw bytes. Labels and categories repeat, and this
/// is several times quicker than trimming each and asking a Dictionary.
class RecentWords {
 public:
  /// What `find()` gave for the same cell and column before, or else gives now. Sixteen bytes from
  /// the cell's start must be readable.
  template <class Find>
  std::uint32_t code(std::uint32_t column, std::string_view cell, Find find) {
    if (cell.size() > sizeof(Bytes)) return find();
    static constexpr std::array<std::uint64_t, 4> ones_then_zeros{~0ULL, ~0ULL};
    Bytes bytes;
    Bytes kept;
    std::memcpy(&bytes, cell.data(), sizeof bytes);
    std::memcpy(&kept, reinterpret_cast<const char*>(&ones_then_zeros[2]) - cell.size(),
                sizeof kept);
    bytes = {bytes.head & kept.head, bytes.tail & kept.tail};
    const auto tag = static_cast<std::uint32_t>((column << 5U) + cell.size() + 1);
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
    const std::uint64_t hash = (bytes.head + ((bytes.tail + tag) * golden)) * golden;
    Entry& entry = entries_[hash >> (64 - place_bits)];
    if (entry.bytes != bytes || entry.tag != tag) entry = {bytes, tag, find()};
    return entry.code;
  }

 private:
  struct Bytes {
    std::uint64_t head;
    std::uint64_t tail;

    bool operator==(const Bytes&) const = default;
  };
  struct Entry {
    Bytes bytes;
    /// The column and the length; 0 in a vacant entry.
    std::uint32_t tag;
    std::uint32_t code;
  };
  static constexpr unsigned place_bits = 10;

  std::array<Entry, std::size_t{1} << place_bits> entries_{};
};

}  // namespace rosenblatt

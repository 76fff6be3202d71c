// Saves a run's state for the same release to load: a line that names the kind and the release,
// the members as they lie in memory, and a CRC-32.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace rosenblatt {

[[nodiscard]] inline std::uint32_t checksum_of(std::string_view bytes, std::uint32_t before = 0) {
  if (bytes.empty()) return before;
  return static_cast<std::uint32_t>(
      crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// Writes or reads values, so that one list of members serves both directions. It takes numbers,
/// optionals, strings and vectors. For a struct with padding or storage of its own, `Members`
/// has a static `list(archive, value)`.
template <bool Loading, class Members>
struct Serialiser {
  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

  template <class T>
  void transfer(T& value) {
    if constexpr (requires { Members::list(*this, value); }) {
      Members::list(*this, value);
    } else if constexpr (requires { value.resize(0); }) {
      transfer_items(value);
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      transfer_bytes(&value, sizeof value);
    }
  }

  template <class T>
  void transfer(std::optional<T>& value) {
    bool present = value.has_value();
    transfer(present);
    if constexpr (Loading) value = present ? std::optional<T>(T{}) : std::nullopt;
    if (present) transfer(*value);
  }

  template <class Items>
  void transfer_items(Items& items) {
    std::uint64_t size = items.size();
    transfer(size);
    if constexpr (Loading) {
      sound = sound && size <= bytes.size();
      items.resize(sound ? size : 0);
    }
    if constexpr (std::is_arithmetic_v<typename Items::value_type>) {
      transfer_bytes(items.data(), items.size() * sizeof(items[0]));
    } else {
      for (auto& item : items) transfer(item);
    }
  }

  void transfer_bytes(void* memory, std::size_t size) {
    if constexpr (Loading) {
      sound = sound && size <= bytes.size();
      if (sound) bytes.remove_prefix(bytes.copy(static_cast<char*>(memory), size));
    } else if (size != 0) {
      bytes.append(static_cast<const char*>(memory), size);
    }
  }

  std::conditional_t<Loading, std::string_view, std::string> bytes;
  /// False once the bytes have run out. Nothing more is then loaded.
  bool sound = true;
};

/// `list(archive)` passes the values to the archive.
template <class Members = void, class List>
[[nodiscard]] std::string seal(std::string_view tag, List list) {
  Serialiser<false, Members> archive{std::string(tag)};
  list(archive);
  std::uint32_t checksum = checksum_of(archive.bytes);
  archive(checksum);
  return std::move(archive.bytes);
}

/// Returns false if the bytes are damaged or have another tag.
template <class Members = void, class List>
[[nodiscard]] bool unseal(std::string_view tag, std::string_view bytes, List list) {
  std::uint32_t checksum = 0;
  if (!bytes.starts_with(tag) || bytes.size() < tag.size() + sizeof checksum) return false;
  std::memcpy(&checksum, &bytes[bytes.size() - sizeof checksum], sizeof checksum);
  bytes.remove_suffix(sizeof checksum);
  if (checksum != checksum_of(bytes)) return false;
  Serialiser<true, Members> archive{bytes.substr(tag.size())};
  list(archive);
  return archive.sound && archive.bytes.empty();
}

}  // namespace rosenblatt

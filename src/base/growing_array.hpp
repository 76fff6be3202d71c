// Arrays that grow in place, so that a matrix of unknown size is never held twice.
#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <span>
#include <utility>

namespace rosenblatt {

/// Memory that grows without being copied once it is large, so that a matrix of unknown size is
/// never held twice.
class Storage {
 public:
  Storage() = default;
  Storage(Storage&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), bytes_(std::exchange(other.bytes_, 0)) {}
  Storage& operator=(Storage other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Storage();

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// Grows to at least `bytes`, and keeps the first `used`.
  void grow(std::size_t bytes, std::size_t used);
  /// The first `bytes` will not be read again, and may go back to the system.
  void discard(std::size_t bytes);

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// A vector of plain numbers on such storage. New elements are unset.
template <class T>
class GrowingArray {
 public:
  [[nodiscard]] T* data() const { return static_cast<T*>(storage_.data()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }
  T& operator[](std::size_t i) const { return data()[i]; }

  void resize(std::size_t size) {
    if (size * sizeof(T) > storage_.bytes()) {
      storage_.grow(size * sizeof(T), size_ * sizeof(T));
    }
    size_ = size;
  }
  void push_back(T value) {
    resize(size_ + 1);
    data()[size_ - 1] = value;
  }
  void append(std::span<const T> values) {
    resize(size_ + values.size());
    std::ranges::copy(values, data() + (size_ - values.size()));
  }
  void discard(std::size_t count) { storage_.discard(count * sizeof(T)); }

  [[nodiscard]] const Storage& storage() const { return storage_; }

 private:
  Storage storage_;
  std::size_t size_ = 0;
};

/// Lets other threads fetch the pages that a growing array is about to fill. On a virtual machine
/// the first write to a page can cost more than parsing its text, and only one thread appends.
class PageFetcher {
 public:
  /// To be called after each append.
  template <class T>
  void follow(const GrowingArray<T>& array) {
    follow(array.storage(), array.size() * sizeof(T));
  }
  /// Fetches one page, if one is due. Any thread may call it.
  void fetch();

 private:
  void follow(const Storage& storage, std::size_t used);

  std::mutex mutex_;
  char* start_ = nullptr;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
};

}  // namespace rosenblatt

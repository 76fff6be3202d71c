// Random numbers that are the same for a seed on every platform.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace rosenblatt {

/// SplitMix64 (Steele, Lea and Flood, 2014). The standard distributions and `std::shuffle` differ
/// between standard libraries, and a seed must mean the same everywhere.
class Random {
 public:
  /// Each `stream` of one seed is a sequence of its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(scramble(scramble(seed + increment) ^ stream)) {}

  std::uint64_t next() { return scramble(state_ += increment); }

  /// Uniform in [0, bound).
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }

  /// Uniform in [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  /// Moves on as `draws` calls of `next` would.
  void skip(std::uint64_t draws) { state_ += draws * increment; }

  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

  static std::uint64_t scramble(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111eb;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace rosenblatt

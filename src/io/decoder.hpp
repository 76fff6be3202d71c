// The buffering that zlib, zstd and iconv share: each turns some input into some output per call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "io/byte_source.hpp"

namespace rosenblatt {

class Decoder : public ByteSource {
 public:
  explicit Decoder(std::unique_ptr<ByteSource> inner) : inner_(std::move(inner)) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  std::size_t read_some(std::span<char> bytes, std::size_t least) final {
    std::size_t filled = 0;
    while (filled < bytes.size() && (!ready_.empty() || refill(filled < least))) {
      const std::size_t count = std::min(ready_.size(), bytes.size() - filled);
      std::memcpy(bytes.data() + filled, ready_.data(), count);
      ready_ = ready_.subspan(count);
      filled += count;
    }
    return filled;
  }

 private:
  /// Advances both spans past what it used. `last` says that no more input will come; to leave
  /// both spans as they are is then to end the stream.
  virtual void step(std::span<char>& in, std::span<char>& out, bool last) = 0;

  bool refill(bool may_wait) {
    std::span<char> out = output_;
    while (out.size() == output_.size()) {
      const std::size_t waiting = pending_.size();
      step(pending_, out, last_);
      if (pending_.size() != waiting || out.size() != output_.size()) continue;
      if (last_) return false;
      if (waiting != 0) std::memmove(input_.data(), pending_.data(), waiting);
      const std::size_t got =
          inner_->read_some(std::span(input_).subspan(waiting), may_wait ? 1 : 0);
      pending_ = std::span(input_).first(waiting + got);
      if (got == 0 && !may_wait) return false;
      last_ = got == 0;
    }
    ready_ = std::span(output_).first(output_.size() - out.size());
    return true;
  }

  std::unique_ptr<ByteSource> inner_;
  std::vector<char> input_ = std::vector<char>(std::size_t{64} << 10U);
  std::vector<char> output_ = std::vector<char>(std::size_t{128} << 10U);
  std::span<char> pending_;
  std::span<char> ready_;
  bool last_ = false;
};

}  // namespace rosenblatt

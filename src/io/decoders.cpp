#include "io/decoders.hpp"

#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

#include "rosenblatt/error.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

/// Pumps a source through a codec.
class Decoder : public ByteSource {
 public:
  explicit Decoder(std::unique_ptr<ByteSource> inner) : inner_(std::move(inner)) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  std::size_t read(std::span<char> bytes) final {
    std::size_t filled = 0;
    while (filled < bytes.size() && (!ready_.empty() || refill())) {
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

  bool refill() {
    std::span<char> out = output_;
    while (out.size() == output_.size()) {
      const std::size_t waiting = pending_.size();
      step(pending_, out, last_);
      if (pending_.size() != waiting || out.size() != output_.size()) continue;
      if (last_) return false;
      if (waiting != 0) std::memmove(input_.data(), pending_.data(), waiting);
      const std::size_t got = inner_->read(std::span(input_).subspan(waiting));
      pending_ = std::span(input_).first(waiting + got);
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

[[noreturn]] void throw_broken(const std::string& what, const std::string& file) {
  throw DataError(what + "; fetch or make the file again", {file});
}

class Gzip final : public Decoder {
 public:
  Gzip(std::unique_ptr<ByteSource> inner, std::string file)
      : Decoder(std::move(inner)), file_(std::move(file)) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  void step(std::span<char>& in, std::span<char>& out, bool last) override {
    if (complete_) {
      // Another member may follow, or a tape's padding.
      while (!in.empty() && in.front() == '\0') in = in.subspan(1);
      if (in.empty()) return;
      inflateReset(&stream_);
    }
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    complete_ = status == Z_STREAM_END;
    if (status == Z_BUF_ERROR && last) throw_broken("the gzip data is cut off", file_);
    if (status != Z_OK && status != Z_BUF_ERROR && !complete_) {
      throw_broken("the gzip data is damaged", file_);
    }
  }

  std::string file_;
  z_stream stream_{};
  bool complete_ = false;
};

class Zstd final : public Decoder {
 public:
  Zstd(std::unique_ptr<ByteSource> inner, std::string file)
      : Decoder(std::move(inner)), file_(std::move(file)) {
    if (stream_ == nullptr) throw std::bad_alloc();
  }
  ~Zstd() override { ZSTD_freeDStream(stream_); }

 private:
  void step(std::span<char>& in, std::span<char>& out, bool last) override {
    if (complete_ && in.empty()) return;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_, &to, &from);
    if (ZSTD_isError(status) != 0) {
      throw_broken(std::string("the zstd data is damaged (") + ZSTD_getErrorName(status) + ")",
                   file_);
    }
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    complete_ = status == 0;
    if (last && !complete_ && from.pos + to.pos == 0) {
      throw_broken("the zstd data is cut off", file_);
    }
  }

  std::string file_;
  ZSTD_DStream* stream_ = ZSTD_createDStream();
  bool complete_ = false;
};

class Iconv final : public Decoder {
 public:
  Iconv(std::unique_ptr<ByteSource> inner, const std::string& encoding)
      : Decoder(std::move(inner)), converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw OptionError("unknown encoding " + in_quotes(encoding) +
                        "; give a name that `iconv -l` lists, such as gbk, cp1252 or latin1");
    }
  }
  ~Iconv() override { iconv_close(converter_); }

 private:
  void step(std::span<char>& in, std::span<char>& out, bool last) override {
    if (in.empty() && !last) return;
    char* from = in.data();
    char* to = out.data();
    std::size_t from_left = in.size();
    std::size_t to_left = out.size();
    // With no input, this flushes a letter that was held back in case an accent followed.
    const bool failed = iconv(converter_, in.empty() ? nullptr : &from, &from_left, &to,
                              &to_left) == static_cast<std::size_t>(-1);
    if (failed && to_left != 0 && (errno == EILSEQ || (errno == EINVAL && last))) {
      *to = '\xFF';
      --to_left;
      from_left -= std::min<std::size_t>(from_left, 1);
    }
    in = in.last(from_left);
    out = out.last(to_left);
  }

  iconv_t converter_;
};

}  // namespace

std::unique_ptr<ByteSource> decode_gzip(std::unique_ptr<ByteSource> bytes, std::string file) {
  return std::make_unique<Gzip>(std::move(bytes), std::move(file));
}

std::unique_ptr<ByteSource> decode_zstd(std::unique_ptr<ByteSource> bytes, std::string file) {
  return std::make_unique<Zstd>(std::move(bytes), std::move(file));
}

std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> bytes,
                                        const std::string& encoding) {
  return std::make_unique<Iconv>(std::move(bytes), encoding);
}

}  // namespace rosenblatt

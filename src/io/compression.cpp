// Recognises compressed input by its first bytes, and limits how far it expands. gzip and zstd are
// decoded here, since libarchive 3.6 ignores gzip's checksum and refuses zstd's long windows.
#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <new>
#include <utility>

#include "io/archives.hpp"
#include "io/decoder.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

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
    if (status == Z_BUF_ERROR && last) throw_broken("gzip", "cut off", file_);
    if (status != Z_OK && status != Z_BUF_ERROR && !complete_) {
      throw_broken("gzip", "damaged", file_);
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
    // By default, the library refuses the windows of over 128 MB that `zstd --long` makes.
    ZSTD_DCtx_setParameter(stream_, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  ~Zstd() override { ZSTD_freeDStream(stream_); }

 private:
  void step(std::span<char>& in, std::span<char>& out, bool last) override {
    if (complete_ && in.empty()) return;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_, &to, &from);
    if (ZSTD_isError(status) != 0) fail(status);
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    complete_ = status == 0;
    if (last && !complete_ && from.pos + to.pos == 0) throw_broken("zstd", "cut off", file_);
  }

  [[noreturn]] void fail(std::size_t status) const {
    const ZSTD_ErrorCode code = ZSTD_getErrorCode(status);
    if (code == ZSTD_error_memory_allocation) throw_window_too_large("zstd", file_);
    if (code == ZSTD_error_dictionary_wrong) {
      throw DataError("the zstd data needs a dictionary; pipe it in from `zstd -dc -D`", {file_});
    }
    throw_broken("zstd", fmt::format("damaged ({})", ZSTD_getErrorName(status)), file_);
  }

  std::string file_;
  ZSTD_DStream* stream_ = ZSTD_createDStream();
  bool complete_ = false;
};

/// Stops a small file that unpacks to gigabytes before it fills the memory or the disk.
class ExpansionLimit final : public ByteSource {
 public:
  ExpansionLimit(std::unique_ptr<ByteSource> unpacked, const FileSource& file)
      : unpacked_(std::move(unpacked)), file_(file) {}

  std::size_t read_some(std::span<char> bytes, std::size_t least) override {
    const std::size_t got = unpacked_->read_some(bytes, least);
    total_ += got;
    if (total_ > expansion::free_bytes && total_ / expansion::most_ratio > file_.position()) {
      throw DataError(
          fmt::format("the file unpacks to over {} MB and over {} times its size, which "
                      "is the limit; if you trust it, unpack it or pipe it in unpacked",
                      expansion::free_bytes >> 20U, expansion::most_ratio),
          {file_.name()});
    }
    return got;
  }

 private:
  std::unique_ptr<ByteSource> unpacked_;
  const FileSource& file_;
  std::uint64_t total_ = 0;
};

/// A zstd frame, or any of the sixteen kinds of skippable frame.
bool is_zstd(std::string_view head) {
  return head.starts_with("\x28\xB5\x2F\xFD") ||
         (head.size() > 3 && (head[0] & '\xF0') == '\x50' && head.substr(1, 3) == "\x2A\x4D\x18");
}

/// `BZh` alone could start a line of text, so the marker of a block or of the end must follow.
bool is_bzip2(std::string_view head) {
  return head.starts_with("BZh") && head.size() > 9 &&
         (head.substr(4, 6) == "1AY&SY" || head.substr(4, 6) == "\x17\x72\x45\x38\x50\x90");
}

}  // namespace

std::unique_ptr<PeekSource> open_bytes(FileSource& file) {
  auto packed = std::make_unique<PeekSource>(file);
  const std::string_view head = packed->head();
  std::unique_ptr<ByteSource> unpacked;
  if (head.starts_with("\x1F\x8B")) {
    unpacked = std::make_unique<Gzip>(std::move(packed), file.name());
  } else if (is_zstd(head)) {
    unpacked = std::make_unique<Zstd>(std::move(packed), file.name());
  } else if (is_bzip2(head)) {
    unpacked = open_bzip2_or_xz(std::move(packed), "bzip2", file);
  } else if (head.starts_with("\3757zXZ\0"sv)) {
    unpacked = open_bzip2_or_xz(std::move(packed), "xz", file);
  } else if (head.starts_with("PK\5\6")) {
    throw DataError("the zip file is empty; check the step that made it", {file.name()});
  } else if (head.starts_with("PK\3\4")) {
    file.make_seekable(head);
    unpacked = open_zipped_table(file);
    if (!unpacked) return std::make_unique<PeekSource>(file);
  } else {
    return packed;
  }
  return std::make_unique<PeekSource>(std::make_unique<ExpansionLimit>(std::move(unpacked), file));
}

}  // namespace rosenblatt

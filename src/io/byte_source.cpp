#include "io/byte_source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>
#include <utility>

#include "io/decoders.hpp"
#include "io/files.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

/// Shows the first bytes of a source before they are read.
class Peek final : public ByteSource {
 public:
  explicit Peek(ByteSource& inner) : inner_(inner) {
    head_ = {buffer_.data(), inner_.read(buffer_)};
  }
  explicit Peek(std::unique_ptr<ByteSource> inner) : Peek(*inner) { owned_ = std::move(inner); }

  [[nodiscard]] bool starts_with(std::string_view magic) const { return head_.starts_with(magic); }
  void skip(std::size_t bytes) { head_.remove_prefix(bytes); }

  std::size_t read(std::span<char> bytes) override {
    const std::size_t copied = head_.copy(bytes.data(), bytes.size());
    head_.remove_prefix(copied);
    return copied + inner_.read(bytes.subspan(copied));
  }

 private:
  ByteSource& inner_;
  std::unique_ptr<ByteSource> owned_;
  std::array<char, 8> buffer_{};
  std::string_view head_;
};

void refuse_other_formats(const Peek& text, const std::string& name) {
  constexpr std::string_view json = "JSON, or a model; give the data as CSV";
  constexpr std::string_view markup = "a web page or XML; save its table as CSV";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 18> formats{{
      {"{\"", json},
      {"{\n", json},
      {"{\r", json},
      {"[{", json},
      {"[\n", json},
      {"<!DOC", markup},
      {"<html", markup},
      {"<?xml", markup},
      {"@relatio", "an ARFF file; keep the rows below @data alone"},
      {"PK\3\4"sv, "an Excel workbook or another zip file; save or unpack it as CSV"},
      {"\xD0\xCF\x11\xE0"sv, "an Excel workbook; save it as CSV"},
      {"PAR1\x15"sv, "a Parquet file; export it as CSV"},
      {"ARROW1\0"sv, "an Arrow file; export it as CSV"},
      {"\x93NUMPY"sv, "a NumPy array; export it as CSV"},
      {"%PDF-"sv, "a PDF file; export its table as CSV"},
      {"BZh91AY&"sv, "a file compressed with bzip2; unpack it, or pipe it in from bzcat"},
      {"\xFD"
       "7zXZ"sv,
       "a file compressed with xz; unpack it, or pipe it in from xzcat"},
      {"\x1F\x8B"sv, "a file compressed twice; unpack it once"},
  }};
  for (const auto& [magic, what] : formats) {
    if (text.starts_with(magic))
      throw DataError("this is not a table but " + std::string(what), {name});
  }
}

/// What a byte-order mark declares.
std::optional<std::string> marked_encoding(const Peek& text) {
  if (text.starts_with("\xFF\xFE\0\0"sv) || text.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return "UTF-16";
  return std::nullopt;
}

}  // namespace

FileSource::FileSource(const std::string& path, std::function<void()> on_wait)
    : name_(path == "-" ? "standard input" : path),
      on_wait_(std::move(on_wait)),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw_system_error("cannot open", name_);
  struct stat status{};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) {
    size_ = static_cast<std::uint64_t>(status.st_size);
  }
#ifdef F_SETPIPE_SZ
  // A roomier pipe lets its writer work while we parse.
  if (S_ISFIFO(status.st_mode)) fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
#endif
}

FileSource::~FileSource() { close(descriptor_); }

void FileSource::wait_for_bytes() const {
  constexpr int milliseconds = 50;
  pollfd request{descriptor_, POLLIN, 0};
  do {
    on_wait_();
  } while (poll(&request, 1, milliseconds) <= 0);
}

std::size_t FileSource::read(std::span<char> bytes) {
  std::size_t filled = 0;
  while (filled < bytes.size() && !ended_) {
    if (size_ == 0) wait_for_bytes();
    const ssize_t got = ::read(descriptor_, bytes.data() + filled, bytes.size() - filled);
    if (got < 0 && errno != EINTR && errno != EAGAIN) throw_system_error("cannot read", name_);
    if (got > 0) filled += static_cast<std::size_t>(got);
    ended_ = got == 0;
  }
  position_ += filled;
  return filled;
}

std::unique_ptr<ByteSource> open_text(FileSource& file,
                                      const std::optional<std::string>& encoding) {
  auto text = std::make_unique<Peek>(file);
  if (text->starts_with("\x1F\x8B")) {
    text = std::make_unique<Peek>(decode_gzip(std::move(text), file.name()));
  } else if (text->starts_with("\x28\xB5\x2F\xFD") || text->starts_with("\x50\x2A\x4D\x18")) {
    text = std::make_unique<Peek>(decode_zstd(std::move(text), file.name()));
  }
  refuse_other_formats(*text, file.name());

  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  const std::optional<std::string> marked = marked_encoding(*text);
  if (marked || (encoding && !text->starts_with(utf8_mark))) {
    text = std::make_unique<Peek>(decode_text(std::move(text), marked ? *marked : *encoding));
  }
  if (text->starts_with(utf8_mark)) text->skip(utf8_mark.size());
  return text;
}

}  // namespace rosenblatt

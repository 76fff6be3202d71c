// Feeds libarchive from a file or a pipe, and picks the table among the entries of a zip file.
#include "io/archives.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <exception>
#include <new>
#include <utility>
#include <vector>

#include "rosenblatt/error.hpp"
#include "rosenblatt/text_table.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

/// libarchive gives no name at all for an entry that the thread's locale cannot spell.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(earlier_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t earlier_ = uselocale(utf8_);
};

/// An open archive, which reads as the content of its current entry.
class Archive final : public ByteSource {
 public:
  /// Without `stream`, it is a zip file and is read by its directory.
  Archive(std::string format, FileSource& file, std::unique_ptr<ByteSource> stream = nullptr)
      : format_(std::move(format)), file_(file), stream_(std::move(stream)) {
    if (!handle_) throw std::bad_alloc();
    if (stream_) {
      (format_ == "xz" ? archive_read_support_filter_xz : archive_read_support_filter_bzip2)(get());
      archive_read_support_format_raw(get());
      archive_read_support_format_empty(get());
    } else {
      file_.seek(0);
      archive_read_support_format_zip_seekable(get());
      archive_read_set_seek_callback(get(), on_seek);
    }
    if (archive_read_open(get(), this, nullptr, on_read, nullptr) != ARCHIVE_OK) fail();
    // Too few bytes for libarchive to recognise would pass through as they are.
    if (stream_ && archive_filter_count(get()) < 2) throw_broken(format_, "cut off", file_.name());
  }

  /// Moves to the next entry, or returns null at the end.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(get(), &entry);
    if (status < ARCHIVE_WARN) fail();
    at_end_ = status == ARCHIVE_EOF;
    return at_end_ ? nullptr : entry;
  }

  std::size_t read_some(std::span<char> bytes, std::size_t /*least*/) override {
    std::size_t filled = 0;
    while (filled < bytes.size() && !at_end_) {
      const la_ssize_t got = archive_read_data(get(), &bytes[filled], bytes.size() - filled);
      if (got < 0) fail();
      filled += static_cast<std::size_t>(got);
      at_end_ = got == 0;
    }
    if (at_end_ && stream_) check_nothing_follows();
    return filled;
  }

 private:
  [[nodiscard]] archive* get() const { return handle_.get(); }

  /// An exception must not cross the C library, so it waits for `fail`.
  template <class Work>
  static la_int64_t guarded(void* self, Work work) {
    Archive& archive = *static_cast<Archive*>(self);
    try {
      return work(archive);
    } catch (...) {
      archive.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_ssize_t on_read(archive* /*handle*/, void* self, const void** block) {
    return guarded(self, [block](Archive& archive) {
      *block = archive.block_.data();
      ByteSource& source = archive.stream_ ? *archive.stream_ : archive.file_;
      return static_cast<la_int64_t>(source.read(archive.block_));
    });
  }

  static la_int64_t on_seek(archive* /*handle*/, void* self, la_int64_t offset, int whence) {
    return guarded(self, [=](Archive& archive) {
      FileSource& file = archive.file_;
      const std::uint64_t base = whence == SEEK_END ? file.size() : file.position();
      const la_int64_t target = offset + (whence == SEEK_SET ? 0 : static_cast<la_int64_t>(base));
      file.seek(static_cast<std::uint64_t>(std::max<la_int64_t>(target, 0)));
      return static_cast<la_int64_t>(file.position());
    });
  }

  /// libarchive takes a later bzip2 stream with a damaged start for the end of the data.
  void check_nothing_follows() {
    if (failure_) fail();
    const auto used = static_cast<std::uint64_t>(archive_filter_bytes(get(), -1));
    if (stream_->read(block_) != 0 || used != file_.position()) {
      throw_broken(format_, "damaged (other bytes follow its end)", file_.name());
    }
  }

  [[noreturn]] void fail() const {
    if (failure_) std::rethrow_exception(failure_);
    if (archive_errno(get()) == ENOMEM) throw_window_too_large(format_, file_.name());
    const char* const text = archive_error_string(get());
    const std::string_view reason = trim(text != nullptr ? text : "no reason given");
    if (reason.starts_with("Unsupported")) {
      throw DataError(fmt::format("{}; unpack the file first", reason), {file_.name()});
    }
    throw_broken(format_, fmt::format("cut off or damaged ({})", reason), file_.name());
  }

  std::string format_;
  FileSource& file_;
  std::unique_ptr<ByteSource> stream_;
  std::vector<char> block_ = std::vector<char>(std::size_t{64} << 10U);
  std::exception_ptr failure_;
  bool at_end_ = false;
  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(),
                                                                 archive_read_free};
};

/// Whether an entry shows the zip file to be a format of its own: xlsx, ods or npz.
bool marks_another_format(std::string_view path) {
  return path == "[Content_Types].xml" || path == "mimetype" || path.ends_with(".npy");
}

/// Whether an entry is a file manager's record, or a description of the data.
bool is_beside_the_table(std::string path) {
  constexpr std::array starts{"."sv, "~$"sv, "readme"sv, "license"sv, "licence"sv, "copying"sv};
  constexpr std::array ends{"/thumbs.db"sv, "/desktop.ini"sv, "/index"sv, ".names"sv,
                            ".md"sv,        ".pdf"sv,         ".html"sv,  ".docx"sv};
  path = fmt::format("/{}", path);
  for (char& c : path) c = is_letter(c) ? static_cast<char>(c | ' ') : c;
  const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
  const bool named_as_table = name.ends_with(".csv") || name.ends_with(".tsv");
  const auto starts_name = [&](std::string_view start) {
    // `licenses.csv` is data.
    return name.starts_with(start) && !(named_as_table && is_letter(start[0]));
  };
  return path.find("/__macosx/") != std::string::npos || std::ranges::any_of(starts, starts_name) ||
         std::ranges::any_of(ends, [&](std::string_view end) { return path.ends_with(end); });
}

std::string path_of(archive_entry* entry) {
  const char* const path = archive_entry_pathname(entry);
  return path != nullptr ? path : "?";
}

bool is_table(archive_entry* entry) {
  return archive_entry_filetype(entry) == AE_IFREG && !is_beside_the_table(path_of(entry));
}

}  // namespace

std::unique_ptr<ByteSource> open_bzip2_or_xz(std::unique_ptr<ByteSource> packed, std::string format,
                                             FileSource& file) {
  auto archive = std::make_unique<Archive>(std::move(format), file, std::move(packed));
  archive->next();
  return archive;
}

std::unique_ptr<ByteSource> open_zipped_table(FileSource& file) {
  const Utf8Locale locale;
  std::vector<std::string> tables;
  Archive listing("zip", file);
  while (archive_entry* entry = listing.next()) {
    if (marks_another_format(path_of(entry))) {
      file.seek(0);
      return nullptr;
    }
    if (is_table(entry)) tables.push_back(in_quotes(path_of(entry)));
  }
  if (tables.size() > 1) {
    throw DataError(fmt::format("the zip file holds {} files that may be tables: {}; unpack it and "
                                "name those to read, or pipe one in from `unzip -p`",
                                tables.size(), listed(tables)),
                    {file.name()});
  }
  auto archive = std::make_unique<Archive>("zip", file);
  while (archive_entry* entry = archive->next()) {
    if (!is_table(entry)) continue;
    if (archive_entry_is_encrypted(entry) == 0) return archive;
    throw DataError("the zip file is locked with a password; unpack it first", {file.name()});
  }
  throw DataError("the zip file holds no table; unpack it to see what it holds", {file.name()});
}

void throw_broken(std::string_view format, std::string_view fault, const std::string& file) {
  throw DataError(fmt::format("the {} data is {}; fetch or make the file again", format, fault),
                  {file});
}

void throw_window_too_large(std::string_view format, const std::string& file) {
  throw DataError(fmt::format("unpacking this {} data takes more memory than is left; unpack it "
                              "elsewhere, or compress it with a smaller window",
                              format),
                  {file});
}

}  // namespace rosenblatt

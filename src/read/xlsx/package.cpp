// A workbook's container: a zip of XML parts, opened by libarchive and parsed by Expat.

#include "read/xlsx/package.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <expat.h>
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <vector>

#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t block_bytes = std::size_t{256} << 10U;
constexpr std::uint64_t most_file_bytes = std::uint64_t{256} << 20U;
constexpr std::uint64_t most_part_bytes = std::uint64_t{2048} << 20U;
// No spreadsheet comes near these, and they bound what Expat holds.
constexpr std::size_t most_depth = 64;
constexpr std::size_t most_token_bytes = std::size_t{4} << 20U;

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

class XmlParser {
 public:
  explicit XmlParser(const XmlHandlers& handlers) : handlers_(handlers) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), call<&XmlParser::start, const char*, const char**>,
                          call<&XmlParser::end, const char*>);
    XML_SetCharacterDataHandler(parser_.get(), call<&XmlParser::add_text, const char*, int>);
    XML_SetStartDoctypeDeclHandler(
        parser_.get(), call<&XmlParser::doctype, const char*, const char*, const char*, int>);
  }

  /// No bytes end the part.
  void feed(std::span<const char> bytes) {
    const auto status = XML_Parse(parser_.get(), bytes.data(), static_cast<int>(bytes.size()),
                                  static_cast<int>(bytes.empty()));
    if (failure_) std::rethrow_exception(failure_);
    if (status != XML_STATUS_OK) {
      throw damaged_workbook(XML_ErrorString(XML_GetErrorCode(parser_.get())));
    }
    since_element_ += bytes.size();
    if (since_element_ > most_token_bytes) throw damaged_workbook("an XML element is too long");
  }

 private:
  /// An exception must not pass through Expat.
  template <auto handler, class... Arguments>
  static void call(void* data, Arguments... arguments) {
    auto& self = *static_cast<XmlParser*>(data);
    try {
      if (!self.failure_) (self.*handler)(arguments...);
    } catch (...) {
      self.failure_ = std::current_exception();
      XML_StopParser(self.parser_.get(), XML_FALSE);
    }
  }

  void start(const char* name, const char** attributes) {
    if (++depth_ > most_depth) throw damaged_workbook("its XML is nested too deeply");
    since_element_ = 0;
    text_.clear();
    handlers_.start({without_prefix(name), attributes});
  }

  void end(const char* name) {
    --depth_;
    if (handlers_.end) handlers_.end(without_prefix(name), text_);
    text_.clear();
  }

  void add_text(const char* text, int size) { text_.append(text, static_cast<std::size_t>(size)); }

  /// Its entities could expand without bound.
  void doctype(const char* name, const char* /*system*/, const char* /*public*/, int /*subset*/) {
    throw damaged_workbook("its XML declares the document type " + in_quotes(text_ = name));
  }

  const XmlHandlers& handlers_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr),
                                                                       XML_ParserFree};
  std::string text_;
  std::size_t depth_ = 0;
  std::size_t since_element_ = 0;
  std::exception_ptr failure_;
};

DataError too_large(std::string_view how) {
  return DataError(fmt::format("the workbook {}, which is the limit; save the sheet as CSV", how));
}

}  // namespace

DataError damaged_workbook(std::string_view cause) {
  return DataError(fmt::format("the workbook is damaged or cut off ({}); save it again, or as CSV",
                               terminal_safe(cause)));
}

std::string_view Element::operator[](std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (without_prefix(*pair) == attribute) return pair[1];
  }
  return {};
}

Package::Package(Input& input) : input_(input) {
  for (std::size_t got = block_bytes; got == block_bytes;) {
    const std::size_t have = bytes_.size();
    if (std::max<std::uint64_t>(have, input.size()) > most_file_bytes) {
      throw too_large(fmt::format("is larger than {} MB", most_file_bytes >> 20U));
    }
    bytes_.resize(have + block_bytes);
    got = input.bytes().read(std::span(bytes_).subspan(have));
    bytes_.resize(have + got);
  }
}

void Package::check_size(std::uint64_t bytes, std::uint64_t limit) const {
  if (bytes > limit) throw too_large(fmt::format("expands to over {} MB", grouped(limit >> 20U)));
  if (bytes > expansion::free_bytes && bytes / expansion::most_ratio > bytes_.size()) {
    throw too_large(fmt::format("expands to over {} times its size", expansion::most_ratio));
  }
}

bool Package::parse(std::string_view part, const XmlHandlers& handlers) const {
  const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(),
                                                                   archive_read_free);
  const auto check = [&zip](la_ssize_t status) {
    if (status >= ARCHIVE_OK) return;
    const char* cause = archive_error_string(zip.get());
    throw damaged_workbook(cause == nullptr ? "its zip is unsound" : cause);
  };
  archive_read_support_format_zip_seekable(zip.get());
  check(archive_read_open_memory(zip.get(), bytes_.data(), bytes_.size()));
  archive_entry* entry = nullptr;
  for (const char* name = nullptr; name == nullptr || name != part;) {
    const int status = archive_read_next_header(zip.get(), &entry);
    if (status == ARCHIVE_EOF) return false;
    // A warning is about a name that the locale cannot show.
    if (status != ARCHIVE_WARN) check(status);
    name = archive_entry_pathname(entry);
  }
  check_size(static_cast<std::uint64_t>(archive_entry_size(entry)), most_part_bytes);

  XmlParser parser(handlers);
  std::vector<char> block(block_bytes);
  std::uint64_t total = 0;
  for (la_ssize_t got = 1; got > 0;) {
    input_.report_progress(0);
    check(got = archive_read_data(zip.get(), block.data(), block.size()));
    // The size in the directory may be false.
    check_size(total += static_cast<std::uint64_t>(got), most_part_bytes);
    parser.feed(std::span(block).first(static_cast<std::size_t>(got)));
  }
  return true;
}

}  // namespace rosenblatt

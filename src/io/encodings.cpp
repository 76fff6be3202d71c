// Turns text into UTF-8 with iconv, by its byte-order mark or by the name of its encoding.
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "io/decoder.hpp"
#include "rosenblatt/error.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;
using Pair = std::pair<std::string_view, std::string_view>;

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

/// Byte-order marks, each before any that is a prefix of it.
constexpr auto marks = std::to_array<Pair>({{utf8_mark, "UTF-8"},
                                            {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                            {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                            {"\xFF\xFE", "UTF-16LE"},
                                            {"\xFE\xFF", "UTF-16BE"}});

/// Names from Python and R that iconv lacks, without their punctuation, and iconv's for each.
constexpr auto aliases = std::to_array<Pair>({{"utf8sig", "UTF-8"},
                                              {"utf8bom", "UTF-8"},
                                              {"u8", "UTF-8"},
                                              {"cp65001", "UTF-8"},
                                              {"u16", "UTF-16"},
                                              {"u32", "UTF-32"},
                                              {"latin", "LATIN1"},
                                              {"macroman", "MACINTOSH"},
                                              {"maclatin2", "MAC-CENTRALEUROPE"},
                                              {"shiftjis2004", "SHIFT_JISX0213"},
                                              {"eucjis2004", "EUC-JISX0213"},
                                              {"ms949", "CP949"},
                                              {"ms950", "CP950"}});

bool opened(iconv_t converter) { return reinterpret_cast<std::intptr_t>(converter) != -1; }

/// As in Python, case and punctuation do not matter: `latin-1` is `LATIN1`.
iconv_t open_converter(const std::string& encoding) {
  std::string bare;
  std::string hyphenated;
  for (const char c : encoding) {
    if (is_letter(c) || is_digit(c)) bare += static_cast<char>(c | ' ');
    hyphenated += c == '_' ? '-' : c;
  }
  const auto* alias = std::ranges::find(aliases, bare, &Pair::first);
  if (alias != aliases.end()) bare = alias->second;
  for (const std::string& name : {encoding, hyphenated, bare}) {
    // To iconv, an empty name means the locale's encoding, and `//IGNORE` to drop bad bytes.
    if (name.empty() || name.find('/') != std::string::npos) continue;
    if (iconv_t converter = iconv_open("UTF-8", name.c_str()); opened(converter)) return converter;
  }
  throw OptionError("unknown encoding " + in_quotes(encoding) +
                    "; give a name that `iconv -l` lists, such as gbk, cp1252 or latin1");
}

class Iconv final : public Decoder {
 public:
  Iconv(std::unique_ptr<ByteSource> inner, const std::string& encoding)
      : Decoder(std::move(inner)), converter_(open_converter(encoding)) {}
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

/// Whether `mark` is a byte-order mark in `encoding` too. iconv then drops it, or yields UTF-8's.
bool is_mark_in(const std::string& encoding, std::string mark) {
  iconv_t converter = open_converter(encoding);
  std::array<char, 32> decoded{};
  char* from = mark.data();
  char* to = decoded.data();
  std::size_t from_left = mark.size();
  std::size_t to_left = decoded.size();
  iconv(converter, &from, &from_left, &to, &to_left);
  iconv_close(converter);
  const std::string_view text(decoded.data(), to);
  return from_left == 0 && (text.empty() || text == utf8_mark);
}

}  // namespace

std::unique_ptr<ByteSource> as_text(std::unique_ptr<PeekSource> bytes,
                                    const std::optional<std::string>& encoding,
                                    const std::string& file) {
  const auto* marked = std::ranges::find_if(
      marks, [&](const Pair& mark) { return bytes->head().starts_with(mark.first); });
  std::string name = encoding.value_or("UTF-8");
  if (marked != marks.end()) {
    name = marked->second;
    if (encoding && !is_mark_in(*encoding, std::string(marked->first))) {
      throw DataError("the file starts with the byte-order mark of " + name +
                          ", which contradicts " + option_with("encoding", *encoding) +
                          "; leave that option out",
                      {file});
    }
  }
  if (name != "UTF-8") {
    bytes = std::make_unique<PeekSource>(std::make_unique<Iconv>(std::move(bytes), name));
  }
  if (bytes->head().starts_with(utf8_mark)) bytes->skip(utf8_mark.size());
  return bytes;
}

}  // namespace rosenblatt
